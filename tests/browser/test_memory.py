import re

from echoslide.core.samples import demo

from .driver import Server

COUNTING = """
import gc
from echoslide.pages.server import internals
from echoslide.pages.workbench.bench import open_cases
internals._LATE_EVENT_SECONDS, forget = 0, internals.forget_vanished_widgets
internals.forget_vanished_widgets = lambda: (forget(), gc.collect(), print("held", len(open_cases()), flush=True))
"""


def test_a_tab_lets_go_of_the_cases_that_it_has_closed(arrive, tmp_path):
    with Server(tmp_path, prelude=COUNTING) as server:
        user = arrive("pcos", at=server)
        for _ in range(3):
            user.sample(demo.MANY_FOLLICLES)
            user.click(user.shapes("follicle")[0].mean(axis=0))
        user.press("Undo")
        assert re.findall(r"held (\d+)", server.log.read_text())[-1] == "1"
