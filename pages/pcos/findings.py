"""The count, the conclusion and the evidence for them."""

from collections import defaultdict

import streamlit as st

from ...core.ovary.case import Case
from ...core.ovary.edits import ChooseGuideline
from ...core.ovary.morphology import GUIDELINES
from ...core.ovary.section import Section, SectionProposal
from ...core.reports.report import counted
from ...core.reports.tools.ovary import HEADLINES
from ...core.review.pictures import CasePicture
from ..workbench import actions, inputs, scale
from ..workbench.bench import Bench
from ..workbench.text import plain

ACTIVATION = "pcos-activation"
_TELL = {"polycystic": st.warning, "not_polycystic": st.success, "cannot_assess": st.info}
_MOST_SIZE_ROWS = 6


def show(bench: Bench[Case], picture: CasePicture) -> None:
    case, section = bench.case, bench.case.sections[picture.number]
    st.header(_finding(section), anchor=False)
    scale.describe(section.scan.scale, "mm")
    if problem := case.outline_problem(picture):
        st.error(plain(problem), icon=":material/error:")
    conclusion(case)
    if section.found:
        _judgements(bench, picture, section)
    titles = {edition: guideline.name for edition, guideline in GUIDELINES.items()}
    inputs.choice(
        bench,
        "guideline",
        "Guideline",
        titles,
        case.edition,
        lambda edition: bench.decide(ChooseGuideline(edition)),
        label_visibility="collapsed",
    )
    if section.follicles:
        _sizes(section)
    _second_opinion(section, case.proposal(picture))


def conclusion(case: Case) -> None:
    found = case.conclusion()
    _TELL[found.morphology]("\n\n".join([f"**{HEADLINES[found.morphology]}**", *found.reasons]))


def _finding(section: Section) -> str:
    if not section.found:
        return "No ovary found"
    if section.mass:
        return "This looks like a cyst or a mass"
    return f"{counted(len(section.follicles), 'follicle')} in this section"


def _judgements(bench: Bench[Case], picture: CasePicture, section: Section) -> None:
    case, name = bench.case, f"{bench.id}-{picture.number}"
    with st.container(horizontal=True, gap="xsmall"):
        if not section.mass and section.follicles and section.antral_count is None:
            confirm = actions.on_press(bench.decide_as_seen, case.confirm_sizes(picture))
            st.button("All are 2 to 9 mm", key=f"{name}-sizes", on_click=confirm, type="primary")
        judge = actions.on_press(bench.decide_as_seen, *case.judge_mass(picture, not section.mass))
        label = "This is an ovary, with no mass" if section.mass else "This is a cyst or a mass"
        st.button(label, key=f"{name}-mass-{section.mass}", on_click=judge)
    if section.sizes_confirmed and not section.scan.scale:
        st.caption("The marked follicles were confirmed to be 2 to 9 mm.")


def _second_opinion(section: Section, proposal: SectionProposal) -> None:
    scores = f"PCONet score **{proposal.pconet.score:.2f}**"
    if proposal.inception_score is not None:
        scores += f", InceptionV3 **{proposal.inception_score:.2f}**"
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown(scores, width="stretch")
        st.toggle("Show where it looked", key=ACTIVATION)
    caption = "An experimental second opinion, from 0 to 1. It never decides."
    if section.disagrees_with(proposal.pconet.score):
        caption = "This experimental opinion **disagrees with the count.** Look again."
    st.caption(caption)


def _sizes(section: Section) -> None:
    """A histogram on its side, whose bars are the follicles themselves."""
    sizes = [mm or follicle.diameter_px for follicle, mm in zip(section.follicles, section.sizes_mm, strict=True)]
    unit = "mm" if section.scan.scale else "px"
    step = int((max(sizes) - min(sizes)) // (_MOST_SIZE_ROWS - 1)) + 1
    bars: dict[int, str] = defaultdict(str)
    for number, (follicle, size, counts) in enumerate(zip(section.follicles, sizes, section.antral, strict=True), 1):
        name = f"{number}+" if follicle.added else str(number)
        bars[round(size / step)] += f'<span class="{"" if counts else "uncounted"}"><b>{name}:</b> {size:.1f}</span>'
    rows = [f"<tr><th>{at * step} {unit}</th><td>{bars[at]}</td></tr>" for at in sorted(bars)]
    notes = ["Each follicle's number and diameter."]
    if not all(section.antral):
        notes.append("Dashed: not 2 to 9 mm.")
    if any(follicle.added for follicle in section.follicles):
        notes.append("+: added by a click.")
    st.html(f'<table class="sizes"><caption>{" ".join(notes)}</caption>{"".join(rows)}</table>')
