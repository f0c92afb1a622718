"""The count, the conclusion and the evidence for them."""

from collections import defaultdict
from dataclasses import replace

import streamlit as st

from ...core.ovary.case import Case
from ...core.ovary.morphology import GUIDELINES
from ...core.ovary.section import Section
from ...core.reports.tools.ovary import HEADLINES
from ..workbench import scale
from ..workbench.text import counted
from ..workbench.work import Work

ACTIVATION = "pcos-activation"
_TELL = {"polycystic": st.warning, "not_polycystic": st.success, "cannot_assess": st.info}


def show(work: Work[Case]) -> None:
    case = work.case
    section = case.picture.section if case.picture else None
    if section:
        st.header(_finding(section), anchor=False)
        scale.describe(section.scan.scale, "mm")
    conclusion = case.conclusion()
    _TELL[conclusion.morphology]("\n\n".join([f"**{HEADLINES[conclusion.morphology]}**", *conclusion.reasons]))
    if section and section.ovary:
        _corrections(work, section, section.ovary.mass)
    editions = list(GUIDELINES)
    edition = st.selectbox(
        "Guideline", editions, editions.index(case.edition), lambda key: GUIDELINES[key].name, key=work.key("edition")
    )
    work.follow(edition=edition)
    if section:
        _second_opinion(section)
        if section.follicles:
            _sizes(section)


def _finding(section: Section) -> str:
    if not section.ovary:
        return "No ovary found"
    if section.ovary.mass:
        return "This looks like a cyst or a mass"
    return f"{counted(len(section.follicles), 'follicle')} in this section"


def _corrections(work: Work[Case], section: Section, mass: bool) -> None:
    corrected = None
    with st.container(horizontal=True):
        unsized = not mass and section.follicles and section.antral_count is None
        if unsized and st.button("All are 2 to 9 mm", type="primary"):
            corrected = replace(section, sizes_confirmed=True)
        if st.button("This is an ovary, with no mass" if mass else "This is a cyst or a mass"):
            corrected = section.judged(not mass)
    if section.sizes_confirmed and not section.scan.scale:
        st.caption("You confirmed that the marked follicles are 2 to 9 mm.")
    if corrected:
        work.change(work.case.with_section(corrected))
        st.rerun()


def _second_opinion(section: Section) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.metric("PCONet score", f"{section.pconet.score:.2f}", width="content")
        if section.inception_score is not None:
            st.metric("InceptionV3 score", f"{section.inception_score:.2f}", width="content")
        st.toggle("Show where it looked", key=ACTIVATION)
    disagrees = " **It disagrees with the count, so look again at the marks.**" * section.disagrees_with_pconet
    st.caption(f"An experimental second opinion, from 0 to 1. It never decides the conclusion.{disagrees}")


def _sizes(section: Section) -> None:
    """A histogram on its side, whose bars are the follicles themselves."""
    sizes = [mm or f.diameter_px for f, mm in zip(section.follicles, section.sizes_mm, strict=True)]
    unit, step = "mm" if section.scan.scale else "px", int(max(sizes) // 12) + 1
    bars: dict[int, str] = defaultdict(str)
    for number, (size, counts) in enumerate(zip(sizes, section.antral, strict=True), 1):
        text = f"<b>{number}{'+' * section.follicles[number - 1].added}</b> {size:.1f}"
        bars[int(size / step + 0.5)] += f'<span class="{"" if counts else "uncounted"}">{text}</span>'
    rows = (f"<tr><th>{at * step} {unit}</th><td>{bars[at]}</td></tr>" for at in range(min(bars), max(bars) + 1))
    caption = "Each follicle's number and diameter" + ". Dashed ones are not 2 to 9 mm" * (not all(section.antral))
    added = ". + marks those added" * any(follicle.added for follicle in section.follicles)
    st.html(f'<table class="sizes"><caption>{caption}{added}.</caption>{"".join(rows)}</table>')
