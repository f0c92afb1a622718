"""The unit of work: one block of a field or a slide, with a halo so that cuts change nothing."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ...errors import EchoslideError
from ...imaging import geometry
from ...imaging.scan import Box
from ...models.network import versions
from . import candidates, cascade, imfrcnn, tissue
from .figures import Figure

Detector = Literal["fast", "imfrcnn"]

NETWORKS = {"fast": ("candidates", "screen", "mitosis"), "imfrcnn": ("imfrcnn",), "faster_rcnn": ("faster_rcnn",)}
ANALYSIS_VERSION = 4  # raise it with any change to what `examine` gives, so that kept blocks are not reused
NEAR_MISS = 0.01  # the lowest probability that is offered for review
SIDE_CELLS = 96
_HALO_CELLS = 4
_EDGE_UM = 1.5  # at the very edge, a sliver of nucleus and its mirror image look like a mitosis


@dataclass(frozen=True)
class Analysis:
    """All that a block's result depends on, besides its pixels."""

    model: str
    versions: tuple[str, ...]
    um_per_px: float

    @classmethod
    def of(cls, model: str, um_per_px: float) -> "Analysis":
        return cls(model, tuple(versions(*NETWORKS[model]).values()), um_per_px)

    @property
    def cell_px(self) -> int:
        """The side of a cell of the tissue map."""
        return 2 * candidates.cell_px(self.um_per_px)


@dataclass(frozen=True)
class Block:
    core: Box
    padded: Box


@dataclass(frozen=True, eq=False)
class Examined:
    figures: tuple[
        Figure, ...
    ]  # in the whole picture's pixels, with the networks' scores, which are not yet calibrated
    cells: np.ndarray  # the core's part of the tissue map
    crowd: np.ndarray  # for each of those cells, how many mimics of a mitosis lie in it


def blocks(width: int, height: int, method: Analysis, side_cells: int = SIDE_CELLS) -> list[Block]:
    """The last block of a row takes in a remainder of up to a quarter of a block."""
    side, halo = side_cells * method.cell_px, _HALO_CELLS * method.cell_px
    columns, rows = ([*range(0, max(size - side // 4, 1), side), size] for size in (width, height))
    return [
        Block(
            (left, top, right, bottom),
            (max(left - halo, 0), max(top - halo, 0), min(right + halo, width), min(bottom + halo, height)),
        )
        for (top, bottom), (left, right) in itertools.product(itertools.pairwise(rows), itertools.pairwise(columns))
    ]


def examine(read: Callable[[], np.ndarray], block: Block, method: Analysis) -> Examined:
    """Runs alike on a local thread and on a cluster's worker."""
    if method != Analysis.of(method.model, method.um_per_px):
        raise EchoslideError("A worker has other weights than this computer. Install the same Echoslide on both.")
    pixels, corner = read(), np.array(block.padded[:2])
    small = candidates.reduced(pixels, method.um_per_px)
    cells = tissue.classify(small, 2 * candidates.STRIDE)
    low, high = np.reshape(block.core, (2, 2)) - corner

    def cell_of(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        column, row = geometry.kept_on(points // method.cell_px, cells).astype(int).T
        return row, column

    def wanted(points: np.ndarray) -> np.ndarray:
        on_edge = np.minimum(points, pixels.shape[1::-1] - points).min(axis=1) < _EDGE_UM / method.um_per_px
        in_core = ((low <= points) & (points < high)).all(axis=1)
        return in_core & ~on_edge & (cells[cell_of(points)] != tissue.NOT_ASSESSED)

    if method.model == "fast":
        peaks = candidates.peaks(small, method.um_per_px, cascade.WORTH_SCREENING)
        figures, mimics = cascade.judged(pixels, peaks[wanted(peaks[:, candidates.PLACE])], method.um_per_px)
    else:
        figures, mimics = imfrcnn.figures(pixels, method.um_per_px, method.model, wanted), np.empty((0, 2))
    crowd = np.zeros_like(cells)
    np.add.at(crowd, cell_of(mimics), 1)
    (left, top), (right, bottom) = low // method.cell_px, np.maximum(np.round(high / method.cell_px).astype(int), 1)
    moved = tuple(replace(f, centre=f.centre + corner, outline=f.outline + corner) for f in figures)
    return Examined(moved, cells[top:bottom, left:right].copy(), crowd[top:bottom, left:right].copy())
