"""Boxes over text that is burnt into the pixels."""

from dataclasses import replace
from typing import Any

import streamlit as st

from ...core.contour.fit import Seed
from ...core.imaging.geometry.shapes import Shape, frame
from ...core.reports.report import Report
from ..viewer import component as viewer
from ..viewer import seeds
from .work import Work


def show(work: Work[Any], report: Report) -> None:
    key = f"hiding {work.identity}"
    if key not in st.session_state:
        st.session_state[key] = Work(f"hide-{work.identity}", seeds.corners(work.chart.hidden))
    corners: Work[tuple[Seed, ...]] = st.session_state[key]
    for event in viewer.events(corners):
        corners.change(seeds.edited(corners.case, event))
    work.chart = replace(work.chart, hidden=seeds.boxes(corners.case))
    scans = {view.title: view.scan for view in report.views}
    title = st.selectbox("Check the boxes on", list(scans), width=260) if len(scans) > 1 else report.views[0].title
    viewer.viewer(
        corners,
        scans[title],
        [Shape(frame(bounds) - 0.5, "hidden") for bounds in work.chart.hidden],
        "Click two opposite corners round each piece of text. The boxes go black in every exported picture.",
        handles=seeds.handles(corners.case),
    )
