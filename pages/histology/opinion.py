"""The experimental benign-or-malignant score, run only on request."""

import cv2
import numpy as np
import streamlit as st

from ...core.histology.case import HistologyCase
from ...core.histology.opinion import TissueOpinion, opinion
from ...core.imaging.scan import Scan
from ..viewer import pictures
from ..workbench.text import errors_shown
from ..workbench.work import Work

_ASKED = "tissue-opinion"


def _opinion(scan: Scan) -> TissueOpinion:
    if st.session_state.get("tissue opinion", [None])[0] != scan.digest:
        st.session_state["tissue opinion"] = (scan.digest, opinion(scan))
    return st.session_state["tissue opinion"][1]


def show(work: Work[HistologyCase], scan: Scan) -> None:
    if not st.toggle("Benign or malignant (experimental)", key=_ASKED):
        return
    with errors_shown():
        found, added = _opinion(scan), work.case.added_opinions
        text = f"{found.score:.2f}, {found.reading}"
        st.markdown(f"**{text}**")
        pictures.show(_heat_map(scan, found), "Brighter parts look more like the malignant examples")
        st.caption(
            "A score from 0 to 1 for this field, learned from about a hundred pictures. It is not a diagnosis, "
            "and on another laboratory's pictures it did no better than chance."
        )
        wanted = st.checkbox("Add it to the report", scan.digest in added, key=work.key(f"opinion-{scan.digest}"))
        if wanted != (scan.digest in added):
            others = {digest: own for digest, own in added.items() if digest != scan.digest}
            work.follow(added_opinions=others | ({scan.digest: f"{text}. Not a diagnosis."} if wanted else {}))


def _heat_map(scan: Scan, found: TissueOpinion) -> np.ndarray:
    small = scan.read((0, 0, scan.width, scan.height), -(-scan.width // 500))
    heat = cv2.resize((255 * found.heat).astype(np.uint8), small.shape[1::-1], interpolation=cv2.INTER_CUBIC)
    return cv2.addWeighted(small, 0.5, cv2.applyColorMap(heat, cv2.COLORMAP_CIVIDIS)[..., ::-1].copy(), 0.5, 0)
