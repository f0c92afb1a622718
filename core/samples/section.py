"""Large pieces of simulated tissue at 20x, with known mitoses. Nuclei are stamped from a stock, so no part repeats."""

from pathlib import Path

import cv2
import numpy as np
import tifffile

from ..imaging import geometry
from ..imaging.scan import shrunk
from . import slide, tissue
from .speckle import lumpy, smooth_noise, soft_fill
from .tissue import Tissue

UM_PER_PX = 2 * tissue.UM_PER_PX
_STAMP_PX, _CELL_PX = 32, 29
_COARSE = 8  # pixels to one of the maps of where tumour, stroma and fat are
_LEVELS = 100  # of a byte, for a stain's density of 1
_SLIDE_SHAPE = (5120, 7168)
HOT_SPOT = (4500, 2500)  # of the slide


def simulate_square() -> Tissue:
    """A little over 2 mm² of tumour, with eleven mitoses."""
    rng, shape = np.random.default_rng(5), (2912, 2912)
    whole = np.ones([side // _COARSE for side in shape], np.float32)
    return _section(rng, whole, whole, rng.uniform(150, shape[0] - 150, (11, 2)))


def simulate_slide() -> Tissue:
    """A piece of breast with a ragged edge, and in it a tumour that divides most round `HOT_SPOT`."""
    rng, coarse = np.random.default_rng(11), tuple(side // _COARSE for side in _SLIDE_SHAPE)
    size = np.array(coarse[::-1])

    def blob(centre: np.ndarray, radii: np.ndarray, blur: float) -> np.ndarray:
        return soft_fill(lumpy(geometry.ellipse(centre, radii, -0.12, 200), rng, 0.07), coarse, blur)

    ragged = blob(size / 2, 0.46 * size, 14) + 0.16 * smooth_noise(coarse, rng, 26, 26) > 0.55
    tumour = blob(np.array(HOT_SPOT) / _COARSE - (50, 0), 0.33 * size, 40)
    fat = (smooth_noise(coarse, rng, 9, 9) > 0.15) & (smooth_noise(coarse, rng, 90, 90) - 4 * tumour > 0)
    busy, quiet = (
        HOT_SPOT + rng.uniform(-1000, 1000, (18, 2)),
        HOT_SPOT + rng.uniform((-2700, -900), (-1700, 900), (4, 2)),
    )
    return _section(rng, (ragged & ~fat).astype(np.float32), tumour, np.vstack([busy, quiet]))


def write_slide(path: Path) -> np.ndarray:
    """As a pyramidal TIFF. Gives the mitoses as [x, y] rows."""
    drawn = simulate_slide()
    with tifffile.TiffWriter(path) as file:
        for shrink in slide.SHRINKS:
            file.write(shrunk(drawn.pixels, shrink), compression="jpeg", **slide.level_options(UM_PER_PX, shrink))
    return drawn.mitoses


def _section(rng: np.random.Generator, solid: np.ndarray, tumour: np.ndarray, wanted: np.ndarray) -> Tissue:
    """`solid` and `tumour` are coarse maps from 0 to 1. The tumour cell that is nearest to each of `wanted` divides."""
    coarse, size = solid.shape, [side * _COARSE for side in solid.shape[::-1]]
    nests = (smooth_noise(coarse, rng, 19, 16) > 2.2 - 2.75 * tumour) & (solid > 0)
    cytoplasm = cv2.GaussianBlur(nests.astype(np.float32), (0, 0), 0.6)
    fibres = 0.42 + 0.15 * smooth_noise(coarse, rng, 5, 1.2)
    pink = solid * (cytoplasm * (0.42 + 0.06 * smooth_noise(coarse, rng, 1, 1)) + (1 - cytoplasm) * fibres)
    blue, eosin = (cv2.resize(_as_levels(each), size) for each in (0.2 * cytoplasm, pink))

    grid = (
        np.mgrid[_STAMP_PX : size[0] - _STAMP_PX : _CELL_PX, _STAMP_PX : size[1] - _STAMP_PX : _CELL_PX]
        .reshape(2, -1)
        .T
    )
    cells = grid + rng.integers(-7, 8, grid.shape)
    column, row = (cells // _COARSE).T
    in_nests, in_stroma = cells[nests[row, column]], cells[~nests[row, column] & (solid[row, column] > 0)]
    dividing = np.unique(geometry.distances(wanted, in_nests).argmin(axis=1))
    _stamp(blue, np.delete(in_nests, dividing, axis=0), _stock(rng, "tumour", 150), rng)
    _stamp(blue, in_stroma[rng.random(len(in_stroma)) < 0.3], _stock(rng, "stroma", 50), rng)
    _stamp(blue, in_nests[dividing], _stock(rng, "mitosis", 2 * len(dividing)), rng)

    densities = np.arange(256, dtype=np.float32) / _LEVELS
    channels = [
        cv2.multiply(cv2.LUT(blue, _passed(densities * h)), cv2.LUT(eosin, _passed(densities * e)), scale=246 / 255**2)
        for h, e in zip(tissue.HAEMATOXYLIN, tissue.EOSIN, strict=True)
    ]
    return Tissue(cv2.GaussianBlur(cv2.merge(channels), (0, 0), 0.45), in_nests[dividing].astype(float))


def _as_levels(density: np.ndarray) -> np.ndarray:
    return (density * _LEVELS).clip(0, 255).astype(np.uint8)


def _passed(density: np.ndarray) -> np.ndarray:
    return (255 * np.exp(-density)).round().astype(np.uint8)


def _stock(rng: np.random.Generator, kind: str, count: int) -> list[np.ndarray]:
    """Each is drawn at 40x, and halved."""
    stamps, middle = [], np.full(2, _STAMP_PX)
    for _ in range(count):
        canvas = np.zeros((2 * _STAMP_PX, 2 * _STAMP_PX), np.float32)
        if kind == "mitosis":
            tissue.draw_chromosomes(canvas, middle, rng)
        else:
            tissue.draw_nucleus(canvas, middle, rng.uniform(*tissue.RADII_PX[kind]), rng)
        grain = 1 + (0.12 if kind == "mitosis" else 0.25) * smooth_noise(canvas.shape, rng, 3, 3)
        stamps.append(_as_levels(shrunk(canvas * grain, 2)))
    return stamps


def _stamp(canvas: np.ndarray, centres: np.ndarray, stock: list[np.ndarray], rng: np.random.Generator) -> None:
    for (left, top), choice in zip(
        (centres - _STAMP_PX // 2).tolist(), rng.integers(len(stock), size=len(centres)), strict=True
    ):
        place = canvas[top : top + _STAMP_PX, left : left + _STAMP_PX]
        cv2.add(place, stock[choice], place)
