"""A guided walk through the tools and their papers, on the simulated samples. Each stop starts afresh."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st

from ..core.histology.case import HistologyCase
from ..core.ovary.case import Case
from ..core.papers import showcase
from ..core.papers.catalogue import PAPERS
from ..core.records.open_case import OpenCase
from ..core.review.study import Study
from ..core.thyroid.case import ThyroidCase
from .server import records
from .server.access import user
from .slides import opener
from .slides.page import analyse, open_slide
from .thyroid.comparison import Comparison
from .workbench import links
from .workbench.bench import Bench
from .workbench.workspace import Workspace, workspace

_BLOCKED = "This stop needs a sample here, and you have work of your own open."


@dataclass(frozen=True)
class _Stop:
    page: str
    text: str
    sample: Callable[[], Study] | None = None
    finish: Callable[[Bench[Any]], None] | None = None  # does what the text asks for


def _confirm_the_count(bench: Bench[Case]) -> None:
    bench.decide(*(sweep.confirm() for sweep in bench.case.sweeps.values() if sweep.needs))


def _review(bench: Bench[HistologyCase]) -> None:
    case = bench.case
    verdicts = [case.judge_candidate(place, place not in case.unlikely) for place in case.undecided]
    bench.decide(*verdicts, case.confirm_invasive(True))


def _search(bench: Bench[ThyroidCase]) -> None:
    bench.comparison = Comparison.start("search", bench.case, records.throwaway(), user(), "best")


_STOPS = (
    _Stop(
        "pcos", "One scan meets the guideline. Click a follicle to remove it, and the count follows.", showcase.ovary
    ),
    _Stop(
        "pcos", "A sweep counts the whole ovary. Play it, and confirm the count.", showcase.sweep, _confirm_the_count
    ),
    _Stop(PAPERS["pcos"].page, "The first paper: each block of PCONet, and where it looked."),
    _Stop(
        "histopathology",
        "Here are 2 mm². **A** accepts a candidate and **R** rejects it. Then confirm that it is invasive tumour.",
        showcase.square,
        _review,
    ),
    _Stop("slides", "A whole slide is searched for its busiest 2 mm². Zoom in to see each mitosis."),
    _Stop(PAPERS["histopathology"].page, "The second paper: each stage of IMFRCNN, beside our faster detector."),
    _Stop(
        "thyroid", "Four pictures give the gland's volume and a nodule's. Drag any point or caliper.", showcase.gland
    ),
    _Stop("thyroid", "Whose lobe is this? Search the registry, under **Identity**.", showcase.second_scan, _search),
    _Stop(PAPERS["thyroid"].page, "The third paper: its snake and its echo texture, and what we measured."),
)


def go_to(number: int, closing: bool = False) -> None:
    """Its sample takes the place of someone's own scans only if they have said so."""
    stop, space = _STOPS[number], workspace()
    with st.spinner("Simulating the sample"):
        if closing or not _in_the_way(stop):
            _open_sample(stop, space)
    space.tour_stop = number
    links.go(stop.page)


def _open_sample(stop: _Stop, space: Workspace) -> None:
    if stop.sample:
        case = stop.sample()
        space.open(case.tool, [OpenCase(records.store(), user(), case)])
    elif stop.page == "slides":
        open_slide(opener.simulated())
        analyse(space)


def _in_the_way(stop: _Stop) -> bool:
    """Whether anything but samples is open where this stop opens its own."""
    space = workspace()
    if stop.page == "slides":
        return bool(space.slide and not space.slide.slide.simulated)
    cases = [bench.opened for bench in space.batch(stop.sample().tool)] if stop.sample else []
    return any(each.pending or not all(own.scan.simulated for own in each.case.originals.values()) for each in cases)


def _own_bench(stop: _Stop) -> Bench[Any] | None:
    """Only while it holds the stop's own sample and nothing else, so that the tour never decides for a patient."""
    if stop.sample is None or (bench := workspace().bench(stop.sample().tool)) is None:
        return None
    own = [original.scan.digest for original in stop.sample().originals.values()]
    return bench if [original.scan.digest for original in bench.opened.case.originals.values()] == own else None


def banner(page: str) -> None:
    space = workspace()
    if (number := space.tour_stop) is None:
        return
    stop, going_to, closing = _STOPS[number], None, False
    bench, blocked = _own_bench(stop), _in_the_way(stop)
    here = stop.page == page and (bench is not None or stop.sample is None or blocked)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="tour"):
        text = (_BLOCKED if blocked else stop.text) if here else ""
        st.markdown(f"**Tour, {number + 1} of {len(_STOPS)}.** {text}", width="stretch")
        if not here and st.button("Back to the tour", type="primary"):
            if bench:
                links.go(stop.page)
            going_to = number
        if here and blocked and st.button("Close mine, and open the sample", key=f"tour-closing-{number}"):
            going_to, closing = number, True
        if here and bench and stop.finish and st.button("Do it for me"):
            stop.finish(bench)
        if here and number and st.button("Back"):
            going_to = number - 1
        if here and number + 1 < len(_STOPS) and st.button("Next", type="primary"):
            going_to = number + 1
        st.button("End the tour", on_click=setattr, args=(space, "tour_stop", None))
    if going_to is not None:
        go_to(going_to, closing)
