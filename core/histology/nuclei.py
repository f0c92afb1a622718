"""A check of a field's stated scale against the size of its nuclei.

Nuclei differ between tissues by nearly a factor of two, so this can doubt a scale but cannot supply one.
`python -m benchmarks.scale_check` measures how often it is right.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

# Fitted on the training fields: a sharply drawn nucleus, and what blur adds to its outline.
_NUCLEUS_UM, _BLUR_PX = 6.0, 1.0
_PLAUSIBLE_RATIO = (0.52, 1.8)  # apparent scale over stated
_PLAUSIBLE_TOGETHER = (0.64, 1.7)  # the same, as the median of several fields
_FEWEST_TOGETHER = 3
_PLAINLY_RIGHT = (0.65, 1.6)  # the same, from a glance

# Each shrink looks for one octave of diameters, so that chromatin is smoothed away alike at any scale.
_SHRINKS = (1, 2, 4, 8)
_OCTAVE_FROM_PX, _OCTAVE_TO_PX = 8.0, 16.0
_NARROWEST_CROP_PX = 32
_LEAST_OVALNESS = 0.95
_FAINTEST_EDGE = 0.01

# The optical density of each grey level. The offset keeps noise in the blacks from counting as contrast.
_DENSITY = -np.log((np.arange(256, dtype=np.float32) + 8) / 263)


class _Effort(NamedTuple):
    crop_px: int
    thresholds: int
    fewest_ovals: int
    smallest_px: float  # of an oval in the picture as it is


# A glance takes a quarter of the time. It passes over specks, a few of which would sway so small a sample.
_GLANCE, _CLOSE_LOOK = _Effort(128, 2, 10, 6.5), _Effort(256, 5, 50, 2.5)


def apparent_um_per_px(pixels: np.ndarray, stated_um_per_px: float) -> float | None:
    """The scale at which the nuclei of an H&E picture would be of ordinary size. None where there are too few.

    `pixels` is (rows, columns, 3) RGB uint8, at about 0.1 to 2 µm per pixel. Only a few crops are read, and fewer
    still where they plainly agree with the stated scale.
    """
    red = pixels[..., 0]  # Haematoxylin absorbs red, and eosin hardly does.
    rough, (lowest, highest) = _estimate(red, _GLANCE), _PLAINLY_RIGHT
    return rough if rough and lowest < rough / stated_um_per_px < highest else _estimate(red, _CLOSE_LOOK)


def _estimate(red: np.ndarray, effort: _Effort) -> float | None:
    found = [np.empty((2, 0))]
    for shrink in _SHRINKS:
        crops = _crops(red, shrink, effort.crop_px)
        searched_px2 = sum(crop.size for crop in crops) * shrink**2
        for crop in crops:
            sizes, weights = _ovals(crop, effort.smallest_px if shrink == 1 else _OCTAVE_FROM_PX, effort.thresholds)
            # Specks outnumber nuclei.
            found.append(np.stack([sizes * shrink, weights * (sizes * shrink) ** 0.5 / searched_px2]))
    diameters_px, weights = np.hstack(found)
    if len(diameters_px) < effort.fewest_ovals:
        return None
    typical_px = np.exp(np.average(np.log(diameters_px), weights=weights))
    return float(_NUCLEUS_UM / (typical_px - _BLUR_PX))


def scale_is_doubtful(apparent: float | None, stated_um_per_px: float) -> bool:
    """Whether the nuclei would be implausibly large or small at the stated scale. Never, where none were measured."""
    if apparent is None:
        return False
    lowest, highest = _PLAUSIBLE_RATIO
    return not lowest * stated_um_per_px <= apparent <= highest * stated_um_per_px


def doubted_together(apparent: Sequence[float], stated_um_per_px: float) -> float | None:
    """Their median, if it does not fit. It is surer than one field's, and so catches 40x that is stated as 20x."""
    if len(apparent) < _FEWEST_TOGETHER:
        return None
    median, (lowest, highest) = float(np.median(apparent)), _PLAUSIBLE_TOGETHER
    return None if lowest <= median / stated_um_per_px <= highest else median


