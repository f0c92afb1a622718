"""The experimental benign-or-malignant score, run only while its tab is open."""

import cv2
import numpy as np
import streamlit as st

from ...core.histology.case import HistologyCase
from ...core.histology.edits import ReportTissueScore
from ...core.histology.opinion import TissueOpinion, opinion
from ...core.imaging.scan import Scan
from ...core.review.pictures import CasePicture
from ..viewer import pictures
from ..workbench import inputs
from ..workbench.bench import Bench

_MAP_PX = 500


def show(bench: Bench[HistologyCase], picture: CasePicture) -> None:
    found, reported = _opinion(picture.scan), bench.case.reported_tissue_score(picture)
    invasive = f"{found.invasive_score:.2f}"
    st.markdown(f"**Experimental: {found.score:.2f}, {found.reading}.** Likeness to invasive carcinoma: {invasive}.")
    pictures.show(_heat_map(picture.still, found), "Brighter parts look more like the malignant examples")
    st.caption(
        "A score from 0 to 1 for this field, learned from under 400 pictures. It is not a diagnosis, "
        "and it does much worse on another laboratory's pictures."
    )

    def report(wanted: bool) -> None:
        bench.decide(ReportTissueScore(picture.number, found.score if wanted else None, found.reading))

    st.checkbox("Add it to the report", **inputs.bound(bench, f"opinion-{picture.number}", bool(reported), report))
    if reported and reported.score is not None and abs(reported.score - found.score) > 0.01:
        st.caption(f"The report keeps the {reported.score:.2f} that was added to it, from other weights.")


def _opinion(scan: Scan) -> TissueOpinion:
    asked, found = st.session_state.get("tissue opinion", (None, None))
    if asked != (scan.digest, scan.scale):
        found = opinion(scan)
        st.session_state["tissue opinion"] = ((scan.digest, scan.scale), found)
    return found


def _heat_map(scan: Scan, found: TissueOpinion) -> np.ndarray:
    small = scan.read((0, 0, scan.width, scan.height), -(-scan.width // _MAP_PX))
    heat = cv2.resize((255 * found.heat).astype(np.uint8), small.shape[1::-1], interpolation=cv2.INTER_CUBIC)
    return cv2.addWeighted(small, 0.5, cv2.applyColorMap(heat, cv2.COLORMAP_CIVIDIS)[..., ::-1].copy(), 0.5, 0)
