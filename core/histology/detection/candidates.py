"""First stage: a light network scans the whole field for anything like a mitosis."""

import itertools

import cv2
import numpy as np

from ...models.network import network, sigmoid

UM_PER_PX = 0.5
STRIDE = 8
PLACE, SCORE = slice(0, 2), 2  # the columns of a row of peaks
# The network sees 20 px to each side, so with this halo no result depends on where tiles are cut.
_HALO = 24
_TILE = 480
_EARLIER = (np.arange(9) < 4).reshape(3, 3).astype(np.uint8)  # 8-bit scores can tie, and then the first is the peak
_LEVELS = np.arange(256, dtype=np.float32) / 64 - 2.5


def network_input(pixels: np.ndarray) -> np.ndarray:
    return cv2.LUT(pixels, _LEVELS)


def cell_px(um_per_px: float) -> int:
    """Pixels to one step of the heat map. A round number keeps blocks on one grid, at 0.4 to 0.6 µm a pixel."""
    return 4 * round(STRIDE * UM_PER_PX / um_per_px / 4)


def reduced(pixels: np.ndarray, um_per_px: float) -> np.ndarray:
    zoom = STRIDE / cell_px(um_per_px)
    return cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)


def find_candidates(pixels: np.ndarray, um_per_px: float, least: float) -> np.ndarray:
    return peaks(reduced(pixels, um_per_px), um_per_px, least)


def peaks(small: np.ndarray, um_per_px: float, least: float) -> np.ndarray:
    """Rows of [x, y, score] for the peaks that score `least` or more, in the pixels of the field before `reduced`."""
    heat = _heat_map(small)
    earlier, later = (cv2.dilate(heat, side) for side in (_EARLIER, 1 - _EARLIER))
    row, column = np.nonzero((heat >= least) & (heat > earlier) & (heat >= later))
    around = np.lib.stride_tricks.sliding_window_view(np.pad(heat**2, 1), (3, 3))[row, column]
    offsets = np.column_stack([around.sum(axis=axis) @ [-1, 0, 1] for axis in (1, 2)])
    cells = np.column_stack([column, row]) + offsets / around.sum(axis=(1, 2))[:, None]
    points = (cells * STRIDE).clip(0, np.array(small.shape[1::-1]) - 1.5)
    return np.column_stack([((points + 0.5) * cell_px(um_per_px) / STRIDE).round() - 0.5, heat[row, column]])


def _heat_map(pixels: np.ndarray) -> np.ndarray:
    """Tiles are of one size, since a change of shape costs the interpreter its plan."""
    cells = -(-np.array(pixels.shape[:2]) // STRIDE)
    counts = -(-cells * STRIDE // _TILE)
    tile = -(-cells // counts)
    below, beside = (tile * counts * STRIDE - pixels.shape[:2] + _HALO).tolist()
    padded = cv2.copyMakeBorder(pixels, _HALO, below, _HALO, beside, cv2.BORDER_REFLECT)
    heat, trim, scan = np.empty(tile * counts, np.float32), _HALO // STRIDE, network("candidates")
    (rows, columns), (height, width) = tile, tile * STRIDE + 2 * _HALO
    for row, column in itertools.product(range(0, len(heat), rows), range(0, heat.shape[1], columns)):
        part = padded[row * STRIDE :, column * STRIDE :][:height, :width]
        logits = scan.on_one_core(network_input(part)[None])[0, trim:-trim, trim:-trim, 0]
        heat[row : row + rows, column : column + columns] = logits
    return sigmoid(heat[: cells[0], : cells[1]])
