"""Calipers that she drags: across the ovary, or across a follicle that she has picked."""

import numpy as np

from ...core.contour import calipers
from ...core.imaging import geometry
from ...core.imaging.geometry.shapes import Shape
from ...core.ovary.case import Case
from ...core.ovary.edits import SetCalipers
from ...core.ovary.follicles import Follicle
from ...core.reports.tools.ovary import caliper_shapes, used_calipers
from ...core.review.pictures import CasePicture
from ..viewer.calipers import between, handles, held
from ..viewer.component import Event, Handle
from ..workbench.bench import Bench


def picked(bench: Bench[Case], picture: CasePicture) -> Follicle | None:
    """The follicle that she has picked, in the frame where she did."""
    if bench.picked is None:
        return None
    frame, point = bench.picked
    return bench.case.follicle_at(picture, frame, np.array(point))


def _ends(bench: Bench[Case], picture: CasePicture) -> tuple[np.ndarray | None, list[int]]:
    """Both calipers, and which of them are shown."""
    if follicle := picked(bench, picture):
        return calipers.across(follicle.outline, bench.case.scan_of(picture).scale), [0, 1]
    return bench.case.sections[picture.number].calipers, used_calipers(bench.case, picture)


def shown(bench: Bench[Case], picture: CasePicture) -> tuple[list[Shape], list[Handle]]:
    ends, which = _ends(bench, picture)
    if ends is None:
        return [], []
    if (follicle := picked(bench, picture)) and not follicle.measured:
        x, y = rim = follicle.outline[0]
        return [Shape(np.array([follicle.centre, rim]), "caliper", "Drag to its wall")], [Handle(x, y)]
    return caliper_shapes(ends, bench.case.scan_of(picture).scale, which), handles(ends[which])


def apply(bench: Bench[Case], picture: CasePicture, frame: int, event: Event) -> None:
    """A click picks a follicle or, elsewhere, the ovary. A drag moves one end."""
    if event.kind == "add":
        on_a_follicle = bench.case.follicle_at(picture, frame, event.point)
        bench.picked = (frame, (event.x, event.y)) if on_a_follicle else None
    elif event.kind == "move":
        _drag(bench, picture, frame, event)


def _drag(bench: Bench[Case], picture: CasePicture, frame: int, event: Event) -> None:
    follicle, (ends, which) = picked(bench, picture), _ends(bench, picture)
    index, end = held(shown(bench, picture)[1], event)
    assert ends is not None
    one = which[index]
    fixed = follicle.centre if follicle and not follicle.measured else ends[one, 1 - end]
    reach = calipers.length(between(fixed, event.point))
    if follicle is None:
        moved = ends.copy()
        moved[one, end] = event.point
        bench.decide_as_seen(SetCalipers(picture.number, picture.frame, moved))
        return
    if follicle.measured:
        resized = calipers.stretched(follicle.outline, fixed, ends[one, end], event.point)
    else:
        resized = geometry.ellipse(fixed, np.full(2, reach), count=32)
    resized = geometry.kept_on(resized, picture.still.pixels)
    bench.decide_as_seen(bench.case.resize_follicle(picture, frame, follicle.outline, resized))
    bench.picked = (frame, tuple(resized.mean(axis=0).tolist()))
