"""What another scanner would show alike: a lobe's rim, its coarse pattern and its shape, whatever the gain."""

import cv2
import numpy as np

from ..imaging import geometry
from .lobe import BAND_PX, Lobe

_RIM_DEPTHS_PX = (-14, -8, -4, -1, 2, 5, 9)
_SCALES_PX = (1, 2, 4, 8, 16)
_MAP_CELLS = 6
COUNT = len(_RIM_DEPTHS_PX) - 1 + 3 * (len(_SCALES_PX) - 1) + _MAP_CELLS**2 // 2 + 4


def structure(lobe: Lobe) -> np.ndarray:
    gland, radius = lobe.depth > 0, float(lobe.depth.max())
    lit = ((lobe.grey > 0) | gland) & (lobe.depth > 2 - BAND_PX)
    weight, level = lit.astype(np.float32), np.log(lobe.grey.astype(np.float32) + 15)

    def smoothed(sigma: float) -> np.ndarray:
        """Over the lit part alone, so that the black beyond it draws no edge."""
        total, share = (cv2.GaussianBlur(values, (0, 0), sigma) for values in (level * weight, weight))
        return np.asarray(total / (share + 1e-3))

    by_scale = {sigma: smoothed(sigma) for sigma in _SCALES_PX}
    mean = by_scale[2][gland].mean()
    bands = np.digitize(lobe.depth, _RIM_DEPTHS_PX, right=True)
    zones = [lit & (bands == band) for band in range(1, len(_RIM_DEPTHS_PX))]
    rim = [by_scale[2][zone].mean() - mean if zone.any() else 0 for zone in zones]
    within = lobe.depth > min(3, radius / 2)
    mottle = [_spread((by_scale[sigma] - by_scale[2 * sigma])[within]) for sigma in _SCALES_PX[:-1]]
    coarse = (smoothed(max(radius / 8, 2)) - mean) * weight
    cells = cv2.resize(coarse, (_MAP_CELLS, _MAP_CELLS), interpolation=cv2.INTER_AREA)
    either_way = (cells + cells[:, ::-1])[:, : _MAP_CELLS // 2] / 2  # the probe may be held the other way round
    return np.concatenate([rim, *mottle, either_way.ravel(), _shape(lobe.outline)])


def _spread(detail: np.ndarray) -> np.ndarray:
    """Its size, and how far its darkest and brightest spots stand out, as cysts and calcifications do."""
    size = detail.std() + 1e-4
    return np.array([np.log(size), *np.percentile(detail, (1, 99)) / size])


def _shape(outline: np.ndarray) -> list[float]:
    moments = cv2.moments(outline.astype(np.float32))
    solidity = moments["m00"] / geometry.area(geometry.hull(outline))
    return [solidity, abs(moments["nu11"]), 10 * moments["nu21"], 10 * moments["nu03"]]
