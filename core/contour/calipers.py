"""Two diameters at right angles, as a pair of calipers: an array of (2, 2, 2), by caliper, end and [x, y]."""

import numpy as np

from ..imaging import geometry
from ..imaging.scan import Scale


def across(outline: np.ndarray, scale: Scale | None = None) -> np.ndarray:
    """The longest chord, and the extent at right angles to it. A scale sets the angles where pixels are not square."""
    per_px = np.array(scale.mm_per_px if scale else (1, 1))
    points = outline * per_px
    apart = geometry.distances(points, points)
    first, second = points[list(np.unravel_index(apart.argmax(), apart.shape))]
    x, y = (second - first) / apart.max()
    middle, normal = (first + second) / 2, np.array([-y, x])
    aside = (points - middle) @ normal
    return np.array([[first, second], [middle + aside.min() * normal, middle + aside.max() * normal]]) / per_px


def length(ends: np.ndarray, scale: Scale | None = None) -> float:
    """Of one caliper: in mm with a scale, and otherwise in pixels."""
    first, second = scale.in_mm(ends) if scale else ends
    return float(np.linalg.norm(second - first))


def lengths(calipers: np.ndarray, scale: Scale | None = None) -> tuple[float, float]:
    return length(calipers[0], scale), length(calipers[1], scale)


def stretched(outline: np.ndarray, fixed: np.ndarray, end: np.ndarray, moved_to: np.ndarray) -> np.ndarray:
    """The outline once one end of a caliper is dragged. It turns about the other end, and keeps its breadth."""
    before, after = end - fixed, moved_to - fixed
    (x, y), (new_x, new_y) = before / np.hypot(*before), after / np.hypot(*after)
    along, aside = (outline - fixed) @ (x, y) / np.hypot(*before), (outline - fixed) @ (-y, x)
    return fixed + np.outer(along, after) + np.outer(aside, (-new_y, new_x))
