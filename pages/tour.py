"""A guided walk through the tools, on the simulated samples."""

import streamlit as st

from ..core.samples import demo
from .slides.opener import SAMPLE
from .workbench import desk, links
from .workbench.opener import WANTED_SAMPLE

_STOPS = (
    ("pcos", next(iter(demo.OVARIES)), "Click a follicle to remove it. The count and the conclusion follow."),
    ("histopathology", next(iter(demo.FIELDS)), "Click a close-up, then press **A** to accept or **R** to reject."),
    ("slides", SAMPLE, "Press **Analyse the slide**, and zoom in while it looks for the busiest 2 mm²."),
    (
        "thyroid",
        next(iter(demo.NECKS)),
        "Click six points round the even grey lobe in the middle, drag one, then **Search the registry**.",
    ),
    ("models", None, "What each model scored on real scans, beside what the papers claim."),
)


def go_to(number: int) -> None:
    page, sample, _ = _STOPS[number]
    desk.things()["tour"] = number
    if sample:
        st.session_state[WANTED_SAMPLE] = sample
    links.go(page)


def banner(page: str) -> None:
    number = desk.things().get("tour")
    if number is None or _STOPS[number][0] != page:
        return
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown(f"**Tour, {number + 1} of {len(_STOPS)}.** {_STOPS[number][2]}", width="stretch")
        if number + 1 < len(_STOPS) and st.button("Next", type="primary"):
            go_to(number + 1)
        st.button("End the tour", on_click=desk.things().pop, args=("tour",))
