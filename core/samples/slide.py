"""Pyramidal slides stitched from fields, a tile at a time."""

from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np
import tifffile

from ..imaging.scan import shrunk
from . import tissue

PIECE = 512
_GLASS = np.full((PIECE, PIECE, 3), 243, np.uint8)


def write_slide(
    path: Path, pieces: list[np.ndarray], layout: np.ndarray, um_per_px: float, compression: str = "zlib"
) -> None:
    """`layout` gives, for each square of `PIECE` pixels, the index of its piece, or -1 for glass."""
    with tifffile.TiffWriter(path, bigtiff=True) as file:
        for shrink in (1, 4, 16):
            small = [shrunk(piece, shrink) for piece in [*pieces, _GLASS]]
            file.write(
                _tiles(layout, shrink, small.__getitem__),
                shape=(*(np.array(layout.shape) * PIECE // shrink), 3),
                dtype=np.uint8,
                tile=(PIECE, PIECE),
                photometric="rgb",
                compression=compression,
                subfiletype=int(shrink > 1),
                resolution=(1e4 / um_per_px / shrink,) * 2,
                resolutionunit="CENTIMETER",
                metadata=None,
            )


def _tiles(layout: np.ndarray, shrink: int, piece: Callable[[int], np.ndarray]) -> Iterator[np.ndarray]:
    for top in range(0, layout.shape[0], shrink):
        for left in range(0, layout.shape[1], shrink):
            yield np.vstack([np.hstack(list(map(piece, row))) for row in layout[top:, left:][:shrink, :shrink]])


def write_simulated(path: Path, rows: int = 12, columns: int = 16) -> np.ndarray:
    """An oval of tissue at 20x, busiest at its right. Gives the mitoses as [x, y] rows."""
    rng = np.random.default_rng(3)
    drawn = [tissue.simulate_tissue(rng, count, (2 * PIECE, 2 * PIECE)) for count in (0, 0, 0, 1, 2)]
    y, x = np.mgrid[-1 : 1 : rows * 1j, -1 : 1 : columns * 1j]
    busy = rng.random(x.shape) < 0.03 + 0.6 * np.exp(-((x - 0.45) ** 2 + y**2) / 0.12)
    with_mitoses, without = rng.integers(3, 5, x.shape), rng.integers(0, 3, x.shape)
    glass = x**2 + y**2 > 1.05
    layout = np.where(glass, -1, np.where(busy, with_mitoses, without))
    pieces = [cv2.resize(each.pixels, (PIECE, PIECE), interpolation=cv2.INTER_AREA) for each in drawn]
    write_slide(path, pieces, layout, 2 * tissue.UM_PER_PX)
    mitoses = []
    for row, column in np.argwhere(layout >= 0):
        mitoses.append(drawn[layout[row, column]].mitoses / 2 + (column * PIECE, row * PIECE))
    return np.concatenate(mitoses)
