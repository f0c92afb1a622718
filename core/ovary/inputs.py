"""What the three ovary networks see. Training and serving both prepare their pictures here."""

import cv2
import numpy as np

from ..imaging.geometry.crop import Crop, standardise

OVARY_PX = 224
FOLLICLE_PX = 160
PCONET_PX = 224
_TAP_PX = 14


def picture_area(grey: np.ndarray) -> Crop:
    """The square round the echoes, leaving out a screen's black margins and captions."""
    zoom = 96 / max(grey.shape)
    size = np.maximum(np.round(zoom * np.array(grey.shape[::-1])), 1).astype(int)
    small = cv2.resize(grey, size.tolist(), interpolation=cv2.INTER_AREA)
    lit = cv2.morphologyEx((small > int(small.min()) + 8).astype(np.uint8), cv2.MORPH_OPEN, np.ones((5, 5), np.uint8))
    if lit.mean() < 0.05:
        return Crop.whole(grey.shape, OVARY_PX)
    x, y, width, height = cv2.boundingRect(lit)
    return Crop.square_round(np.array([[x, y], [x + width, y + height]]) / zoom, 0.02, OVARY_PX)


def follicle_crop(ovary: np.ndarray) -> Crop:
    return Crop.square_round(ovary, 0.16, FOLLICLE_PX)


def one_channel(view: np.ndarray) -> np.ndarray:
    return standardise(view)[..., None]


def with_tap(view: np.ndarray, tap: np.ndarray | None) -> np.ndarray:
    """The echoes, and a bump at the [x, y] that is known to lie in the ovary. With no tap, that channel is empty."""
    bump = np.zeros(view.shape, np.float32)
    if tap is not None:
        across, down = (np.exp(-(((np.arange(OVARY_PX) - at) / _TAP_PX) ** 2)) for at in tap)
        bump += 3 * np.outer(down, across)
    return np.dstack([standardise(view), bump])


def pconet_input(grey: np.ndarray) -> np.ndarray:
    """The whole picture at 224 x 224 x 3, from 0 to 1. Grey, since colour only tells sources apart."""
    view = cv2.resize(grey, (PCONET_PX, PCONET_PX), interpolation=cv2.INTER_AREA)
    return np.repeat(view[..., None], 3, axis=2).astype(np.float32) / 255
