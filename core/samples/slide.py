"""Pyramidal slides stitched from fields, a tile at a time."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import tifffile

from ..imaging.scan import shrunk

PIECE = 512
SHRINKS = (1, 4, 16)
_GLASS = np.full((PIECE, PIECE, 3), 243, np.uint8)


def write_slide(
    path: Path, pieces: list[np.ndarray], layout: np.ndarray, um_per_px: float, compression: str = "zlib"
) -> None:
    """`layout` gives, for each square of `PIECE` pixels, the index of its piece, or -1 for glass."""
    with tifffile.TiffWriter(path, bigtiff=True) as file:
        for shrink in SHRINKS:
            small = [shrunk(piece, shrink) for piece in [*pieces, _GLASS]]
            file.write(
                _tiles(layout, shrink, small.__getitem__),
                shape=(*(np.array(layout.shape) * PIECE // shrink), 3),
                dtype=np.uint8,
                compression=compression,
                **level_options(um_per_px, shrink),
            )


def level_options(um_per_px: float, shrink: int) -> dict[str, Any]:
    """For tifffile, to write one level of a pyramid."""
    return {
        "tile": (PIECE, PIECE),
        "photometric": "rgb",
        "subfiletype": int(shrink > 1),
        "resolution": (1e4 / um_per_px / shrink,) * 2,
        "resolutionunit": "CENTIMETER",
        "metadata": None,
    }


def _tiles(layout: np.ndarray, shrink: int, piece: Callable[[int], np.ndarray]) -> Iterator[np.ndarray]:
    for top in range(0, layout.shape[0], shrink):
        for left in range(0, layout.shape[1], shrink):
            yield np.vstack([np.hstack(list(map(piece, row))) for row in layout[top:, left:][:shrink, :shrink]])
