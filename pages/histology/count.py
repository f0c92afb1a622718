"""The case's totals, the mitotic score and the grade."""

import streamlit as st

from ...core.histology.case import HistologyCase
from ...core.histology.counting.count import Count
from ...core.histology.counting.hot_spots import COUNTING_AREA_MM2
from ...core.histology.detection.blocks import NEAR_MISS
from ...core.reports.tools.histology import verdict
from ..workbench.text import errors_shown
from ..workbench.work import Work

_MODELS = {"fast": "Fast detector", "imfrcnn": "IMFRCNN"}


def show(work: Work[HistologyCase]) -> None:
    case, total = work.case, work.case.count()
    with st.container(horizontal=True):
        st.metric("Mitoses", total.mitoses, width="content")
        st.metric("Tissue, mm²", f"{total.tissue_mm2:.3f}", width="content")
        st.metric("Per mm²", None if total.per_mm2 is None else f"{total.per_mm2:.1f}", width="content")
    st.progress(min(total.tissue_mm2 / COUNTING_AREA_MM2, 1.0), f"{total.tissue_mm2:.2f} of {COUNTING_AREA_MM2:g} mm²")
    for first, second in case.overlaps:
        st.warning(f"Fields {first + 1} and {second + 1} show the same tissue.")
    if left_out := sum(field.tissue.not_assessed_mm2 for field in case.fields if field):
        st.caption(f"{left_out:.3f} mm² is blurred or inked, and was not assessed.")
    (st.success if total.score and total.reviewed else st.info)("**{}.** {}".format(*verdict(total)))
    work.follow(invasive=st.checkbox("The counted tissue is invasive tumour", case.invasive, key=work.key("invasive")))
    if total.score and total.reviewed:
        _grade(work, total)

    left, right = st.columns(2)
    shipped = next(field.threshold for field in case.fields if field)
    help_text = f"Shipped at {shipped:.2f}. Your own decisions hold at any threshold."
    threshold = left.slider(
        "Threshold", NEAR_MISS, 0.99, case.threshold or shipped, 0.01, help=help_text, key=work.key("threshold")
    )
    work.follow(threshold=None if threshold == shipped else threshold)
    models = list(_MODELS)
    model = right.selectbox("Detector", models, models.index(case.model), _MODELS.__getitem__, key=work.key("model"))
    if model != case.model:
        with errors_shown(), st.spinner("Finding mitoses"):
            work.refresh(case.with_model(model))  # type: ignore[arg-type]
            st.rerun()


def _grade(work: Work[HistologyCase], total: Count) -> None:
    with st.container(horizontal=True):
        scores = {
            name: st.segmented_control(
                name.capitalize(), [1, 2, 3], default=getattr(work.case, name), key=work.key(name)
            )
            for name in ("tubules", "pleomorphism")
        }
        st.metric("Grade", total.grade(**scores), width="content")
    work.follow(**scores)
