"""The paper's six windows a lobe, and its nine features of each."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..contour.measure import measure
from ..imaging.geometry.shapes import Shape, box
from ..imaging.io.pictures import to_bytes
from .lobe import Lobe
from .reflectivity import reflectivity

COUNT = 6
SIDES = (32, 24, 16)  # the paper's, then smaller ones for a gland that cannot hold it
_WAVELET_LEVELS = 3
_RADON_DEGREES = (0, 45, 90, 135)
FEATURES = (
    "Rayleigh parameter",
    *(f"Wavelet energy, level {level}" for level in range(1, _WAVELET_LEVELS + 1)),
    *(f"Radon spread, {angle}°" for angle in _RADON_DEGREES),
    "Thickness",
)
RAYLEIGH_COLUMN = FEATURES.index("Rayleigh parameter")
RADON_AND_WAVELET_COLUMNS = slice(RAYLEIGH_COLUMN + 1, FEATURES.index("Thickness"))


@dataclass(frozen=True, eq=False)
class Windows:
    corners: np.ndarray  # [x, y] on the lobe's pixels; none where no window fits
    side: int
    features: np.ndarray  # (windows, 9)
    reflectivity: np.ndarray


def place(lobe: Lobe, count: int = COUNT) -> tuple[np.ndarray, int]:
    """Windows wholly inside the gland and clear of marks, spread out, and overlapping by three quarters at most."""
    usable = ((lobe.depth > 0) & ~lobe.marked).astype(np.uint8)
    for side in SIDES:
        free = np.argwhere(cv2.erode(usable, np.ones((side, side), np.uint8), anchor=(0, 0)))[:, ::-1]
        if not len(free):
            continue
        chosen = [free[np.abs(free - free.mean(axis=0)).sum(axis=1).argmin()]]
        room = np.abs(free - chosen[0]).max(axis=1)
        while len(chosen) < count and room.max() >= side / 4:
            # Just clear of the others, where there is room, keeps the windows off the gland's rim.
            chosen.append(free[np.abs(room - min(room.max(), side)).argmin()])
            room = np.minimum(room, np.abs(free - chosen[-1]).max(axis=1))
        return np.array(chosen), side
    return np.empty((0, 2), int), 0


def describe(lobe: Lobe, count: int = COUNT) -> Windows:
    corners, side = place(lobe, count)
    parameter = reflectivity(lobe.grey)
    thickness = measure(lobe.outline, None).thickness
    rows = []
    for x, y in corners:
        window = np.s_[y : y + side, x : x + side]
        echoes = lobe.grey[window].astype(float)
        rows.append([parameter[window].mean(), *_wavelet_energies(echoes), *_radon_spreads(echoes), thickness])
    return Windows(corners, side, np.array(rows).reshape(-1, len(FEATURES)), parameter)


def shapes(lobe: Lobe) -> list[Shape]:
    """The windows on the whole scan, numbered in the order of their features."""
    corners, side = place(lobe)
    return [
        Shape(box(at, at + side), "window", str(number)) for number, at in enumerate(corners + lobe.corner - 0.5, 1)
    ]


def reflectivity_picture(lobe: Lobe, found: Windows) -> tuple[np.ndarray, tuple[float, float]]:
    """RGB, and the values that its darkest and its brightest colours stand for."""
    inside = lobe.depth > 0
    low, high = np.percentile(found.reflectivity[inside], (1, 99)) if inside.any() else (0, 1)
    colours = cv2.applyColorMap(to_bytes((found.reflectivity - low) / (high - low + 1)), cv2.COLORMAP_VIRIDIS)
    return colours[..., ::-1] * inside[..., None], (low, high)


def _wavelet_energies(window: np.ndarray) -> list[float]:
    """Horizontal, vertical and diagonal Haar detail, summed, a pixel, from the finest level."""
    import pywt  # slow to import, and the default matcher does without the windows

    _, *levels = pywt.wavedec2(window, "haar", level=_WAVELET_LEVELS)
    return [float(np.square(details).sum() / window.size) for details in levels[::-1]]


def _radon_spreads(window: np.ndarray) -> list[float]:
    """The spread of the projection along each angle, with the window's mean taken off so that its shape adds none."""
    from skimage.transform import radon  # slow to import, likewise

    projections = radon(window - window.mean(), _RADON_DEGREES, circle=False, preserve_range=True)
    return (projections.std(axis=0) / len(window)).tolist()
