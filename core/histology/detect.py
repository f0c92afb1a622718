"""Mitoses in a field or on a slide, a block at a time. Both take this one path, so both give the same answer."""

import itertools
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from dataclasses import replace
from operator import attrgetter
from typing import Self

import numpy as np

from ..errors import EchoslideError
from ..imaging.io import limits
from ..imaging.io.slides import Slide
from ..imaging.modality import require_stained
from ..imaging.scan import Box, Scan
from ..models.network import network, versions
from .detection import context, tissue
from .detection.blocks import NEAR_MISS, NETWORKS, SIDE_CELLS, Analysis, Block, Examined, blocks, examine
from .detection.context import Calibration
from .detection.figures import Figure, centres, strongest_apart
from .field import COARSEST_UM_PER_PX, Detections, Field, um_per_px
from .slides import workers


class Survey:
    """`done` fills as blocks finish, and may be filled beforehand from an earlier run."""

    def __init__(
        self, picture: Scan | Slide, model: str = "fast", least: float = NEAR_MISS, side_cells: int = SIDE_CELLS
    ) -> None:
        self.picture, self.least = picture, least
        overview = picture.overview() if isinstance(picture, Slide) else picture
        require_stained(overview)
        if picture.scale is None and picture.distrusted:
            raise EchoslideError(
                f"The file gives no scale that can be used. {picture.distrusted} Give the µm per pixel."
            )
        self.method = Analysis.of(model, um_per_px(picture.scale))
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

    def evidence(self) -> tuple[list[Figure], np.ndarray]:
        """The figures of the blocks done so far, with the networks' own scores, and the crowding round each."""
        return self._evidence(self._tissue_map())

    def figures(self) -> tuple[Figure, ...]:
        """Of the blocks done so far, best first. Their scores are probabilities."""
        return self.detections().figures

    def detections(self) -> Detections:
        """Of the blocks done so far."""
        names, tissue_map = NETWORKS[self.method.model], self._tissue_map()
        last, (found, crowding) = network(names[-1]), self._evidence(tissue_map)
        threshold, calibration = last.fact("threshold"), Calibration(**last.fact("calibration"))
        chances = calibration.probabilities(np.array([figure.score for figure in found], float), crowding)
        order = [index for index in np.argsort(-chances, kind="stable") if chances[index] >= self.least]
        figures = tuple(replace(found[index], score=float(chances[index])) for index in order)
        return Detections(figures, tissue_map, versions(*names), threshold)

    def _evidence(self, tissue_map: tissue.TissueMap) -> tuple[list[Figure], np.ndarray]:
        found = [figure for block in self.blocks if block in self.done for figure in self.done[block].figures]
        kept = strongest_apart(centres(found), np.array([figure.score for figure in found]), self.method.um_per_px)
        found = [found[index] for index in kept]
        return found, context.crowding(centres(found), self._stitched(attrgetter("crowd")), tissue_map)

    def _tissue_map(self) -> tissue.TissueMap:
        cells = self._stitched(attrgetter("cells"))
        cell_px = np.array([self.picture.width, self.picture.height]) / cells.shape[::-1]
        assert self.picture.scale
        return tissue.TissueMap(cells, cell_px, float(self.picture.scale.in_mm(cell_px).prod()))

    def _stitched(self, part_of: Callable[[Examined], np.ndarray]) -> np.ndarray:
        """A value for each cell of the whole picture, from the blocks done so far."""
        cell = self.method.cell_px
        whole = np.zeros([max(round(side / cell), 1) for side in (self.picture.height, self.picture.width)], np.uint8)
        for block in self.blocks:
            if examined := self.done.get(block):
                part, (left, top) = part_of(examined), (side // cell for side in block.core[:2])
                whole[top : top + part.shape[0], left : left + part.shape[1]] = part
        return whole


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
