"""Candidate mitotic figures: their outlines, and counting each once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from ...imaging import geometry
from .closeup import View

SAME_FIGURE_UM = 11  # the two halves of a telophase lie about this far apart at most
_VIEW = View(0.25, 72)
_MIDDLE = (_VIEW.size - 1) / 2
_RADIUS = np.hypot(*(np.indices((_VIEW.size, _VIEW.size)) - _MIDDLE)) * _VIEW.um_per_px
_CORE, _INNER, _OUTER, _IN_REACH = _RADIUS < 3.5, _RADIUS < 4, _RADIUS > 6, _RADIUS < 8
_GAP = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7))


@dataclass(frozen=True, eq=False)
class Figure:
    centre: np.ndarray  # [x, y]
    score: float | None  # None for one that the reviewer added
    outline: np.ndarray
    accepted: bool | None = None  # the reviewer's decision

    def kind(self, threshold: float) -> Literal["mitotic", "non_mitotic"]:
        """The reviewer's decision holds at any threshold."""
        mitotic = self.accepted if self.accepted is not None else (self.score or 0) >= threshold
        return "mitotic" if mitotic else "non_mitotic"


def chromatin_outline(pixels: np.ndarray, centre: np.ndarray, um_per_px: float) -> np.ndarray:
    """The dark clump at a point: whatever is nearer in red to its darkest part than to its surroundings."""
    red = cv2.GaussianBlur(_VIEW.cut(pixels, centre, um_per_px)[..., 0], (0, 0), 1)
    darkest, around = _quantile(red[_INNER], 0.05), _quantile(red[_OUTER], 0.5)
    dark = ((red <= darkest + 0.45 * (around - darkest)) & _IN_REACH).astype(np.uint8)
    count, parts = cv2.connectedComponents(dark)
    touches_the_core = np.zeros(count, np.uint8)
    touches_the_core[parts[_CORE]] = 1
    joined = cv2.morphologyEx(touches_the_core[parts] & dark, cv2.MORPH_CLOSE, _GAP)
    outline = geometry.outlines_of(joined if joined.sum() > 30 else _RADIUS < 3)[0]
    return (geometry.resample(outline, 32) - _MIDDLE) * _VIEW.um_per_px / um_per_px + centre


def _quantile(levels: np.ndarray, share: float) -> float:
    """Of bytes, as NumPy gives it, but several times as fast on so few."""
    ordered, place = np.sort(levels, kind="stable"), share * (len(levels) - 1)
    below, above = ordered[int(place) : int(place) + 2].tolist()
    return float(below + (above - below) * (place % 1))


def centres(figures: Sequence[Figure]) -> np.ndarray:
    return np.array([figure.centre for figure in figures]).reshape(-1, 2)


def strongest_apart(points: np.ndarray, scores: np.ndarray, um_per_px: float) -> list[int]:
    """Indices, best first, leaving out any that lies on a better one."""
    reach, by_x = SAME_FIGURE_UM / um_per_px, np.argsort(points[:, 0])
    first, last = (np.searchsorted(points[by_x, 0], points[:, 0] + side * reach) for side in (-1, 1))
    kept, taken = [], np.zeros(len(points), bool)
    for index in np.argsort(-scores, kind="stable").tolist():
        if not taken[index]:
            kept.append(index)
            column = by_x[first[index] : last[index]]
            taken[column] |= np.hypot(*(points[column] - points[index]).T) <= reach
    return kept
