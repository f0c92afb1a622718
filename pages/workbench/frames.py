"""The choice of one frame of a clip, or one pane of a split screen."""

import streamlit as st

from ...core.imaging.scan import Scan, Side

_PANES: dict[str, Side | None] = {"Whole screen": None, "Left pane": "left", "Right pane": "right"}


def other_pane(scan: Scan, key: str) -> Scan | None:
    """The scan as the user now wants it, if that is news."""
    side = scan.split[1] if scan.split else None
    index = list(_PANES.values()).index(side)
    wanted = _PANES[st.selectbox("Pane", list(_PANES), index, key=key, label_visibility="collapsed", width=150)]
    if scan.panes and not scan.scale:
        st.caption("The two panes have different scales. Choose one.")
    return scan.pane(wanted) if wanted != side else None


def frame(scan: Scan, shown: int, key: str, label: str = "Frame") -> int:
    """The index that the user wants. People count frames from one."""
    return st.slider(label, 1, scan.frame_count, shown + 1, key=key) - 1 if scan.frame_count > 1 else shown
