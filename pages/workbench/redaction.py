"""The tool that puts boxes over text burnt into a picture."""

from typing import Any

import numpy as np

from ...core.imaging.geometry import Point
from ...core.imaging.geometry.shapes import Shape, boxes_between, frame
from ...core.imaging.scan import Box
from ...core.review.edits import Redact
from ...core.review.pictures import CasePicture
from ..viewer.component import Event, Handle
from .bench import Bench

TOOL = "Hide text"
HINT = "Click two opposite corners round each piece of text. It goes black in every export of this picture."


def shapes(picture: CasePicture) -> list[Shape]:
    return [Shape(frame(box) - 0.5, "hidden") for box in picture.redactions]


def handles(bench: Bench[Any], picture: CasePicture) -> list[Handle]:
    corners = [corner for box in picture.redactions for corner in _corners(box)]
    return [Handle(*corner) for corner in [*corners, bench.corner] if corner]


def apply(bench: Bench[Any], picture: CasePicture, event: Event) -> None:
    """A corner belongs to its box, which is found by place: moving or deleting one touches no other."""
    place = (event.x, event.y)
    if event.kind == "add":
        first, bench.corner = bench.corner, None if bench.corner else place
        if first:
            bench.decide_as_seen(Redact(picture.number, _between(first, place), True))
        return
    if bench.corner and event.is_of(bench.corner):
        bench.corner = place if event.kind == "move" else None
        return
    for box in picture.redactions:
        for corner, opposite in (_corners(box), _corners(box)[::-1]):
            if event.is_of(corner):
                moved = [Redact(picture.number, _between(opposite, place), True)] if event.kind == "move" else []
                bench.decide_as_seen(Redact(picture.number, box, False), *moved)
                return


def _corners(box: Box) -> tuple[Point, Point]:
    left, top, right, bottom = box
    return (left, top), (right - 1, bottom - 1)


def _between(first: Point, second: Point) -> Box:
    (box,) = boxes_between(np.array([first, second]))
    return box
