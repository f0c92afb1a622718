"""An outline from clicks in one call."""

from typing import get_args

import numpy as np
from numpy.typing import ArrayLike

from ..contour.fit import EdgeMap, as_hints
from ..errors import EchoslideError
from ..imaging.scan import Scale, Scan, Side
from ..thyroid.case import ThyroidCase
from ..thyroid.template import Plane
from .inputs import PathOrArray, as_scan, require_choice, typed_scale
from .result import Result


def outline(
    image: PathOrArray,
    clicks: ArrayLike,
    mm_per_px: float | None = None,
    *,
    method: EdgeMap = "learned",
    pane: Side | None = None,
) -> Result[ThyroidCase]:
    """Fit an outline to clicks round a lobe, a nodule or an ovary, and measure it.

    `image` is a path, or an array of (height, width) for grey or (height, width, 3 or 4) for RGB or RGBA.
    `clicks` are three or more (x, y) in pixels, with the centre of the top-left pixel at 0, 0.
    `mm_per_px` goes before the file's own scale. With neither, sizes are in pixels.
    `method` is the edge map that the outline settles on, and `pane` reads one side of a split screen.
    """
    require_choice("method", method, get_args(EdgeMap))
    require_choice("pane", pane, (*get_args(Side), None))
    points, scale = _points(clicks), typed_scale(mm_per_px)
    return Result(outlined_case(as_scan(image), points, scale, method, pane))


def outlined_case(
    scan: Scan,
    points: np.ndarray,
    scale: Scale | None,
    method: EdgeMap,
    pane: Side | None,
    side: Side | None = None,
    plane: Plane | None = None,
) -> ThyroidCase:
    return ThyroidCase.of(scan.pane(pane).scaled(scale), as_hints(points), method, side, plane)


def _points(clicks: ArrayLike) -> np.ndarray:
    message = "Give the clicks as three or more pairs of numbers, such as [(90, 80), (170, 80), (130, 150)]."
    try:
        points = np.array(clicks, float)
    except (TypeError, ValueError):
        raise EchoslideError(message) from None
    if points.ndim != 2 or points.shape[1] != 2:
        raise EchoslideError(message)
    return points
