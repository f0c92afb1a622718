"""Shows a scan's scale and where it came from, and takes a new one."""

from typing import Literal

import numpy as np
import streamlit as st

from ...core.contour.fit import Seed
from ...core.imaging.geometry.shapes import Shape
from ...core.imaging.scan import Scale
from ...core.reports.report import scale_text
from ..viewer import seeds
from ..viewer.component import Event
from .text import plain

Unit = Literal["mm", "µm"]
Ruler = tuple[Seed, ...]

HINT = "Click both ends of something of known length: the ruler, a scale bar or a pair of calipers."
_MM = {"mm": 1, "µm": 0.001}


def ruled(ruler: Ruler, event: Event) -> Ruler:
    """A third click starts a new ruler."""
    return seeds.edited(() if event.kind == "add" and len(ruler) == 2 else ruler, event)


def shapes(ruler: Ruler) -> list[Shape]:
    return [Shape(np.array([end.at for end in ruler]), "ruler")] if len(ruler) == 2 else []


def describe(scale: Scale | None, unit: Unit) -> None:
    st.caption(plain(f"Scale: {scale_text(scale, unit)}."))


def ask(key: str, ruler: Ruler | None, unit: Unit) -> Scale | None:
    """The scale that the user has just given, by typing or by the ruler, where the page has one."""
    pixels = float(np.hypot(*np.subtract(ruler[0].at, ruler[1].at))) if ruler and len(ruler) == 2 else 0
    with st.form(key, clear_on_submit=True):
        typing = f"{'Type' if ruler is None else 'Click two points, or type'} the {unit} per pixel"
        label = f"Distance between the two points, {unit}" if pixels else typing
        value = st.number_input(label, min_value=0.0, value=None, format="%g", key=f"{key}-{bool(pixels)}")
        if st.form_submit_button("Set the scale") and value:
            source = f"two clicks {value:g} {unit} apart" if pixels else "a typed value"
            return Scale.square(value * _MM[unit] / (pixels or 1), source)
    return None
