"""Follows the ovary through a clip, and finds the follicles in each frame."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ... import progress
from ...imaging import geometry
from ...imaging.geometry.crop import Crop
from .. import inputs
from ..follicles import Follicle, find_follicles
from ..outline import CLOSER, Look, find_ovary, look

_TRIED_AS_A_START = 9  # frames
_LEAST_SURE = 0.7  # less than of a still, since the ends of an ovary are faint
_STRAY = 0.3  # of the ovary's length: a region this far from the last is something else
_STEADIED = 0.5  # the share of the way that the view moves to each new centre


@dataclass(frozen=True, eq=False)
class Plane:
    """One frame. Beyond the ovary's ends it has no ovary."""

    frame: int
    ovary: Look | None
    follicles: tuple[Follicle, ...]


def planes(greys: Mapping[int, np.ndarray], tap: tuple[int, np.ndarray] | None) -> list[Plane]:
    """In the order of the clip, or none if no ovary is found. `tap` is a frame, and a point inside the ovary there."""
    frames = sorted(greys)
    tapped, point = tap or (None, None)
    start = _clearest(greys) if tapped is None else min(frames, key=lambda frame: abs(frame - tapped))
    if start is None or (first := find_ovary(greys[start], point)) is None:
        return []
    at, found = frames.index(start), []
    for way in (frames[at:], frames[:at][::-1]):
        for plane in _followed(greys, way, first.outline, tapped is not None):
            found.append(plane)
            progress.report(len(found) / len(frames))
    return sorted(found, key=lambda plane: plane.frame)


def _clearest(greys: Mapping[int, np.ndarray]) -> int | None:
    """Of a few frames, that with the largest outline that the network is sure of."""
    frames, worth = sorted(greys), {}
    for share in np.linspace(0.08, 0.92, _TRIED_AS_A_START):
        grey = greys[frame := frames[int(share * len(frames))]]
        if (seen := look(grey, inputs.picture_area(grey), mirror_too=False)) and seen.sure >= _LEAST_SURE:
            worth[frame] = seen.sure**8 * geometry.equivalent_diameter(seen.outline)
    return max(worth, key=worth.__getitem__, default=None)


def _followed(greys: Mapping[int, np.ndarray], way: Sequence[int], first: np.ndarray, tapped: bool) -> Iterator[Plane]:
    """The view keeps its size as the sections shrink, and waits where the ovary was last seen."""
    view, close = Crop.square_round(first, CLOSER, inputs.OVARY_PX), inputs.follicle_crop(first)
    length, last = np.ptp(first, axis=0).max(), first if tapped else None
    for frame in way:
        grey, seen = greys[frame], look(greys[frame], view, mirror_too=False)
        if not _continues(seen, view, length) and last is not None:  # what she tapped may not stand out by itself
            seen = look(grey, view, last.mean(axis=0), mirror_too=False)
        if seen is None or not _continues(seen, view, length):
            last = None
            yield Plane(frame, None, ())
            continue
        own = Crop.square_round(seen.outline, 0, inputs.OVARY_PX)
        view = replace(view, centre=view.centre + _STEADIED * (own.centre - view.centre))
        close = Crop(own.centre, np.maximum(close.extent, inputs.follicle_crop(seen.outline).extent), close.size)
        last = seen.outline if tapped and own.extent[0] > 0.6 * length else None
        outline = geometry.kept_on(seen.outline, grey)
        yield Plane(frame, replace(seen, outline=outline), find_follicles(grey, outline, close))


def _continues(seen: Look | None, view: Crop, length: float) -> bool:
    return bool(
        seen and seen.sure >= _LEAST_SURE and np.hypot(*(seen.outline.mean(axis=0) - view.centre)) < _STRAY * length
    )
