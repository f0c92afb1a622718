"""Whole-ovary measurements, the clinical form, and the syndrome."""

import streamlit as st

from ...core.ovary.case import OVARIES, Case, Typed
from ...core.ovary.morphology import History
from ...core.reports.tools.ovary import QUESTIONS, verdicts
from ..workbench.work import Work

_TITLE = "Whole-ovary count, volume and history: for the other rules, and the syndrome"
_ANSWERS = {"Unknown": None, "Yes": True, "No": False}


def form(work: Work[Case]) -> None:
    filled = (work.case.typed, work.case.patient) != (Case().typed, History())
    key = f"clinical-{work.identity}"
    fold = st.expander(_TITLE, st.session_state.get(key, filled), key=key, on_change="rerun")
    # It is drawn once more as it closes, to take in a value that was typed just before.
    was_open, st.session_state[f"{key} was open"] = st.session_state.get(f"{key} was open"), fold.open
    if not (fold.open or was_open):
        return
    measurements, history = fold.columns([2, 3], gap="large")
    with measurements:
        st.subheader("The whole ovary", anchor=False)
        typed = tuple(_typed(work, ovary, before) for ovary, before in zip(OVARIES, work.case.typed, strict=True))
    with history:
        st.subheader("The syndrome (PCOS, also called PMOS)", anchor=False)
        patient = _patient(work)
        work.follow(typed=typed, patient=patient)
        st.markdown("\n".join(f"- **{name}:** {text}" for name, text in verdicts(work.case).items()))


def _typed(work: Work[Case], ovary: str, before: Typed) -> Typed:
    count = st.number_input(
        f"{ovary}: follicles of 2 to 9 mm", 0, 300, before.whole_count, key=work.key(f"{ovary}-count")
    )
    sides = tuple(
        column.number_input(f"{name}, mm", 1.0, 300.0, value, 1.0, "%g", key=work.key(f"{ovary}-{name}"))
        for column, name, value in zip(st.columns(3), ("Length", "Width", "Depth"), before.diameters_mm, strict=True)
    )
    found, used = work.case.findings(ovary), work.case.diameters_mm(ovary)
    if found and used:
        st.caption(f"Volume {found.volume_ml:.1f} mL, from {' x '.join(f'{side:.0f}' for side in used)} mm.")
    else:
        st.caption("For a volume, type three diameters or add a second plane.")
    return Typed(count, sides)


def _patient(work: Work[Case]) -> History:
    before, answers = work.case.patient, {}
    with st.container(horizontal=True):
        for name, label in QUESTIONS.items():
            shown = next(text for text, value in _ANSWERS.items() if value is getattr(before, name))
            answers[name] = _ANSWERS[
                st.segmented_control(label, list(_ANSWERS), default=shown, required=True, key=work.key(name), width=240)
            ]
        years = st.number_input(
            "Years since menarche", 0.0, 80.0, before.years_since_menarche, 1.0, "%g", key=work.key("years"), width=240
        )
    return History(**answers, years_since_menarche=years)
