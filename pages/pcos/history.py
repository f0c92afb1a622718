"""Whole-ovary measurements, the clinical history, and the syndrome."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from ...core.ovary.case import OVARIES, Case
from ...core.ovary.edits import AnswerHistory, SetDiameter, SetWholeCount, SetYearsSinceMenarche
from ...core.ovary.morphology import HISTORY_LABELS
from ...core.reports.tools.ovary import verdicts, volume_text
from ...core.review.edits import Edit
from ...core.review.pictures import CasePicture
from ..workbench import inputs
from ..workbench.bench import Bench
from . import findings

_ANSWERS = {None: "Unknown", True: "Yes", False: "No"}
_COUNT_LIMITS, _DIAMETER_LIMITS_MM, _YEARS_LIMITS = (0, 300), (1, 300), (0, 80)


def whole_ovary(bench: Bench[Case], _picture: CasePicture) -> None:
    for ovary in OVARIES:
        _measurements(bench, ovary)
    findings.conclusion(bench.case)


def _measurements(bench: Bench[Case], ovary: str) -> None:
    case, set_count = bench.case, _deciding(bench, SetWholeCount, ovary)
    label = f"{ovary}: follicles of 2 to 9 mm"
    inputs.number(bench, label, label, case.whole_count(ovary), _COUNT_LIMITS, set_count, whole=True)
    with st.container(horizontal=True, gap="xsmall", wrap=False):
        for name, mm in case.typed_diameters_mm(ovary).items():
            set_diameter = _deciding(bench, SetDiameter, ovary, name)
            inputs.number(bench, f"{ovary}-{name}", f"{name.capitalize()}, mm", mm, _DIAMETER_LIMITS_MM, set_diameter)
    volume = volume_text(case, ovary)
    typed = [mm for mm in case.typed_diameters_mm(ovary).values() if mm]
    note = f"Volume {volume}." if volume else "For a volume, type three diameters or add a second plane."
    st.caption(f"{note} **Typed diameters are used only once all three are there.**" if 0 < len(typed) < 3 else note)


def syndrome(bench: Bench[Case], _picture: CasePicture) -> None:
    history = bench.case.history
    with st.container(key="answers", gap="xxsmall"):
        for name, label in HISTORY_LABELS.items():
            inputs.segments(bench, name, label, _ANSWERS, getattr(history, name), _deciding(bench, AnswerHistory, name))
    set_years = _deciding(bench, SetYearsSinceMenarche)
    inputs.number(bench, "years", "Years since menarche", history.years_since_menarche, _YEARS_LIMITS, set_years)
    lines = [f"**{name}:** {text}" for name, text in verdicts(bench.case).items()]
    st.caption("The syndrome (PCOS, also called PMOS)")
    st.markdown("  \n".join(f":small[{line}]" for line in lines))


def _deciding(bench: Bench[Case], kind: Callable[..., Edit], *first: object) -> Callable[[Any], None]:
    """An action that makes an edit of this kind, with the widget's value as its last field."""
    return lambda value: bench.decide_typed(kind(*first, value))
