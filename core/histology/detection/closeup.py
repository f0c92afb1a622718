"""Square windows on the tissue, at a network's own scale."""

from dataclasses import dataclass

import cv2
import numpy as np


@dataclass(frozen=True)
class View:
    um_per_px: float
    size: int

    def cut(self, pixels: np.ndarray, centre: np.ndarray, um_per_px: float) -> np.ndarray:
        """Cut out first, since warping rounds large coordinates, and the view would depend on where the block began."""
        step = self.um_per_px / um_per_px
        reach = int(step * self.size / 2) + 2
        (left, top), (right, bottom) = np.maximum(centre.astype(int) - reach, 0), centre.astype(int) + reach + 1
        return window(pixels[top:bottom, left:right], centre - (left, top), np.eye(2) * step, self.size)


SCREEN, JUDGE = View(0.3, 64), View(0.25, 64)  # of the second stage and the last


def window(pixels: np.ndarray, centre: np.ndarray, axes: np.ndarray, size: int) -> np.ndarray:
    """A square about `centre`. The columns of `axes` are its x and y steps in the field's pixels."""
    matrix = np.column_stack([axes, centre - axes.sum(axis=1) * (size - 1) / 2])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(pixels, matrix, (size, size), flags=flags, borderMode=cv2.BORDER_REFLECT)
