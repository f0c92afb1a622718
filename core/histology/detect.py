"""Mitoses in a field or on a slide, a block at a time. Both take this one path, so both give the same answer."""

import itertools
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from dataclasses import replace
from typing import Self

import numpy as np

from ..errors import EchoslideError
from ..imaging.io import limits
from ..imaging.io.slides import Slide
from ..imaging.modality import require_stained
from ..imaging.scan import Box, Scan
from ..models.network import network, versions
from .detection import tissue
from .detection.blocks import NEAR_MISS, NETWORKS, SIDE_CELLS, Analysis, Block, Examined, blocks, examine
from .detection.figures import Figure, centres, strongest_apart
from .field import COARSEST_UM_PER_PX, Detections, Field, um_per_px
from .slides import workers


class Survey:
    """`done` fills as blocks finish, and may be filled beforehand from an earlier run."""

    def __init__(
        self, picture: Scan | Slide, model: str = "fast", least: float = NEAR_MISS, side_cells: int = SIDE_CELLS
    ) -> None:
        self.picture = picture
        overview = picture.overview() if isinstance(picture, Slide) else picture
        require_stained(overview.pixels)
        self.method = Analysis.of(model, um_per_px(picture.scale), least)
        if min(picture.width, picture.height) * self.method.um_per_px < 15:
            raise EchoslideError("At this scale the image is smaller than one cell. Check the scale.")
        self.blocks = blocks(picture.width, picture.height, self.method, side_cells)
        if isinstance(picture, Slide):
            stained, shrink = tissue.stained(overview.pixels), overview.on_slide[2]
            self.blocks = [block for block in self.blocks if stained[_slices(block.padded, shrink)].any()]
        self.done: dict[Block, Examined] = {}

    def run(self, executor: Executor | None = None) -> Iterator[tuple[Block, Examined]]:
        """Each block that is left, as it finishes. Few wait at a time, so surveys share the cores and stop at once."""
        executor = executor or workers.local()
        left = (block for block in self.blocks if block not in self.done)
        waiting: dict[Future[Examined], Block] = {}
        try:
            while True:
                for block in itertools.islice(left, workers.queue_length(executor) - len(waiting)):
                    waiting[executor.submit(examine, self.picture.reader(block.padded), block, self.method)] = block
                if not waiting:
                    return
                for future in wait(waiting, return_when=FIRST_COMPLETED).done:
                    block, examined = waiting.pop(future), workers.result(executor, future)
                    self.done[block] = examined
                    yield block, examined
        finally:
            for future in waiting:
                future.cancel()

    def finish(self, executor: Executor | None = None) -> Self:
        for _ in self.run(executor):
            pass
        return self

    def figures(self) -> tuple[Figure, ...]:
        """Of the blocks done so far, best first."""
        found = [figure for block in self.blocks if block in self.done for figure in self.done[block].figures]
        kept = strongest_apart(centres(found), np.array([figure.score for figure in found]), self.method.um_per_px)
        return tuple(found[index] for index in kept)

    def detections(self) -> Detections:
        """Of the blocks done so far."""
        names = NETWORKS[self.method.model]
        return Detections(self.figures(), self._tissue_map(), versions(*names), network(names[-1]).fact("threshold"))

    def _tissue_map(self) -> tissue.TissueMap:
        size, cell = np.array([self.picture.width, self.picture.height]), self.method.cell_px
        shape = np.maximum(np.round(size / cell), 1).astype(int)
        cells = np.zeros(shape[::-1], np.uint8)
        for block in self.blocks:
            if examined := self.done.get(block):
                (left, top), (rows, columns) = (side // cell for side in block.core[:2]), examined.cells.shape
                cells[top : top + rows, left : left + columns] = examined.cells
        assert self.picture.scale
        return tissue.TissueMap(cells, size / shape, float(self.picture.scale.in_mm(size / shape).prod()))


def _slices(box: Box, shrink: int) -> tuple[slice, slice]:
    left, top, right, bottom = box
    return slice(top // shrink, bottom // shrink + 1), slice(left // shrink, right // shrink + 1)


def detect(scan: Scan, model: str = "fast", executor: Executor | None = None) -> Field:
    found = Survey(scan, model).finish(executor).detections()
    return Field(found.figures, found.tissue, found.versions, found.threshold, scan)


def cut_field(slide: Slide, found: Detections, box: Box) -> Field:
    """A hot spot, with its pixels and the slide's own detections, for review."""
    part = slide.within(box)
    shrink = int(np.ceil(np.sqrt(part.width * part.height / (0.7 * limits.PIXELS))))
    if shrink * um_per_px(slide.scale) > COARSEST_UM_PER_PX:
        raise EchoslideError("The tissue here is too scattered to review as one square. Choose a more solid place.")
    (left, top), (right, bottom) = found.tissue.cells_of(box)

    def moved(points: np.ndarray) -> np.ndarray:
        return (points + 0.5 - box[:2]) / shrink - 0.5

    figures = tuple(
        replace(figure, centre=moved(figure.centre), outline=moved(figure.outline))
        for figure in found.figures
        if found.tissue.holds(box, figure.centre)
    )
    own = found.tissue.cells[top:bottom, left:right].copy()
    tissue_map = replace(found.tissue, cells=own, cell_px=found.tissue.cell_px / shrink)
    return Field(figures, tissue_map, found.versions, found.threshold, part.as_scan(shrink))
