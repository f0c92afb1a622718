"""The case's totals, the mitotic score and the grade."""

from typing import get_args

import streamlit as st

from ...core.histology.case import HistologyCase
from ...core.histology.counting.hot_spots import COUNTING_AREA_MM2
from ...core.histology.detection.blocks import NEAR_MISS, Detector
from ...core.histology.edits import DETECTOR_TITLES, ChooseDetector, GradePart, JudgeOverlap, SetGradePart, SetThreshold
from ...core.histology.field import Field, um_per_px
from ...core.reports.report import counted
from ...core.reports.tools.histology import density, likely_total, overlaps_text, verdict
from ...core.review.pictures import CasePicture
from ..workbench import actions, inputs, scale
from ..workbench.bench import Bench
from . import review

_GRADE_SCORES = {None: "–", 1: "1", 2: "2", 3: "3"}


def show(bench: Bench[HistologyCase], picture: CasePicture) -> None:
    case, field = bench.case, bench.case.fields.get(picture.number)
    if picture.scan.scale is None:
        st.info("This file has no scale, and the count needs one. Choose the scanner, type it, or click a scale bar.")
        if picture.scan.distrusted:
            st.caption(picture.scan.distrusted)
    elif to_do := case.unfinished():
        st.warning(to_do)
    _scale_questions(bench, picture)
    if field:
        _review_buttons(bench)
        _busier_square(bench, picture, field)
    if case.fields:
        _count(bench)
        _detector(bench)
    if picture.scan.scale:
        scale.describe(picture.scan, "µm")


def _scale_questions(bench: Bench[HistologyCase], picture: CasePicture) -> None:
    case, key = bench.case, f"{bench.id}-{picture.number}"
    if picture.number in case.doubtful:
        alike = case.doubted_alike(picture)
        confirm = actions.on_press(bench.decide_as_seen, *map(case.confirm_scale, alike))
        which = "this field" if len(alike) == 1 else f"these {len(alike)} fields"
        st.button(f"{_size(picture)} per pixel is right: count {which}", key=f"{key}-confirm", on_click=confirm)
    if (last := case.last_scaled) and last.number not in case.doubtful and (others := case.scaled_otherwise()):
        st.caption(f"Field {last.number}'s scale differs from that of {counted(len(others), 'field')} of its size.")
        edits = [other.set_scale(last.given_scale) for other in others]
        rescale = actions.on_press(bench.decide_slowly, "The new scale", *edits)
        st.button(f"Give them all {_size(last)} per pixel", key=f"{key}-rescale", on_click=rescale)
        if sound := [case.confirm_scale(other) for other in others if other.number not in case.doubtful]:
            keep = actions.on_press(bench.decide_as_seen, *sound)
            st.button("They differ: keep their scales", key=f"{key}-keep", on_click=keep)


def _size(picture: CasePicture) -> str:
    return f"{um_per_px(picture.scan.scale):.4g} µm"


def _busier_square(bench: Bench[HistologyCase], picture: CasePicture, field: Field) -> None:
    if busier := field.busier_square(bench.case.threshold):
        st.warning(f"Another square of this field now has more green boxes than the counted one: {busier.count}.")
        move = actions.on_press(bench.decide_as_seen, *bench.case.move_square(picture, busier.box))
        st.button("Count that square instead", key=f"{bench.id}-{picture.number}-move", on_click=move)


def _review_buttons(bench: Bench[HistologyCase]) -> None:
    left, unlikely = len(bench.case.undecided), len(bench.case.unlikely)
    with st.container(horizontal=True, gap="xsmall", wrap=False):
        for label, accepted in (("Accept", True), ("Reject", False)):
            decide = actions.on_press(review.decide, bench, accepted)
            st.button(label, key=f"{bench.id}-{label}", on_click=decide, disabled=not bench.figure, width="stretch")
        if bench.tool == review.GRID:
            rest = actions.on_press(review.reject_the_rest, bench)
            label = f"Reject the rest ({left})" if unlikely == left else f"Reject {unlikely} unlikely"
            why = "Those under the threshold, in one step. Each green one needs a verdict of its own."
            st.button(label, key=f"{bench.id}-rest", on_click=rest, disabled=not unlikely, help=why)
        else:
            grid = actions.on_press(review.press, bench, review.TOGGLE_GRID)
            st.button(f"Review {left} in a grid" if left else "Show the grid", key=f"{bench.id}-grid", on_click=grid)


def _count(bench: Bench[HistologyCase]) -> None:
    case, total = bench.case, bench.case.count
    with st.container(horizontal=True):
        st.metric("Accepted", total.accepted, width="content")
        st.metric("Green boxes", total.mitoses, width="content")
        st.metric("Likely total", likely_total(total), width="content")
    tissue = f"Tissue: {total.tissue_mm2:.3f} mm². Per mm²: {density(total)}."
    if total.tissue_mm2 < COUNTING_AREA_MM2:
        st.progress(total.tissue_mm2 / COUNTING_AREA_MM2, tissue)
    else:
        st.caption(tissue)
    if case.overlapping:
        st.warning(f"Fields {overlaps_text(case)} show the same tissue.")
        distinct = actions.on_press(bench.decide_as_seen, JudgeOverlap(tuple(case.fields), False))
        st.button("I have looked, and they do not", key=f"{bench.id}-distinct", on_click=distinct)
    if left_out := sum(field.tissue.not_assessed_mm2 for field in case.fields.values()):
        st.caption(f"{left_out:.3f} mm² is blurred or inked, and was not assessed.")
    headline, to_do = verdict(total)
    (st.success if total.final else st.info)(f"**{headline}.** {to_do}")
    # Bound to the case as it is drawn, so that she vouches for no field that arrives after she looked.
    confirm = inputs.bound(bench, "invasive", case.invasive, lambda on: bench.decide(case.confirm_invasive(on)))
    st.checkbox("The counted tissue is invasive tumour", **confirm)
    if total.final:
        with st.container(horizontal=True, gap="xsmall"):
            for part in get_args(GradePart):
                _grade_part(bench, part)
        if case.grade:
            st.header(f"Nottingham grade {case.grade}", anchor=False)


def _grade_part(bench: Bench[HistologyCase], part: GradePart) -> None:
    value = bench.case.grade_part(part)
    inputs.segments(bench, part, part.capitalize(), _GRADE_SCORES, value, lambda n: bench.decide(SetGradePart(part, n)))


def _detector(bench: Bench[HistologyCase]) -> None:
    case = bench.case
    shipped = next(iter(case.fields.values())).threshold

    def set_threshold(threshold: float) -> None:
        bench.decide(SetThreshold(case.detector, None if threshold == shipped else threshold))

    def choose(detector: Detector) -> None:
        bench.decide_slowly(DETECTOR_TITLES[detector], ChooseDetector(detector))

    with st.container(horizontal=True, wrap=False):
        binding = inputs.bound(bench, "threshold", case.threshold or shipped, set_threshold)
        help_text = f"Shipped at {shipped:.2f}. Your own decisions hold at any threshold, and with either detector."
        st.slider("Threshold", NEAR_MISS, 0.99, step=0.01, help=help_text, **binding)
        labels = [task.label for task in bench.opened.pending]
        coming = [detector for detector, title in DETECTOR_TITLES.items() if title in labels]
        inputs.choice(bench, "detector", "Detector", DETECTOR_TITLES, coming[-1] if coming else case.detector, choose)
