"""The size of a picture's pixels, in all of it or in one region of a scanner's screen."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import EchoslideError

Box = tuple[int, int, int, int]  # left, top, right, bottom, as the bounds of a slice

_POSSIBLE_MM = (1e-6, 100)
_SAME = 0.01
_MICROSCOPIC_MM = 0.005
_STRAY_SHARE = 0.15  # of an outline, which may cross a little into the next pane


@dataclass(frozen=True)
class Scale:
    mm_per_px: tuple[float, float]  # x, y
    source: str

    def __post_init__(self) -> None:
        if not all(math.isfinite(side) and side > 0 for side in self.mm_per_px):
            raise EchoslideError("A scale must be a number above zero.")
        if not self.is_possible(self.mm_per_px):
            raise EchoslideError(f"No scanner or microscope gives {self.pixel_text} per pixel. Check the scale's unit.")

    @property
    def pixel_text(self) -> str:
        """A pixel's width, in the unit that suits it."""
        mm = self.mm_per_px[0]
        return f"{1000 * mm:.4g} µm" if mm < _MICROSCOPIC_MM else f"{mm:.4g} mm"

    @staticmethod
    def is_possible(mm_per_px: tuple[float, float]) -> bool:
        return all(_POSSIBLE_MM[0] <= side <= _POSSIBLE_MM[1] for side in mm_per_px)

    @classmethod
    def square(cls, mm_per_px: float, source: str) -> "Scale":
        return cls((mm_per_px, mm_per_px), source)

    def in_mm(self, points: np.ndarray) -> np.ndarray:
        return points * self.mm_per_px

    def agrees_with(self, other: "Scale | None") -> bool:
        return other is not None and bool(np.allclose(self.mm_per_px, other.mm_per_px, rtol=_SAME, atol=0))


@dataclass(frozen=True)
class Region:
    """A rectangle in which the scanner says that it drew echoes: a pane, an inset or a colour box."""

    box: Box
    scale: Scale | None

    @property
    def area(self) -> int:
        left, top, right, bottom = self.box
        return (right - left) * (bottom - top)

    def contains(self, other: "Region") -> bool:
        return bool(self.holds(np.reshape(other.box, (2, 2)) - ((0,), (1,))).all())

    def holds(self, points: np.ndarray) -> np.ndarray:
        return np.asarray(
            ((points >= np.subtract(self.box[:2], 0.5)) & (points < np.subtract(self.box[2:], 0.5))).all(axis=1)
        )


def common_scale(regions: Sequence[Region]) -> Scale | None:
    """The one scale of them all, if they have one."""
    first = regions[0].scale if regions else None
    return first if first and all(first.agrees_with(region.scale) for region in regions) else None


def scale_under(regions: Sequence[Region], points: np.ndarray) -> Scale | None:
    """Of the region that the points lie in. An inset is drawn over its pane, so the smaller of two counts.

    None if they lie in no region, or in regions of different scales.
    """
    ordered = sorted(regions, key=lambda region: region.area)
    held = np.array([region.holds(points) for region in ordered]).reshape(len(ordered), len(points))
    if not held.any():
        return None
    owners = held.argmax(axis=0)[held.any(axis=0)]
    scale = ordered[np.bincount(owners).argmax()].scale
    agreeing = sum(bool(scale and scale.agrees_with(ordered[owner].scale)) for owner in owners)
    return scale if agreeing >= (1 - _STRAY_SHARE) * len(owners) and 2 * agreeing >= len(points) else None


def divide(regions: Sequence[Region], width: int) -> int | None:
    """The first column of the right pane: the start of a region that no other crosses, nearest to the middle."""
    starts = {region.box[0] for region in regions if any(other.box[2] <= region.box[0] + 1 for other in regions)}
    clear = [start for start in starts if not any(each.box[0] < start < each.box[2] - 1 for each in regions)]
    return min(clear, key=lambda start: (abs(start - width / 2), start), default=None)
