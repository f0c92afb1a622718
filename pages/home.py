"""What the three tools do, each with its result on a simulated sample, and the paper that it started from."""

import functools
from collections.abc import Callable

import numpy as np
import streamlit as st

from ..core.papers import showcase
from ..core.papers.catalogue import PAPERS
from ..core.reports.formats.overlay import for_print
from ..core.reports.tools import report_of
from ..core.review.study import Study, ToolName
from . import tour
from .viewer import pictures
from .workbench import links
from .workbench.text import errors_shown, plain

_TOOLS: dict[ToolName, tuple[str, str]] = {
    "pcos": ("Count follicles", "Outlines the ovary, marks each follicle, and applies the PCOS guideline."),
    "histopathology": ("Count mitoses", "Boxes the mitoses in breast H&E fields or whole slides, for you to review."),
    "thyroid": (
        "Measure and enrol a thyroid",
        "Outlines lobes and nodules from three clicks, and compares echo texture.",
    ),
}
_SAMPLES: dict[ToolName, Callable[[], Study]] = {
    "pcos": showcase.ovary,
    "histopathology": showcase.square,
    "thyroid": showcase.gland,
}
_PICTURE_PX = 900


@functools.cache
def _result(tool: ToolName) -> tuple[np.ndarray, str]:
    """Its overlay and its conclusion."""
    report = report_of(_SAMPLES[tool]())
    view = report.views[0]
    if not report.ultrasound:  # all of 2 mm² would be too small to see, so this is the part round its best figure
        view = view.near(view.findings[0].outline.mean(axis=0), (440, 300))
    return for_print(view, _PICTURE_PX, report.ultrasound), report.summary.headline


def page() -> None:
    pages = st.session_state[links.PAGES]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.write("Turn a scan into a measurement that you can see and correct. Each tool proposes; you conclude.")
        if st.button("Take the tour", type="primary", icon=":material/explore:"):
            tour.go_to(0)
    results = {}
    for column, (tool, (title, text)) in zip(st.columns(3, border=True), _TOOLS.items(), strict=True):
        paper = PAPERS[tool]
        with column, st.container(gap="xsmall"):
            st.subheader(title, anchor=False)
            results[tool] = st.container(key=f"result-{tool}", gap="xsmall")
            st.write(text)
            st.page_link(pages[tool], label=f"Open {pages[tool].title}", icon=":material/arrow_forward:")
            st.page_link(pages[paper.page], label=f"{paper.name}: {paper.authors}", icon=":material/article:")
    st.caption(
        "Scans stay on this server, and saved cases are encrypted. "
        '"Cannot assess" is an answer: it comes with the reason and the next step.'
    )
    for tool, place in results.items():  # last, since the first visitor waits for the models
        with place, errors_shown():
            overlay, conclusion = _result(tool)
            pictures.show(overlay, "A simulated sample, through the real models", "220px")
            st.markdown(f"**{plain(conclusion)}**")
