"""What the contour network sees: a crop of the scan, and the clicks drawn as maps."""

import numpy as np

from ..imaging import geometry
from ..imaging.geometry.crop import Crop, standardise

CROP_PX = 128
_ROOM = 0.45
_ROOM_OF_FEW_CLICKS = {3: 1.1, 4: 0.8, 5: 0.6}
_GRID = np.arange(CROP_PX, dtype=np.float32)


def crop_round(points: np.ndarray, room: float = _ROOM) -> Crop:
    """A window on some points, with `room` to move as a share of their size. A long region is stretched to fill it."""
    low, high = points.min(axis=0), points.max(axis=0)
    span = high - low
    return Crop((low + high) / 2, 1.15 * span + room * np.sqrt(span.prod()) + 4, CROP_PX)


def first_crop(start: np.ndarray, clicks: int) -> Crop:
    """The fewer the clicks, the more of the region may lie beyond the curve through them."""
    return crop_round(start, _ROOM_OF_FEW_CLICKS.get(clicks, _ROOM))


def unprompted_input(grey: np.ndarray, crop: Crop) -> np.ndarray:
    """With no clicks, the network looks for a thyroid gland."""
    echoes = standardise(crop.cut(grey))
    return np.dstack([echoes, np.zeros((CROP_PX, CROP_PX, 3), np.float32)])


def network_input(grey: np.ndarray, crop: Crop, start: np.ndarray, clicks: np.ndarray, pins: np.ndarray) -> np.ndarray:
    """(128, 128, 4): echoes, depth inside the first outline, every click, and the exact ones among them."""
    depth = geometry.depth_map(crop.to_crop(start), (CROP_PX, CROP_PX))
    maps = [standardise(crop.cut(grey)), np.tanh(depth / 10), _spots(crop.to_crop(clicks)), _spots(crop.to_crop(pins))]
    return np.dstack(maps).astype(np.float32)


def _spots(points: np.ndarray) -> np.ndarray:
    across, down = (np.exp(-((_GRID - points[:, axis, None]) ** 2) / 18) for axis in (0, 1))
    return 3 * np.minimum(down.T @ across, 1)
