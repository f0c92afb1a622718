"""A check of a field's stated scale against the size of its nuclei.

Nuclei differ between tissues by nearly a factor of two, so this can doubt a scale but cannot supply one.
`python -m benchmarks.scale_check` measures how often it is right.
"""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

# Fitted on the training fields: a sharply drawn nucleus, and what blur adds to its outline.
_NUCLEUS_UM, _BLUR_PX = 6.0, 1.0
_PLAUSIBLE_RATIO = (0.52, 1.8)  # apparent scale over stated

# Each shrink looks for one octave of diameters, so that chromatin is smoothed away alike at any scale.
_SHRINKS = (1, 2, 4, 8)
_SMALLEST_PX, _OCTAVE_FROM_PX, _OCTAVE_TO_PX = 2.5, 8.0, 16.0
_CROP_PX, _NARROWEST_CROP_PX = 256, 32
_THRESHOLDS = 5
_LEAST_OVALNESS = 0.95
_FAINTEST_EDGE = 0.01
_FEWEST_OVALS = 50

# The optical density of each grey level. The offset keeps noise in the blacks from counting as contrast.
_DENSITY = -np.log((np.arange(256, dtype=np.float32) + 8) / 263)


class _Oval(NamedTuple):
    diameter_px: float
    edge: float  # optical density per pixel, across its outline
    contrast: float  # optical density of its outline over the ground

    @property
    def weight(self) -> float:
        """Chromatin, fibres and clusters make ovals too, but their edges are weaker and less abrupt."""
        return self.edge**3 * (self.edge / self.contrast) ** 2


def apparent_um_per_px(pixels: np.ndarray) -> float | None:
    """The scale at which the nuclei of an H&E picture would be of ordinary size. None where there are too few.

    `pixels` is (rows, columns, 3) RGB uint8, at about 0.1 to 2 µm per pixel. Only a few crops are read.
    """
    red = pixels[..., 0]  # Haematoxylin absorbs red, and eosin hardly does.
    diameters_px, weights = [], []
    for shrink in _SHRINKS:
        crops = _crops(red, shrink)
        searched_px2 = sum(crop.size for crop in crops) * shrink**2
        for crop in crops:
            for oval in _ovals(crop, _SMALLEST_PX if shrink == 1 else _OCTAVE_FROM_PX):
                diameter_px = oval.diameter_px * shrink
                diameters_px.append(diameter_px)
                weights.append(oval.weight * diameter_px**0.5 / searched_px2)  # Specks outnumber nuclei.
    if len(diameters_px) < _FEWEST_OVALS:
        return None
    typical_px = np.exp(np.average(np.log(diameters_px), weights=weights))
    return float(_NUCLEUS_UM / (typical_px - _BLUR_PX))


def scale_is_doubtful(apparent: float | None, stated_um_per_px: float) -> bool:
    """Whether the nuclei would be implausibly large or small at the stated scale. Never, where none were measured."""
    if apparent is None:
        return False
    lowest, highest = _PLAUSIBLE_RATIO
    return not lowest * stated_um_per_px <= apparent <= highest * stated_um_per_px


def _crops(channel: np.ndarray, shrink: int) -> list[np.ndarray]:
    """Up to four parts of the picture, shrunk, as optical densities."""
    stride = max(shrink // 2, 1)  # Averaging every pixel of a large picture would take most of the time.
    crops = []
    for rows in _spans(channel.shape[0], _CROP_PX * shrink):
        for columns in _spans(channel.shape[1], _CROP_PX * shrink):
            crop = channel[rows, columns]
            size = (crop.shape[1] // shrink, crop.shape[0] // shrink)
            if min(size) >= _NARROWEST_CROP_PX:
                small = cv2.resize(crop[::stride, ::stride], size, interpolation=cv2.INTER_AREA)
                crops.append(cv2.LUT(small, _DENSITY))
    return crops


def _spans(length: int, span: int) -> list[slice]:
    """The middle of each half of a side, or all of a short one."""
    if length <= 2 * span:
        return [slice(0, length)]
    return [slice(middle - span // 2, middle + span // 2) for middle in (length // 4, 3 * length // 4)]


def _ovals(density: np.ndarray, smallest_px: float) -> Iterator[_Oval]:
    """Dark oval regions at each of several thresholds, so that a nucleus may be found more than once."""
    smooth = cv2.GaussianBlur(density, (0, 0), 0.8)
    slope = cv2.magnitude(cv2.Sobel(smooth, -1, 1, 0), cv2.Sobel(smooth, -1, 0, 1)) / 8
    ground, darkest = np.percentile(smooth[::3, ::3], (40, 99.5)).tolist()
    if darkest - ground < _FAINTEST_EDGE:
        return
    for threshold in np.linspace(ground, darkest, _THRESHOLDS + 2)[1:-1].tolist():
        outlines, _ = cv2.findContours((smooth > threshold).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
        for outline in outlines:
            enclosed = -cv2.contourArea(outline, oriented=True)
            if enclosed <= 0:  # a hole or a line
                continue
            area = enclosed + len(outline) / 2 + 1  # The outline runs through the centres of its pixels.
            diameter_px = 2 * (area / np.pi) ** 0.5
            if smallest_px <= diameter_px < _OCTAVE_TO_PX and _ovalness(outline) > _LEAST_OVALNESS:
                edge = float(slope[outline[:, 0, 1], outline[:, 0, 0]].sum()) / len(outline)
                if edge > _FAINTEST_EDGE:
                    yield _Oval(diameter_px, edge, threshold - ground)


def _ovalness(outline: np.ndarray) -> float:
    """1 for an ellipse, which has the most area for its second moments, and less for any other shape."""
    moments = cv2.moments(outline)
    spread = (moments["mu20"] * moments["mu02"] - moments["mu11"] ** 2) ** 0.5
    return moments["m00"] ** 2 / (4 * np.pi * spread)
