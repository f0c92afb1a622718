"""Second stage: a strong network judges each candidate up close."""

import cv2
import numpy as np

from ...models.network import network, sigmoid
from .candidates import network_input

UM_PER_PX = 0.25
SIZE = 80
_WIDER = 1.25


def window(pixels: np.ndarray, centre: np.ndarray, axes: np.ndarray, size: int) -> np.ndarray:
    """A square about `centre`. The columns of `axes` are its x and y steps in the field's pixels."""
    matrix = np.column_stack([axes, centre - axes.sum(axis=1) * (size - 1) / 2])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(pixels, matrix, (size, size), flags=flags, borderMode=cv2.BORDER_REFLECT)


def closeup(pixels: np.ndarray, centre: np.ndarray, um_per_px: float, size: int = SIZE) -> np.ndarray:
    """Cut out first, since warping rounds large coordinates, and the view would depend on where the block began."""
    step = UM_PER_PX / um_per_px
    reach = int(step * size / 2) + 2
    (left, top), (right, bottom) = np.maximum(centre.astype(int) - reach, 0), centre.astype(int) + reach + 1
    return window(pixels[top:bottom, left:right], centre - (left, top), np.eye(2) * step, size)


def judge(pixels: np.ndarray, centre: np.ndarray, um_per_px: float) -> float:
    """How like a mitosis a place is, from 0 to 1. A yes is averaged with a turned view and a wider one."""

    def logit(view: np.ndarray) -> float:
        return float(network("mitosis").on_one_core(network_input(view)[None]).item())

    logits = [logit(view := closeup(pixels, centre, um_per_px))]
    if logits[0] > 0:
        logits += [logit(np.rot90(view)), logit(closeup(pixels, centre, um_per_px / _WIDER)[::-1, ::-1])]
    return float(sigmoid(np.array(logits).mean()))
