"""An ovarian scan in one call."""

from typing import get_args

import numpy as np

from ..errors import EchoslideError
from ..imaging.geometry import Point
from ..imaging.scan import Scale, Scan, Side
from ..ovary.case import Case, Picture
from ..ovary.edits import ChooseGuideline
from ..ovary.morphology import Edition
from .inputs import PathOrArray, as_scan, require_choice, typed_scale
from .result import Result


def pcos(
    image: PathOrArray,
    mm_per_px: float | None = None,
    *,
    guideline: Edition = "2023",
    pane: Side | None = None,
    tap: Point | None = None,
) -> Result[Case]:
    """Outline the ovary, find its follicles and apply the guideline. Through a clip, each follicle is followed.

    `image` is a path, or an array of (height, width) for grey or (height, width, 3 or 4) for RGB or RGBA.
    `mm_per_px` goes before the file's own scale. With neither, follicles are found but their sizes are unknown.
    `guideline` says whose thresholds apply, `pane` reads one side of a split screen, and `tap` is an (x, y) inside
    the ovary.
    """
    require_choice("guideline", guideline, get_args(Edition))
    require_choice("pane", pane, (*get_args(Side), None))
    scale = typed_scale(mm_per_px)
    return Result(ovary_case(as_scan(image), scale, guideline, pane, None if tap is None else as_tap(tap)))


def as_tap(numbers: object) -> np.ndarray:
    try:
        return np.array(numbers, float).reshape(2)
    except (TypeError, ValueError):
        raise EchoslideError("A tap is two numbers, x and y, in pixels.") from None


def ovary_case(scan: Scan, scale: Scale | None, guideline: Edition, pane: Side | None, tap: np.ndarray | None) -> Case:
    case = Case().with_picture(Picture.read(scan.pane(pane).scaled(scale)))
    tapped = [] if tap is None else case.tap(case.pictures[1], tap)
    return case.decided(ChooseGuideline(guideline), *tapped, opening=True)
