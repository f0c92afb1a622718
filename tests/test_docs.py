import re
import tomllib
from itertools import chain
from pathlib import Path

import pypdf
import pytest

from echoslide.core.samples import demo
from echoslide.core.training.datasets.credits import CREDITS

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("page", [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")], ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    links = re.findall(r"\]\(([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def examples_in(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def test_the_example_of_release_0_1_0_still_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec((ROOT / "tests/fixtures/python-example-0.1.0.txt").read_text(encoding="utf-8"), {})
    assert "morphology='polycystic'" in capsys.readouterr().out
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")


def test_the_python_examples_run_in_order_and_print_what_their_comments_say(tmp_path, monkeypatch, capsys, saved):
    monkeypatch.chdir(tmp_path)
    saved(demo.ovary_scan("ovary", 14).pixels, "ovary.png")
    saved(demo.field_scan("field", 5).pixels, "field.png")
    saved(demo.neck_scan("neck", 1, 0)[0].pixels, "neck.png")
    names = {}
    for example in examples_in(ROOT / "docs/python.md"):
        exec(example, names)
        promised = re.findall(r"^print\(.*\)  # (.*)$", example, re.MULTILINE)
        printed = capsys.readouterr().out.splitlines()
        for line, promise in zip(printed, promised, strict=True):
            assert re.fullmatch(re.escape(promise).replace("…", ".*"), line)
    (pdf,) = tmp_path.glob("pcos-*.pdf")
    assert "Signed by" in pypdf.PdfReader(pdf).pages[0].extract_text()


def test_every_dependency_and_data_set_has_its_licence_listed():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = (project["optional-dependencies"][extra] for extra in ("train", "server", "cluster"))
    libraries = {re.match(r"[\w-]+", each)[0].removesuffix("-cpu") for each in chain(project["dependencies"], *extras)}
    listed = (ROOT / "docs/licences.md").read_text(encoding="utf-8")
    assert [text for text in (*libraries, *CREDITS, *chain(*CREDITS.values())) if text not in listed] == []
