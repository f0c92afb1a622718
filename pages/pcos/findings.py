"""What the section shows, the guideline's conclusion, and the evidence for them."""

import streamlit as st

from ...core.ovary.case import Case
from ...core.ovary.edits import OVARIES, AnswerHistory, ChooseGuideline
from ...core.ovary.morphology import GUIDELINES, STEPS
from ...core.ovary.pattern import pattern
from ...core.ovary.section import Section
from ...core.reports.tools.ovary import HEADLINES, PATTERNS, pconet_text, sweep_text
from ...core.review.edits import Edit
from ...core.review.pictures import CasePicture
from ..workbench import actions, inputs, scale
from ..workbench.bench import Bench
from ..workbench.text import plain
from . import sizes, sweep

TAP = "Tap"
ACTIVATION = "pcos-activation"
_TELL = {"polycystic": st.warning, "not_polycystic": st.success, "cannot_assess": st.info}
_ROUTES: dict[bool | None, str] = {False: "Transvaginal", True: "Transabdominal"}


def show(bench: Bench[Case], picture: CasePicture) -> None:
    case, section = bench.case, bench.case.sections[picture.number]
    seen, swept = pattern(section), case.sweeps.get(picture.number)
    st.header(_finding(section) or (sweep_text(swept) if swept else PATTERNS[seen.kind]), anchor=False)
    if problem := case.outline_problem(picture):
        st.error(plain(problem), icon=":material/error:")
    if swept and not section.mass:
        sweep.confirmation(bench, swept)
        st.caption(f"Frame {picture.frame + 1}: **{PATTERNS[seen.kind].lower()}.** {seen.reason}")
    elif section.found and not section.mass:
        st.markdown(seen.reason)
    conclusion(bench, picture)
    if section.found:
        _judgements(bench, picture, section)
    sizes.show(case, picture)
    scale.describe(section.scan, "mm")
    scale.offer_ticks(bench, picture)
    _second_opinion(case, picture)


def _finding(section: Section) -> str | None:
    if not section.found:
        return "No ovary found"
    return "This looks like a cyst or a mass" if section.mass else None


def conclusion(bench: Bench[Case], picture: CasePicture) -> None:
    """With the one step that would settle it."""
    case, found = bench.case, bench.case.conclusion()
    lines = [f"Guideline: **{HEADLINES[found.morphology]}**", *found.reasons]
    if found.step:
        whose = f", {found.ovary.lower()}" if found.ovary and len(found.reasons) > 1 else ""
        lines.append(f"**Next{whose}:** {STEPS[found.step]}")
    _TELL[found.morphology]("\n\n".join(lines))
    if found.step == "route":
        route(bench)
    elif found.step == "no mass":
        (ovary,) = (ovary for ovary in OVARIES if case.title(ovary) == found.ovary)
        _settling(bench, "It holds none: use its volume", case.exclude_mass(ovary))
    elif found.step == "scale":
        _settling(bench, "All are 2 to 9 mm", case.confirm_sizes(picture))


def _settling(bench: Bench[Case], label: str, edit: Edit) -> None:
    """A button, unless pressing it would leave the conclusion as it is."""
    before, after = (case.conclusion() for case in (bench.case, bench.case.decided(edit)))
    if after.morphology != before.morphology or after.step == "other ovary":
        key = f"{bench.id}-{label}-{before.ovary}-{bench.shown}"
        st.button(label, key=key, on_click=actions.on_press(bench.decide_as_seen, edit), type="primary")


def route(bench: Bench[Case]) -> None:
    answered = bench.case.history.transabdominal
    inputs.segments(
        bench, "route", "Route", _ROUTES, answered, lambda yes: bench.decide(AnswerHistory("transabdominal", yes))
    )


def guideline(bench: Bench[Case]) -> None:
    titles = {edition: rule.name for edition, rule in GUIDELINES.items()}
    inputs.choice(
        bench, "guideline", "Guideline", titles, bench.case.edition, lambda own: bench.decide(ChooseGuideline(own))
    )


def _judgements(bench: Bench[Case], picture: CasePicture, section: Section) -> None:
    case, name = bench.case, f"{bench.id}-{picture.number}"
    with st.container(horizontal=True, gap="xsmall"):
        judge = actions.on_press(bench.decide_as_seen, *case.judge_mass(picture, not section.mass))
        label = "This is an ovary, with no mass" if section.mass else "This is a cyst or a mass"
        st.button(label, key=f"{name}-mass-{section.mass}", on_click=judge)
        if case.ovary_of(picture) and not all(map(case.pictures_of, OVARIES)):
            again = actions.on_press(_other_ovary_here, bench, picture.number)
            st.button("Both ovaries are here", key=f"{name}-both", on_click=again)
    if section.sizes_confirmed and not section.scan.scale:
        st.caption("The marked follicles were confirmed to be 2 to 9 mm.")


def _other_ovary_here(bench: Bench[Case], number: int) -> None:
    bench.require_at_rest()
    if not all(map(bench.case.pictures_of, OVARIES)):  # no longer so at a second press
        bench.change(lambda case: case.with_other_ovary_in(case.pictures[number], bench.user))
        bench.show(bench.case.next_number - 1)
        bench.tool = TAP


def _second_opinion(case: Case, picture: CasePicture) -> None:
    proposal, kind = case.proposal(picture), pattern(case.sections[picture.number]).kind
    scores = f"PCONet: **{pconet_text(proposal.pconet.score)}**"
    if proposal.inception_score is not None:
        scores += f". InceptionV3: **{pconet_text(proposal.inception_score)}**"
    st.markdown(scores)
    caption = "An experimental second opinion, from 0 (not polycystic) to 1 (polycystic). It never decides."
    if kind != "unclear" and (kind == "polycystic") != (proposal.pconet.score > 0.5):
        caption += " It **disagrees with the count**, so look again."
    st.caption(caption)
    st.toggle("Show where it looked", key=ACTIVATION)
