"""Whole-ovary measurements, the clinical history, and the syndrome."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from ...core.ovary.case import OVARIES, Case
from ...core.ovary.edits import AnswerHistory, SetDiameter, SetWholeCount, SetYearsSinceMenarche
from ...core.ovary.morphology import CLINICAL_LABELS, SCAN_LABELS
from ...core.ovary.syndrome import irregular_cycles
from ...core.reports.tools.ovary import morphologies, verdicts, volume_text
from ...core.review.edits import Edit
from ...core.review.pictures import CasePicture
from ..workbench import inputs
from ..workbench.bench import Bench
from . import findings

_ANSWERS = {None: "Unknown", True: "Yes", False: "No"}
_COUNT_LIMITS, _DIAMETER_LIMITS_MM, _YEARS_LIMITS = (0, 300), (1, 300), (0, 80)


def whole_ovary(bench: Bench[Case], picture: CasePicture) -> None:
    findings.conclusion(bench, picture)
    for ovary in OVARIES:
        _measurements(bench, ovary)
    _answers(bench, SCAN_LABELS)
    findings.guideline(bench)
    _lines(morphologies(bench.case))


def _measurements(bench: Bench[Case], ovary: str) -> None:
    case, set_count, examined = bench.case, _deciding(bench, SetWholeCount, ovary), bench.case.ovaries[ovary]
    label = f"{case.title(ovary)}: follicles of 2 to 9 mm"
    inputs.number(bench, f"{ovary}-count", label, case.whole_count(ovary), _COUNT_LIMITS, set_count, whole=True)
    with st.container(horizontal=True, gap="xsmall", wrap=False):
        for name, mm in examined.typed_mm.items():
            set_diameter = _deciding(bench, SetDiameter, ovary, name)
            inputs.number(bench, f"{ovary}-{name}", f"{name.capitalize()}, mm", mm, _DIAMETER_LIMITS_MM, set_diameter)
    volume = volume_text(case, ovary)
    notes = [f"Volume {volume}." if volume else "For a volume, type three diameters or add a second plane."]
    if 0 < sum(bool(mm) for mm in examined.typed_mm.values()) < len(examined.typed_mm):
        notes.append("**Typed diameters are used only once all three are there.**")
    if examined.swept_count is not None:
        notes.append(f"The sweep gives {examined.swept_count}, unless a count is typed.")
    st.caption(" ".join(notes))


def syndrome(bench: Bench[Case], _picture: CasePicture) -> None:
    years, set_years = bench.case.history.years_since_menarche, _deciding(bench, SetYearsSinceMenarche)
    inputs.number(bench, "years", "Years since menarche", years, _YEARS_LIMITS, set_years)
    st.caption(irregular_cycles(years))
    _answers(bench, CLINICAL_LABELS)
    st.caption("The syndrome (PCOS, also called PMOS), each by its own thresholds")
    _lines(verdicts(bench.case))


def _answers(bench: Bench[Case], labels: Mapping[str, str]) -> None:
    with st.container(key="answers", gap="xxsmall"):
        for name, label in labels.items():
            answer = getattr(bench.case.history, name)
            inputs.segments(bench, name, label, _ANSWERS, answer, _deciding(bench, AnswerHistory, name))


def _lines(texts: Mapping[str, str]) -> None:
    st.markdown("  \n".join(f":small[**{name}:** {text}]" for name, text in texts.items()))


def _deciding(bench: Bench[Case], kind: Callable[..., Edit], *first: object) -> Callable[[Any], None]:
    """An action that makes an edit of this kind, with the widget's value as its last field."""
    return lambda value: bench.decide_typed(kind(*first, value))
