"""Calipers that she drags: across the ovary, or across a follicle that she has picked."""

import numpy as np

from ...core.contour import calipers
from ...core.errors import EchoslideError
from ...core.imaging import geometry
from ...core.imaging.geometry.shapes import Shape
from ...core.ovary.case import Case
from ...core.ovary.edits import SetCalipers
from ...core.reports.tools.ovary import caliper_shapes, used_calipers
from ...core.review.pictures import CasePicture
from ..viewer.component import Event, Handle
from ..workbench.bench import Bench

_SHORTEST_PX = 2


def picked(bench: Bench[Case], picture: CasePicture) -> np.ndarray | None:
    """The outline of the follicle that she has picked, in the frame where she did."""
    if bench.picked is None:
        return None
    frame, point = bench.picked
    follicle = bench.case.follicle_at(picture, frame, np.array(point))
    return follicle.outline if follicle else None


def _ends(bench: Bench[Case], picture: CasePicture) -> tuple[np.ndarray | None, list[int]]:
    """Both calipers, and which of them are shown."""
    if (outline := picked(bench, picture)) is not None:
        return calipers.across(outline, picture.scan.scale), [0, 1]
    return bench.case.sections[picture.number].calipers, used_calipers(bench.case, picture)


def shown(bench: Bench[Case], picture: CasePicture) -> tuple[list[Shape], list[Handle]]:
    ends, which = _ends(bench, picture)
    if ends is None:
        return [], []
    return caliper_shapes(ends, picture, which), [Handle(x, y) for x, y in ends[which].reshape(-1, 2).tolist()]


def apply(bench: Bench[Case], picture: CasePicture, frame: int, event: Event) -> None:
    """A click picks a follicle or, elsewhere, the ovary. A drag moves one end."""
    if event.kind == "add":
        on_a_follicle = bench.case.follicle_at(picture, frame, event.point)
        bench.picked = (frame, (event.x, event.y)) if on_a_follicle else None
    elif event.kind == "move":
        _drag(bench, picture, frame, event)


def _drag(bench: Bench[Case], picture: CasePicture, frame: int, event: Event) -> None:
    ends, which = _ends(bench, picture)
    held = [(one, end) for one in which for end in (0, 1) if ends is not None and event.is_of(tuple(ends[one, end]))]
    if ends is None or not held:
        raise EchoslideError("The calipers changed just as you dragged them, so that was not used.")
    one, end = held[0]
    if np.hypot(*(event.point - ends[one, 1 - end])) < _SHORTEST_PX:
        raise EchoslideError("The two ends of a caliper must lie apart.")
    if (outline := picked(bench, picture)) is None:
        moved = ends.copy()
        moved[one, end] = event.point
        bench.decide_as_seen(SetCalipers(picture.number, picture.frame, moved))
        return
    resized = geometry.kept_on(
        calipers.stretched(outline, ends[one, 1 - end], ends[one, end], event.point), picture.still.pixels
    )
    bench.decide_as_seen(bench.case.resize_follicle(picture, frame, outline, resized))
    bench.picked = (frame, tuple(resized.mean(axis=0).tolist()))
