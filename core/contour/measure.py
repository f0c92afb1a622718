"""The size of an outlined region."""

from dataclasses import dataclass

import numpy as np

from ..imaging import geometry
from ..imaging.scan import Scale
from . import calipers


@dataclass(frozen=True)
class Size:
    """In mm where there is a scale, and otherwise in pixels."""

    unit: str
    area: float
    width: float  # across the beam
    depth: float  # along it
    thickness: float  # along the beam, half way across


def measure(outline: np.ndarray, scale: Scale | None) -> Size:
    points = scale.in_mm(outline) if scale else outline
    width, depth = np.ptp(points, axis=0)
    return Size("mm" if scale else "px", geometry.area(points), float(width), float(depth), _mid_thickness(points))


def _mid_thickness(outline: np.ndarray) -> float:
    start, end = outline, np.roll(outline, -1, axis=0)
    middle = (outline[:, 0].min() + outline[:, 0].max()) / 2
    cut = (start[:, 0] <= middle) != (end[:, 0] <= middle)
    (x0, y0), (x1, y1) = start[cut].T, end[cut].T
    heights = np.sort(y0 + (middle - x0) / (x1 - x0) * (y1 - y0))
    return float((heights[1::2] - heights[::2]).sum())


def diameters(outline: np.ndarray) -> tuple[float, float]:
    """The longest chord, and the extent at right angles to it, as calipers are placed."""
    return calipers.lengths(calipers.across(outline))