def _crops(channel: np.ndarray, shrink: int, crop_px: int) -> list[np.ndarray]:
    """Up to four parts of the picture, shrunk, as optical densities."""
    stride = max(shrink // 2, 1)  # Averaging every pixel of a large picture would take most of the time.
    crops = []
    for rows in _spans(channel.shape[0], crop_px * shrink):
        for columns in _spans(channel.shape[1], crop_px * shrink):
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


def _ovals(density: np.ndarray, smallest_px: float, thresholds: int) -> tuple[np.ndarray, np.ndarray]:
    """The diameters and weights of dark oval regions. Each threshold may find the same nucleus again."""
    smooth = cv2.GaussianBlur(density, (0, 0), 0.8)
    levels = np.sort(smooth[::3, ::3], axis=None)  # several times as fast as np.percentile on so few
    ground, darkest = (float(levels[int(share * len(levels))]) for share in (0.4, 0.995))
    outlines: list[np.ndarray] = []
    contrasts: list[float] = []
    for threshold in np.linspace(ground, darkest, thresholds + 2)[1:-1].tolist():
        traced, _ = cv2.findContours((smooth > threshold).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
        outlines += [outline for outline in traced if 2 * smallest_px - 2 < len(outline) < 4 * _OCTAVE_TO_PX]
        contrasts += [threshold - ground] * (len(outlines) - len(contrasts))
    if not outlines or darkest - ground < _FAINTEST_EDGE:
        return np.empty(0), np.empty(0)
    points, lengths = np.concatenate(outlines)[:, 0], np.array([len(outline) for outline in outlines])
    enclosed, ovalness = _shapes(points, lengths)
    areas = np.abs(enclosed) + lengths / 2 + 1  # An outline runs through the centres of its pixels.
    diameters_px = 2 * np.sqrt(areas / np.pi)
    slope = cv2.magnitude(cv2.Sobel(smooth, -1, 1, 0), cv2.Sobel(smooth, -1, 0, 1)) / 8
    edges = np.add.reduceat(slope[points[:, 1], points[:, 0]], lengths.cumsum() - lengths) / lengths
    in_octave = (smallest_px <= diameters_px) & (diameters_px < _OCTAVE_TO_PX)
    kept = (enclosed > 0) & in_octave & (ovalness > _LEAST_OVALNESS) & (edges > _FAINTEST_EDGE)
    # Chromatin, fibres and clusters make ovals too, but their edges are weaker and less abrupt.
    return diameters_px[kept], (edges**3 * (edges / contrasts) ** 2)[kept]


def _shapes(points: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of outlines laid end to end: the area, which is negative for a hole, and how oval each is.

    An ellipse has the most area for its second moments, and scores 1. OpenCV gives the moments of one outline at a
    time, and thousands of such calls stall the threads that run the networks.
    """
    starts, following = lengths.cumsum() - lengths, np.arange(1, len(points) + 1)
    following[starts + lengths - 1] = starts
    here = points.T.astype(float)
    (x, y), (next_x, next_y) = here, here[:, following]
    sum_x, sum_y, crossed = x + next_x, y + next_y, next_x * y - x * next_y
    terms = (
        np.full(len(x), 1 / 2),
        sum_x / 6,
        sum_y / 6,
        (sum_x**2 - x * next_x) / 12,
        (sum_y**2 - y * next_y) / 12,
        (sum_x * sum_y + x * y + next_x * next_y) / 24,
    )
    area, *moments = np.add.reduceat(np.stack(terms) * crossed, starts, axis=1)
    mean_x, mean_y, xx, yy, xy = np.array(moments) / np.where(area == 0, 1, area)
    spread = (xx - mean_x**2) * (yy - mean_y**2) - (xy - mean_x * mean_y) ** 2
    return area, area / (4 * np.pi * np.sqrt(np.maximum(spread, 1e-9)))
