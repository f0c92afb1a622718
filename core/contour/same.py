"""Telling that two outlines measure one thing in one picture."""

import cv2
import numpy as np

from ..imaging import geometry
from ..imaging.geometry.crop import Crop
from ..imaging.scan import Scan

_COMPARED_PX = 48
_SAME_PLACE_DICE, _SAME_ECHOES = 0.3, 0.95  # the latter is a correlation


def same_structure(first: Scan, outline: np.ndarray, second: Scan, other: np.ndarray, one_file: bool) -> bool:
    """Within one file their places decide. Otherwise the echoes do, since a copy may be cropped, resized or resaved."""
    if one_file:
        return geometry.hull_dice(outline, other) > _SAME_PLACE_DICE
    own = Crop.square_round(outline, 0, _COMPARED_PX)
    middle, view = Crop.square_round(other, 0, 1).centre, own.cut(first.grey)
    for zoom in (1, second.width / first.width):
        around = Crop(middle, 2 * zoom * own.extent, 2 * own.size).cut(second.grey)
        if cv2.matchTemplate(around, view, cv2.TM_CCOEFF_NORMED).max() > _SAME_ECHOES:
            return True
    return False
