"""Adds uploads to the open case, and asks first where the DICOM patient ids differ."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from ...core.imaging.io.sources import Source
from ...core.imaging.scan import OtherPatient, Scan
from .opener import read_each
from .text import errors_shown, plain
from .work import Work


def ask_for(work: Work[Any], sources: list[Source]) -> None:
    """They are joined at the top of the page, before anything is drawn from the case."""
    if sources:
        st.session_state[f"{work.name} to join"] = sources
        st.rerun()


def join(work: Work[Any], add: Callable[[Any, Scan, bool], Any], new: Sequence[Source] = (), empty: Any = None) -> None:
    """`add` takes a case, a scan, and whether a person vouches for the patient. `new` start a case from `empty`."""
    cases, unsure = [empty if new else work.case], []

    def attempt(scan: Scan) -> None:
        try:
            cases.append(add(cases[-1], scan, False))
        except OtherPatient:
            unsure.append(scan)

    read_each(list(new) or st.session_state.pop(f"{work.name} to join", []), attempt)
    if len(cases) > 1:
        (work.open if new else work.refresh)(cases[-1])
    doubted: list[Scan] = st.session_state.setdefault(f"{work.identity} doubted", [])
    doubted += unsure
    if not doubted:
        return
    with st.container(border=True):
        st.warning(plain(f"{doubted[0].name} has another DICOM patient id than this case. Is it the same patient?"))
        with st.container(horizontal=True):
            same, other = st.button("Same patient: add it"), st.button("Leave it out", type="primary")
    if same or other:
        scan = doubted.pop(0)
        with errors_shown():
            if same:
                work.refresh(add(work.case, scan, True))
            st.rerun()
