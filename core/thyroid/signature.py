"""The numbers that the learned matcher compares: a lobe's size, brightness, texture, structure and appearance."""

import cv2
import numpy as np

from ..contour.measure import measure
from . import appearance, structure
from .lobe import BAND_PX, Lobe

SIZE = slice(0, 4)  # the part that comes from the outline alone
STRUCTURE = slice(67, 67 + structure.COUNT)
MEASURED = slice(0, STRUCTURE.stop)
APPEARANCE = slice(MEASURED.stop, MEASURED.stop + appearance.COUNT)
_LAGS = ((0, 1), (0, 2), (0, 3), (0, 5), (1, 0), (2, 0), (3, 0), (4, 0), (1, 1), (1, 2), (2, 2))
_DERIVATIVES = ((1, 0), (0, 1), (2, 0), (0, 2), (1, 1))
_GREY_LEVELS = np.array([20, 45, 70, 100, 135])  # at which the size of the speckle is measured
_LEVEL_WIDTH = 14


def signature(lobe: Lobe) -> np.ndarray:
    """In half precision, which is how it is stored."""
    grey = lobe.grey.astype(np.float32)
    gland = (lobe.depth > min(2, lobe.depth.max() / 2)) & ~lobe.marked
    lit = cv2.erode(((lobe.grey > 0) | (lobe.depth > 0)).astype(np.uint8), np.ones((5, 5), np.uint8)) > 0
    band = (lobe.depth < -2) & (lobe.depth > 2 - BAND_PX) & lit & ~lobe.marked
    if band.sum() < 10:
        band = gland
    size = measure(lobe.outline, None)
    return np.concatenate(
        [
            np.log([size.area, size.width, size.depth, size.thickness + 1]),
            _brightness(_blur(grey, 1.5), gland, band, lobe.depth),
            _texture(grey, gland, band),
            _grain(grey, gland | band),
            structure.structure(lobe),
            appearance.appearance(lobe),
        ]
    ).astype(np.float16)


def _blur(values: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(values, (0, 0), sigma)


def _brightness(smooth: np.ndarray, gland: np.ndarray, band: np.ndarray, depth: np.ndarray) -> np.ndarray:
    """Quantiles, and means of zones that a mirrored or turned probe leaves in place."""
    rows = np.indices(smooth.shape)[0]
    down = (rows - rows[gland].mean()) / (np.ptp(rows[gland]) + 1)
    zones = (
        *(band & side for side in (down < -0.3, down > 0.3, np.abs(down) < 0.3)),
        *(gland & part for part in (down < -0.17, down > 0.17, depth < 0.3 * depth.max(), depth > 0.55 * depth.max())),
    )
    means = [smooth[zone if zone.sum() > 5 else gland].mean() for zone in zones]
    return np.sqrt([*np.percentile(smooth[gland], (5, 25, 50, 75, 95)), *means])


def _texture(grey: np.ndarray, gland: np.ndarray, band: np.ndarray) -> np.ndarray:
    """Mean size of five derivatives at four scales."""
    strengths = []
    for sigma in (0.5, 1, 2, 4):
        smooth = _blur(grey, sigma)
        for order in _DERIVATIVES:
            response = np.abs(cv2.Sobel(smooth, cv2.CV_32F, *order))
            strengths.append(response[gland].mean())
            if sigma < 3:  # the band is too narrow for the coarsest scale
                strengths.append(response[band].mean())
    return np.log(np.array(strengths) + 0.01)


def _grain(grey: np.ndarray, region: np.ndarray) -> np.ndarray:
    """The speckle's autocorrelation, left and right alike, and its size at each grey level."""
    detail = grey - _blur(grey, 3)
    detail /= np.sqrt(_blur(detail**2, 4) + 2)
    own = detail[region]
    alike = [
        np.mean([own @ np.roll(detail, (down, side * across), (0, 1))[region] for side in (1, -1)]) / (own @ own + 1e-6)
        for down, across in _LAGS
    ]
    level, noise = _blur(grey, 1.5)[region], np.abs(grey - _blur(grey, 1.2))[region]
    weights = np.exp(-(((level - _GREY_LEVELS[:, None]) / _LEVEL_WIDTH) ** 2))
    return np.concatenate([alike, np.log((weights @ noise + 20 * noise.mean()) / (weights.sum(axis=1) + 20) + 0.01)])
