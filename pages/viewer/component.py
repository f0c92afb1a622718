"""The one image viewer. Zoom, pan and drag stay in the browser, which sends image coordinates on release."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
import streamlit as st
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from ...core.errors import EchoslideError
from ...core.imaging.geometry import Point
from ...core.imaging.geometry.shapes import PENS, Shape
from ...core.imaging.io.slides import Slide, overview_shrink
from ...core.imaging.scan import Scale, Scan
from ..workbench import actions
from . import pictures

_MODULES = Path(__file__).with_name("modules")
ROUTE = Mount("/echoslide/viewer", StaticFiles(directory=_MODULES))

_CSS = (_MODULES / "viewer.css").read_text(encoding="utf-8")
_PENS = {style: vars(pen) for style, pen in PENS.items()}


def load(module: str) -> Any:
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
    kind: Literal["add", "move", "delete", "pick", "key", "tool", "frame", "undo", "redo"]
    on: str  # what was on screen, as `Controls` named it
    tool: str
    x: float = 0
    y: float = 0
    index: int = -1  # of a handle
    picture: int = 0  # that a picked close-up is from
    handle: Sequence[float] = ()  # where that handle was
    shift: bool = False
    key: str = ""
    frame: int = -1  # of a film
    mode: str = ""  # of clicking on it

    @property
    def point(self) -> np.ndarray:
        return np.array([self.x, self.y])

    def is_of(self, handle: Point) -> bool:
        return len(self.handle) == 2 and np.allclose(self.handle, handle, atol=0.51)


@dataclass(frozen=True, eq=False)
class Scene:
    """What is drawn over the scan."""

    shapes: Sequence[Shape]
    handles: Sequence[Handle] | None = None  # with these, clicks add points
    settling: Sequence[np.ndarray] = ()  # played before the first shape
    wash: np.ndarray | None = None  # RGBA
    gallery: dict[str, Any] | None = None
    film: dict[str, Any] | None = None  # played in place of the scan and the shapes
    dots: np.ndarray | None = None


@dataclass(frozen=True)
class Controls:
    on: str  # names the picture, and comes back with each event
    tools: Mapping[str, str]  # the ways to click, each with its hint
    tool: str
    can_undo: bool | None = None  # None where there is no undo
    can_redo: bool | None = None


def viewer(
    name: str, scan: Scan | Slide, scale: Scale | None, scene: Scene, controls: Controls, apply: Callable[[Event], None]
) -> None:
    """`apply` is given each of the user's events, once and in order, before the page is next drawn.

    The browser repeats events until it hears that they were seen, because Streamlit merges quick updates.
    """
    last_seen: dict[str, int] = st.session_state.setdefault("viewer events", {})

    def apply_new(state: dict[str, Any]) -> None:
        refusal = None
        for sent in state.get("queue") or []:
            if sent["id"] > last_seen.get(name, 0):
                last_seen[name] = sent["id"]
                try:
                    apply(Event(**{field: value for field, value in sent.items() if field != "id"}))
                except EchoslideError as error:
                    refusal = error
        if refusal:
            raise refusal

    data = {
        "image": pictures.tiled_address(scan),
        "shrink": overview_shrink(scan),
        "pens": _PENS,
        "dots": [] if scene.dots is None else scene.dots.round().astype(int).ravel().tolist(),
        "width": scan.width,
        "height": scan.height,
        "name": scan.name,
        "mmPerPx": scale and scale.mm_per_px,
        "tall": scale.mm_per_px[1] / scale.mm_per_px[0] if scale else 1 / scan.aspect if isinstance(scan, Scan) else 1,
        "shapes": [vars(shape) | {"points": shape.points.round(2).tolist()} for shape in scene.shapes],
        "handles": None if scene.handles is None else [vars(handle) for handle in scene.handles],
        "settling": [stage[::2].round(1).tolist() for stage in scene.settling],
        "wash": None if scene.wash is None else pictures.address(scene.wash),
        "gallery": scene.gallery,
        "film": scene.film,
        "on": controls.on,
        "tools": list(controls.tools.items()),
        "tool": controls.tool,
        "canUndo": controls.can_undo,
        "canRedo": controls.can_redo,
        "seen": last_seen.get(name, 0),
    }
    key = f"{name}-viewer"
    load("viewer")(key=key, data=data, on_queue_change=actions.on_value(key, apply_new, actions.Order.PICTURE))
