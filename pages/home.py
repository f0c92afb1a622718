"""What the three tools do."""

import functools

import numpy as np
import streamlit as st

from ..core.samples import demo
from . import tour
from .viewer import pictures
from .workbench import links

_TOOLS = {
    "pcos": (
        "Count follicles",
        "Outlines the ovary on an ultrasound scan, marks each follicle, and says which guideline rule the count meets.",
    ),
    "histopathology": (
        "Count mitoses",
        "Boxes the mitotic figures in H&E fields or whole slides of breast tissue, for you to review and score.",
    ),
    "thyroid": (
        "Outline and enrol a thyroid",
        "Fits a contour to a few clicks, measures the lobe, and compares its echo texture with the people enrolled.",
    ),
}


@functools.cache
def _previews() -> list[np.ndarray]:
    ovary, field, neck = (
        make(name).pixels for name, make in (next(iter(s.items())) for s in (demo.OVARIES, demo.FIELDS, demo.NECKS))
    )
    return [ovary[70:430], field[:450, :700], neck[30:313]]


def page() -> None:
    tools = st.session_state[links.PAGES]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.write("Turn a scan into a measurement that you can see and correct. Each tool proposes; you conclude.")
        if st.button("Take the tour", type="primary", icon=":material/explore:"):
            tour.go_to(0)
    for column, (name, (title, text)), preview in zip(
        st.columns(3, border=True), _TOOLS.items(), _previews(), strict=True
    ):
        with column:
            pictures.show(preview, "Simulated picture")
            st.subheader(title, anchor=False)
            st.write(text)
            st.page_link(tools[name], label=f"Open {tools[name].title}", icon=":material/arrow_forward:")
    st.markdown(
        "- **No data of your own?** Each tool has simulated samples, which go through the real models.\n"
        "- **Scans go to no other server.** Saved cases and enrolments are encrypted.\n"
        '- **"Cannot assess" is an answer.** It comes with the reason and the next step.'
    )
