"""Where calipers first lie on an outline. Each is (2, 2): its two ends, as [x, y] in pixels."""

import cv2
import numpy as np

from ..contour import calipers
from ..imaging import geometry
from ..imaging.geometry.crop import Crop
from ..imaging.scan import Scale
from .edits import Diameter
from .template import Plane

Calipers = dict[Diameter, np.ndarray]

_GRID_PX = 384
_THIN = 0.5  # of the lobe's depth
_TAIL = 0.3  # of that depth: a thin end that is longer than this is the isthmus, and a shorter one only a corner
_ASLANT = np.tan(np.radians(30))


def of_lobe(outline: np.ndarray, plane: Plane | None, scale: Scale | None) -> Calipers:
    """A transverse lobe is measured level and plumb, without the isthmus. Of unknown plane, the whole outline is."""
    if plane == "longitudinal":
        return {"length": calipers.across(outline, scale)[0]}
    return _chords(outline, without_isthmus=True) if plane else spanning(outline)


def of_nodule(outline: np.ndarray, plane: Plane | None, scale: Scale | None) -> Calipers:
    """Its longest chord and, across the neck, the extent at right angles to that.

    If that chord is far from level and from plumb, neither would be a depth, so the nodule is measured as a lobe is.
    """
    longest, crossing = calipers.across(outline, scale)
    if plane == "longitudinal":
        return {"length": longest}
    run, rise = np.abs(np.diff(scale.in_mm(longest) if scale else longest, axis=0)[0])
    if min(run, rise) > _ASLANT * max(run, rise):
        return _chords(outline, without_isthmus=False)
    return {"width": longest, "depth": crossing} if run > rise else {"width": crossing, "depth": longest}


def spanning(outline: np.ndarray) -> Calipers:
    """From side to side and from top to bottom, each laid half way between the two points that it spans."""
    (left, top), (right, bottom) = outline[outline.argmin(axis=0)], outline[outline.argmax(axis=0)]
    y, x = (left[1] + right[1]) / 2, (top[0] + bottom[0]) / 2
    return {"width": np.array([[left[0], y], [right[0], y]]), "depth": np.array([[x, top[1]], [x, bottom[1]]])}


def _chords(outline: np.ndarray, without_isthmus: bool) -> Calipers:
    """The longest plumb chord, and the longest level one that crosses it."""
    crop = Crop.square_round(outline, 0.05, _GRID_PX)
    inside = geometry.fill(crop.to_crop(outline), (_GRID_PX, _GRID_PX))
    columns, tops, bottoms = _runs(inside.T)
    # Through its body, and not through a sliver of the other lobe that is taller.
    _, radius, _, (middle, _) = cv2.minMaxLoc(cv2.distanceTransform(inside.astype(np.uint8), cv2.DIST_L2, 5))
    deepest = np.where(np.abs(columns - middle) <= radius, bottoms - tops, 0).argmax()
    column, top, bottom = columns[deepest], tops[deepest], bottoms[deepest]
    if without_isthmus:
        inside &= _of_the_lobe(inside.sum(axis=0), column, bottom - top)
    rows, lefts, rights = _runs(inside)
    widest = np.where((lefts <= column) & (column < rights), rights - lefts, 0).argmax()
    row, left, right = rows[widest], lefts[widest], rights[widest]
    return {
        "width": crop.to_image(np.array([[left - 0.5, row], [right - 0.5, row]])),
        "depth": crop.to_image(np.array([[column, top - 0.5], [column, bottom - 0.5]])),
    }


def _runs(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The row, the start and the stop of each unbroken stretch of a mask's rows."""
    steps = np.diff(mask.astype(np.int8), axis=1, prepend=0, append=0)
    rows, starts = np.nonzero(steps > 0)
    return rows, starts, np.nonzero(steps < 0)[1]


def _of_the_lobe(thickness: np.ndarray, deepest: int, depth: int) -> np.ndarray:
    """A mask of the columns. The isthmus begins where the gland thins, on the side that goes on longer."""
    columns, held = np.arange(len(thickness)), np.flatnonzero(thickness)
    thin = columns[thickness < _THIN * depth]
    left, right = thin[thin < deepest].max(), thin[thin > deepest].min()
    left_tail, right_tail = left - held[0], held[-1] - right
    if max(left_tail, right_tail) < _TAIL * depth:
        return np.ones(len(columns), bool)
    return np.asarray(columns > left if left_tail > right_tail else columns < right)
