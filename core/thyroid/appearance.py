"""How a lobe looks to a frozen DINOv2 (Oquab et al. 2023), whose file the tissue opinion uses too."""

import cv2
import numpy as np

from ..imaging.geometry.crop import Crop
from ..models.network import network
from .lobe import BAND_PX, Lobe

_TILE_PX, _PATCHES = 224, 16
_EARLY_FEATURES = 768  # of blocks 6 and 8. Later ones tell what a thing is, and less of whose it is
_LEAST_EXTENT_PX = 150  # a smaller lobe is not blown up to fill the tile, so that its speckle stays speckle
COUNT = 2 * _EARLY_FEATURES


def appearance(lobe: Lobe) -> np.ndarray:
    """Each feature's mean over the gland, and then over the band round it."""
    size = np.array(lobe.grey.shape[::-1])
    crop = Crop((size - 1) / 2, np.maximum(size, _LEAST_EXTENT_PX).astype(float), _TILE_PX)
    tokens = network("tissue")(np.dstack([crop.cut(lobe.grey)] * 3)[None])[0, :, :_EARLY_FEATURES]
    means = []
    for part in (lobe.depth > 0, (lobe.depth <= 0) & (lobe.depth > -BAND_PX)):
        share = cv2.resize(crop.cut(part.astype(np.float32)), (_PATCHES, _PATCHES), interpolation=cv2.INTER_AREA)
        means.append(share.ravel() @ tokens / (share.sum() + 1e-6))
    return np.concatenate(means)
