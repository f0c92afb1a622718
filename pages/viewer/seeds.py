"""Seeds as the viewer edits them."""

from collections.abc import Sequence

import numpy as np

from ...core.contour.fit import Seed, as_hints
from ...core.imaging.geometry.shapes import boxes_between
from ...core.imaging.scan import Box
from .component import Event, Handle

HINT = "Drag a seed, or Shift-click the edge, to pin the outline there. Right-click or hold a seed to delete it."


def edited(seeds: tuple[Seed, ...], event: Event, pin: bool = False) -> tuple[Seed, ...]:
    place = (event.x, event.y)
    if event.kind == "add":
        return (*seeds, Seed(pin=place) if pin or event.shift else Seed(hint=place))
    if not 0 <= event.index < len(seeds):
        return seeds
    moved = [Seed(seeds[event.index].hint, place)] if event.kind == "move" else []
    return (*seeds[: event.index], *moved, *seeds[event.index + 1 :])


def handles(seeds: tuple[Seed, ...]) -> list[Handle]:
    return [Handle(*seed.at, pinned=seed.pin is not None) for seed in seeds]


def boxes(corners: tuple[Seed, ...]) -> tuple[Box, ...]:
    return boxes_between(np.array([corner.at for corner in corners]))


def corners(boxes: Sequence[Box]) -> tuple[Seed, ...]:
    """The clicks that would give these boxes."""
    return tuple(as_hints((np.reshape(boxes, (-1, 4)) - (0, 0, 1, 1)).reshape(-1, 2)))
