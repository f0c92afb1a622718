"""The region that the contour network sees round some clicks."""

import cv2
import numpy as np

from ..imaging import geometry
from ..imaging.geometry.crop import Crop
from ..models.network import network
from . import hints

ONE_LOOK_FROM = 5  # clicks, which by then say well enough how far the region reaches
_SECOND_WEIGHT = 0.6


def look(grey: np.ndarray, start: np.ndarray, clicks: np.ndarray, pins: np.ndarray) -> tuple[Crop, np.ndarray]:
    """A crop, and logits on its grid. With few clicks, a wide first look says where to take a closer second."""

    def seen_in(crop: Crop) -> np.ndarray:
        logits = network("contour").both_ways(hints.network_input(grey, crop, start, clicks, pins))
        return np.asarray(cv2.resize(logits, (crop.size, crop.size)))

    wide = hints.first_crop(start, len(clicks))
    first = seen_in(wide)
    if len(clicks) >= ONE_LOOK_FROM or not (found := geometry.outlines_of(first > 0)):
        return wide, first
    close = hints.crop_round(np.concatenate([wide.to_image(found[0]), clicks]))
    on_wide = np.column_stack([np.diag(close.step / wide.step), wide.to_crop(close.to_image(np.zeros(2)))])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    first = cv2.warpAffine(first, on_wide, first.shape, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return close, _SECOND_WEIGHT * seen_in(close) + (1 - _SECOND_WEIGHT) * first
