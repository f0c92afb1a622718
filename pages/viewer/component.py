"""The one image viewer. Zoom, pan and drag stay in the browser, which sends image coordinates on release."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
import streamlit as st
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from ...core.imaging.geometry.shapes import PENS, Shape
from ...core.imaging.io.slides import Slide, overview_shrink
from ...core.imaging.scan import Scan
from ..workbench.work import Work
from . import pictures

_MODULES = Path(__file__).with_name("modules")
ROUTE = Mount("/echoslide/viewer", StaticFiles(directory=_MODULES))

_CSS = (_MODULES / "viewer.css").read_text(encoding="utf-8")
_PENS = {style: vars(pen) for style, pen in PENS.items()}


def component(module: str) -> Any:
    """One of the ES modules, loaded by the browser from our own route."""
    loader = f'const own = await import(new URL("/echoslide/viewer/{module}.js", location.href));\n'
    return st.components.v2.component(f"echoslide_{module}", js=loader + "export default own.render;", css=_CSS)


@dataclass(frozen=True)
class Handle:
    """A point that the user can drag or delete."""

    x: float
    y: float
    pinned: bool = False


@dataclass(frozen=True)
class Event:
    kind: Literal["add", "move", "delete", "pick", "key"]
    x: float = 0
    y: float = 0
    index: int = -1  # of a handle or a thumbnail
    shift: bool = False
    key: str = ""

    @property
    def point(self) -> np.ndarray:
        return np.array([self.x, self.y])


def events(work: Work[Any]) -> Iterator[Event]:
    """What the user has done since the last run, each once and in order. Undo is carried out here.

    The browser repeats events until it hears that they were seen, because Streamlit merges quick updates.
    """
    queue = (st.session_state.get(f"{work.name}-viewer") or {}).get("queue") or []
    for sent in queue:
        if sent["id"] > st.session_state.get(f"{work.name} seen", 0):
            st.session_state[f"{work.name} seen"] = sent["id"]
            if sent["kind"] == "undo":
                work.undo()
            else:
                yield Event(**{name: value for name, value in sent.items() if name != "id"})


def viewer(
    work: Work[Any],
    scan: Scan | Slide,
    shapes: Sequence[Shape],
    hint: str,
    *,
    handles: Sequence[Handle] | None = None,
    settling: Sequence[np.ndarray] = (),
    wash: np.ndarray | None = None,
    gallery: dict[str, Any] | None = None,
    dots: np.ndarray | None = None,
) -> None:
    """Draw a scan. With `handles`, clicks add points. `settling` plays before the first shape; `wash` is RGBA."""
    data = {
        "image": pictures.tiled_address(scan),
        "shrink": overview_shrink(scan),
        "pens": _PENS,
        "dots": [] if dots is None else dots.round().astype(int).ravel().tolist(),
        "width": scan.width,
        "height": scan.height,
        "name": scan.name,
        "mmPerPx": scan.scale and scan.scale.mm_per_px,
        "shapes": [vars(shape) | {"points": shape.points.round(2).tolist()} for shape in shapes],
        "handles": None if handles is None else [vars(handle) for handle in handles],
        "settling": [stage[::2].round(1).tolist() for stage in settling],
        "wash": None if wash is None else pictures.address(wash),
        "gallery": gallery,
        "hint": hint,
        "canUndo": work.can_undo,
        "seen": st.session_state.get(f"{work.name} seen", 0),
    }
    component("viewer")(key=f"{work.name}-viewer", data=data, on_queue_change=lambda: None)
