"""An ovarian scan in one call."""

from typing import get_args

from ..imaging.scan import Scale, Scan, Side
from ..ovary.case import Case, Picture
from ..ovary.edits import ChooseGuideline
from ..ovary.morphology import Edition
from .inputs import PathOrArray, as_scan, require_choice, typed_scale
from .result import Result


def pcos(
    image: PathOrArray, mm_per_px: float | None = None, *, guideline: Edition = "2023", pane: Side | None = None
) -> Result[Case]:
    """Outline the ovary, find its follicles and apply the guideline. A clip gives its richest frame.

    `image` is a path, or an array of (height, width) for grey or (height, width, 3 or 4) for RGB or RGBA.
    `mm_per_px` goes before the file's own scale. With neither, follicles are found but their sizes are unknown.
    `guideline` says whose thresholds apply, and `pane` reads one side of a split screen.
    """
    require_choice("guideline", guideline, get_args(Edition))
    require_choice("pane", pane, (*get_args(Side), None))
    scale = typed_scale(mm_per_px)
    return Result(ovary_case(as_scan(image), scale, guideline, pane))


def ovary_case(scan: Scan, scale: Scale | None, guideline: Edition, pane: Side | None) -> Case:
    picture = Picture.read(scan.pane(pane).scaled(scale))
    return Case().with_picture(picture).decided(ChooseGuideline(guideline), opening=True)
