"""Shows a scan's scale and where it came from, and takes a new one."""

from collections.abc import Callable
from typing import Any, Literal
from weakref import WeakKeyDictionary

import numpy as np
import streamlit as st

from ...core.contour.fit import Seed
from ...core.errors import EchoslideError
from ...core.imaging import geometry
from ...core.imaging.geometry.shapes import Shape
from ...core.imaging.io.slides import Slide
from ...core.imaging.modality import is_stained
from ...core.imaging.scan import Scale, Scan
from ...core.imaging.ticks import Ticks, depth_ticks
from ...core.reports.report import scale_text
from ...core.review.pictures import CasePicture
from ...core.review.typed import parse_number
from ..viewer import seeds
from ..viewer.component import Event
from . import actions, inputs
from .bench import Bench
from .text import plain

Unit = Literal["mm", "µm"]
Ruler = tuple[Seed, ...]

TOOL = "Scale"
HINT = "Click both ends of something of known length: the ruler, a scale bar or a pair of calipers."
_MM = {"mm": 1, "µm": 0.001}
_PLAUSIBLE_PER_PX = {"mm": (0.005, 2), "µm": (0.01, 100)}
_TICK_SPACINGS_MM = (2, 2.5, 5, 10, 20)
_LONGEST_DISTANCE = 100_000
_found_ticks: WeakKeyDictionary[Scan, Ticks | None] = WeakKeyDictionary()


def ruled(ruler: Ruler, event: Event) -> Ruler:
    """A third click starts a new ruler."""
    return seeds.edited(() if event.kind == "add" and len(ruler) == 2 else ruler, event)


def shapes(ruler: Ruler, picture: CasePicture) -> list[Shape]:
    """The ruler or, before one is begun, the screen's depth ticks."""
    if ruler:
        return [Shape(np.array([end.at for end in ruler]), "ruler")] if len(ruler) == 2 else []
    if (ticks := _ticks(picture)) is None:
        return []
    first = int(np.diff(ticks.points[:, 1]).argmin())
    rings = [
        Shape(geometry.ellipse(point, np.full(2, ticks.spacing_px / 6), count=12), "window") for point in ticks.points
    ]
    return [*rings, Shape(ticks.points[first : first + 2], "ruler", "One step")]


def _ticks(picture: CasePicture) -> Ticks | None:
    if (still := picture.still) not in _found_ticks:
        _found_ticks[still] = None if is_stained(still.pixels) else depth_ticks(still.pixels)
    return _found_ticks[still]


def offer_ticks(bench: Bench[Any], picture: CasePicture) -> None:
    if bench.case.scan_of(picture).scale is None and bench.tool != TOOL and _ticks(picture):
        to_scale = actions.on_press(setattr, bench, "tool", TOOL)
        st.button("Take the scale from its depth ticks", key=f"{bench.id}-ticks", on_click=to_scale)


def ask_tick_spacing(bench: Bench[Any], picture: CasePicture, take: Callable[[Scale], None]) -> None:
    """Nothing is chosen for her, since scanners use each of the spacings."""
    if (ticks := _ticks(picture)) is None:
        return
    st.markdown("Depth ticks were found, and are ringed. How long is **one step**?")
    with st.container(horizontal=True, gap="xsmall"):
        for mm in _TICK_SPACINGS_MM:
            given = Scale.square(mm / ticks.spacing_px, f"depth ticks {mm:g} mm apart")
            deep = f"The picture is then {picture.still.height * given.mm_per_px[1] / 10:.1f} cm from top to bottom."
            key = f"{bench.id}-{picture.number}-ticks-{mm}"
            st.button(f"{mm:g} mm", key=key, on_click=actions.on_press(take, given), help=deep)


def describe(picture: Scan | Slide, unit: Unit) -> None:
    known = f"Scale: {scale_text(picture.scale, unit)}."
    st.caption(plain(known if picture.scale else f"This picture has no scale. {picture.distrusted}".strip()))


def ask(
    subject: inputs.Subject,
    picture: int,
    ruler: Ruler | None,
    unit: Unit,
    take: Callable[[Scale], None],
    aspect: float = 1,
) -> None:
    """By typing or by the ruler, where the page has one. `aspect` is a pixel's width over its height."""
    pixels = float(np.hypot(*np.subtract(ruler[0].at, ruler[1].at) * (aspect, 1))) if ruler and len(ruler) == 2 else 0
    if pixels:
        label = f"Distance between the two points, {unit}"
    else:
        label = f"{'Type' if ruler is None else 'Click two points, or type'} the {unit} per pixel"
    binding = inputs.bound(subject, f"{label} {picture}", "", lambda text: take(_parsed(text, pixels, unit)))
    st.text_input(label, placeholder="A number, then Enter", autocomplete="off", **binding)


def _parsed(text: str, pixels: float, unit: Unit) -> Scale:
    value = parse_number(text, -_LONGEST_DISTANCE, _LONGEST_DISTANCE)
    if value is None or value <= 0:
        raise EchoslideError("A scale must be a number above zero.")
    per_px, (least, most) = value / (pixels or 1), _PLAUSIBLE_PER_PX[unit]
    if not least <= per_px <= most:
        raise EchoslideError(f"That is {per_px:.3g} {unit} per pixel, which no scanner gives. Check the number's unit.")
    return Scale.square(per_px * _MM[unit], f"two clicks {value:g} {unit} apart" if pixels else "a typed value")
