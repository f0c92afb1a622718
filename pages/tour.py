"""A guided walk through the tools, on the simulated samples."""

import streamlit as st

from .histology.page import SCREEN as HISTOLOGY
from .pcos.page import SCREEN as PCOS
from .slides import opener
from .slides.page import open_slide
from .thyroid.page import SCREEN as THYROID
from .workbench import links, uploads
from .workbench.workspace import workspace

_SCREENS = {screen.tool: screen for screen in (PCOS, HISTOLOGY, THYROID)}
_STOPS = (
    ("pcos", "Click a follicle to remove it. The count and the conclusion follow."),
    ("histopathology", "Press **A** to accept the marked close-up, or **R** to reject it."),
    ("slides", "Press **Analyse the slide**, and zoom in while it looks for the busiest 2 mm²."),
    (
        "thyroid",
        "Click three points round the even grey lobe in the middle. Under **Identity**, press **Search the registry**.",
    ),
    ("models", "What each model scored on real scans, beside what the papers claim."),
)


def go_to(number: int) -> None:
    page, _ = _STOPS[number]
    for tool, screen in _SCREENS.items():
        if tool == page:
            uploads.starter(tool, screen.each_file_a_case)([uploads.sample(screen.samples, next(iter(screen.samples)))])
    if page == "slides":
        open_slide(opener.simulated())
    workspace().tour_stop = number
    links.go(page)


def banner(page: str) -> None:
    space = workspace()
    number = space.tour_stop
    if number is None or _STOPS[number][0] != page:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**Tour, {number + 1} of {len(_STOPS)}.** {_STOPS[number][1]}", width="stretch")
        if number + 1 < len(_STOPS) and st.button("Next", type="primary"):
            go_to(number + 1)
        st.button("End the tour", on_click=setattr, args=(space, "tour_stop", None))
