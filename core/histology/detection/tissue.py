"""Where there is tissue, and where it is too blurred or inked to be assessed."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ...imaging import geometry
from ...imaging.scan import Box

GLASS, TISSUE, NOT_ASSESSED = range(3)

_GAP_CELLS = 9  # fat cells and small lumens, up to about 70 µm, belong to the tissue
_FOCUS_CELLS = 13
_BLURRED_UNDER = 0.18  # fine detail as a share of coarse: sharp fields give over 0.25, and a blur of 0.7 µm this
_FEATURELESS = 1.5  # grey levels of coarse detail, under which focus cannot be told


@dataclass(frozen=True, eq=False)
class TissueMap:
    cells: np.ndarray  # GLASS, TISSUE or NOT_ASSESSED, each about 8 µm wide
    cell_px: np.ndarray  # [width, height]
    cell_mm2: float

    @cached_property
    def area_mm2(self) -> float:
        return float(np.count_nonzero(self.cells == TISSUE) * self.cell_mm2)

    @cached_property
    def not_assessed_mm2(self) -> float:
        return float(np.count_nonzero(self.cells == NOT_ASSESSED) * self.cell_mm2)

    def cells_at(self, points: np.ndarray) -> np.ndarray:
        """[column, row] for each point."""
        return geometry.kept_on((points + 0.5) // self.cell_px, self.cells).astype(int)

    def cells_of(self, box: Box) -> np.ndarray:
        """[[left, top], [right, bottom]], in cells."""
        return np.round(np.reshape(box, (2, 2)) / self.cell_px).astype(int)

    def holds(self, box: Box, point: np.ndarray) -> bool:
        """By whole cells, as the search for hot spots counts."""
        (low, high), cell = self.cells_of(box), self.cells_at(point)
        return bool((low <= cell).all() and (cell < high).all())


def stained(colours: np.ndarray) -> np.ndarray:
    _, saturation, value = cv2.split(cv2.cvtColor(colours, cv2.COLOR_RGB2HSV))
    return (saturation > 18) & (value > 35)


def classify(small: np.ndarray, cell_px: int) -> np.ndarray:
    """The cells of a picture at about 0.5 µm a pixel."""
    whole_cells = [max(round(side / cell_px), 1) * cell_px for side in small.shape[:2]]
    short = [max(want - have, 0) for want, have in zip(whole_cells, small.shape, strict=False)]
    small = cv2.copyMakeBorder(small, 0, short[0], 0, short[1], cv2.BORDER_REFLECT)[: whole_cells[0], : whole_cells[1]]
    shape = (whole_cells[1] // cell_px, whole_cells[0] // cell_px)
    colours = cv2.resize(small[::2, ::2], shape, interpolation=cv2.INTER_AREA)
    gap = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (_GAP_CELLS, _GAP_CELLS))
    tissue = cv2.morphologyEx(cv2.medianBlur(stained(colours).astype(np.uint8), 3), cv2.MORPH_CLOSE, gap)
    fine, coarse = _detail(small, shape, tissue)
    blurred = (fine < _BLURRED_UNDER * coarse) & (coarse > _FEATURELESS)
    return np.where(_inked(colours) | (blurred & (tissue > 0)), NOT_ASSESSED, tissue).astype(np.uint8)


def _detail(small: np.ndarray, shape: tuple[int, int], tissue: np.ndarray) -> list[np.ndarray]:
    """Detail at about 1 µm and at about 4 µm, averaged round each cell."""
    green = cv2.extractChannel(small, 1)
    soft = cv2.blur(green, (3, 3))
    details = (cv2.absdiff(green, soft), cv2.absdiff(soft, cv2.blur(soft, (9, 9))))
    by_cell = (
        cv2.resize(detail[::2, ::2].astype(np.float32), shape, interpolation=cv2.INTER_AREA) for detail in details
    )
    return [cv2.blur(detail * tissue, (_FOCUS_CELLS, _FOCUS_CELLS)) for detail in by_cell]


def _inked(colours: np.ndarray) -> np.ndarray:
    """Both dyes pass more red than green, and neither is black. Green, blue and black pens are otherwise."""
    red, green, _ = cv2.split(colours.astype(np.int16))
    ink = ((green > red + 30) | (colours.max(axis=2) < 45)).astype(np.uint8)
    return cv2.dilate(cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones((4, 4), np.uint8)), np.ones((3, 3), np.uint8)) > 0
