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

_GRID_PX = 256
_THIN = 0.4  # of the lobe's greatest thickness
_TAIL = 0.15  # of its width: a thin end that is longer than this is the isthmus, and a shorter one only a corner


def of_lobe(outline: np.ndarray, plane: Plane | None, scale: Scale | None) -> Calipers:
    """A transverse lobe is measured level and plumb, without the isthmus. Of unknown plane, the whole outline is."""
    if plane == "longitudinal":
        return {"length": calipers.across(outline, scale)[0]}
    return spanning(_without_isthmus(outline) if plane else outline)


def of_nodule(outline: np.ndarray, plane: Plane | None, scale: Scale | None) -> Calipers:
    """Its longest chord and, across the neck, the extent at right angles to that."""
    longest, crossing = calipers.across(outline, scale)
    if plane == "longitudinal":
        return {"length": longest}
    run, rise = np.abs(np.diff(scale.in_mm(longest) if scale else longest, axis=0)[0])
    return {"width": longest, "depth": crossing} if run >= rise else {"width": crossing, "depth": longest}


def spanning(outline: np.ndarray) -> Calipers:
    """From side to side and from top to bottom, each laid half way between the two points that it spans."""
    (left, top), (right, bottom) = outline[outline.argmin(axis=0)], outline[outline.argmax(axis=0)]
    y, x = (left[1] + right[1]) / 2, (top[0] + bottom[0]) / 2
    return {"width": np.array([[left[0], y], [right[0], y]]), "depth": np.array([[x, top[1]], [x, bottom[1]]])}


def _without_isthmus(outline: np.ndarray) -> np.ndarray:
    """The outline's points, less a long thin tail on either side."""
    crop = Crop.square_round(outline, 0.05, _GRID_PX)
    inside = geometry.fill(crop.to_crop(outline), (_GRID_PX, _GRID_PX)).astype(np.uint8)
    thickness = cv2.distanceTransform(inside, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    radius = _THIN * thickness.max()
    thick = np.flatnonzero((thickness > radius).any(axis=0))
    start, end = crop.to_image(np.array([[thick[0] - radius, 0], [thick[-1] + radius, 0]]))[:, 0]
    dense = geometry.resample(outline, 4 * len(outline))
    left, right = dense[:, 0].min(), dense[:, 0].max()
    # The isthmus is on one side, so the longer tail is it.
    if max(start - left, right - end) < _TAIL * (right - left):
        return outline
    return dense[dense[:, 0] >= start] if start - left > right - end else dense[dense[:, 0] <= end]
