"""A paper's method, run on a picture beside ours, and its claims beside what was measured."""

import html
import re
from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

import streamlit as st

from ...core.models.cards import cards
from ...core.papers import imfrcnn, pconet, showcase, thyroid
from ...core.papers.catalogue import Paper
from ...core.papers.walkthrough import Walkthrough
from ...core.reports.tools import TOOLS
from ...core.review.pictures import CasePicture
from ...core.review.study import Study, ToolName
from ..viewer import pictures
from ..workbench import links
from ..workbench.text import errors_shown, plain
from ..workbench.workspace import workspace
from . import claims

_RUNS: dict[ToolName, tuple[Callable[[], Study], Callable[[Any, CasePicture], Walkthrough]]] = {
    "pcos": (showcase.ovary, pconet.walkthrough),
    "histopathology": (showcase.field, imfrcnn.walkthrough),
    "thyroid": (showcase.second_scan, thyroid.walkthrough),
}
_SAMPLE = "A simulated sample"
_done: WeakKeyDictionary[CasePicture, Walkthrough] = WeakKeyDictionary()  # each goes with its case


def show(paper: Paper) -> None:
    st.markdown(plain(f"{paper.authors}. “{paper.title}”. {paper.reference}."))
    stages = (f"<li><b>{html.escape(name)}</b>{html.escape(text)}</li>" for name, text in paper.method.items())
    st.html(f'<ol class="method" aria-label="The method">{"".join(stages)}</ol>')
    st.header("Run it on this picture", anchor=False)
    with st.container(), errors_shown():
        _run(paper)
    st.header("Claimed, and measured here", anchor=False)
    claims.chart(paper)
    st.header("Model cards", anchor=False)
    _cards(paper)


def _run(paper: Paper) -> None:
    (sample, run), title, bench = _RUNS[paper.tool], TOOLS[paper.tool].title, workspace().bench(paper.tool)
    own = bench.picture if bench else None
    with st.container(horizontal=True, vertical_alignment="center"):
        offered = [_SAMPLE, "Your open picture"] if own else [_SAMPLE]
        chosen = st.segmented_control("Picture", offered, default=_SAMPLE, required=True, label_visibility="collapsed")
        st.page_link(st.session_state[links.PAGES][paper.tool], label=f"To try your own, open it in {title}")
    with st.spinner("Running both methods"):
        case, picture = (bench.case, own) if bench and own and chosen != _SAMPLE else (sample(), sample().pictures[1])
        if picture not in _done:
            _done[picture] = run(case, picture)
    done = _done[picture]
    with st.container(horizontal=True, key=f"stages-{len(done.stages)}", gap="xsmall"):
        for number, (caption, pixels) in enumerate(done.stages.items(), 1):
            pictures.show(pixels, f"{number}. {caption}", "170px")
    sides = {"The paper's method": done.theirs, "Ours": done.ours}
    for column, (name, answer) in zip(st.columns(2), sides.items(), strict=True):
        with column:
            st.subheader(name, anchor=False)
            pictures.show(answer.picture, answer.words, "340px")


def _cards(paper: Paper) -> None:
    folders = cards()
    titles = {title: folders[name] for name, title in paper.cards.items() if name in folders}
    title = st.pills("Model card", list(titles), label_visibility="collapsed")
    if title is None:
        st.caption("Choose a model to see its data, its figures and its limits.")
        return
    _, _, text = (titles[title] / "card.md").read_text(encoding="utf-8").partition("\n")  # its title is the model's id
    before, _, after = re.sub("^#", "##", text, flags=re.MULTILINE).partition("![Curves](curves.png)")
    st.markdown(before, anchors=False)
    if after:
        st.image(titles[title] / "curves.png")
        st.markdown(after, anchors=False)
