"""The most active 2 mm² of tissue: squares, each grown until it holds that much."""

from dataclasses import dataclass

import cv2
import numpy as np

from ...imaging.scan import Box
from ..detection.tissue import TISSUE, TissueMap

COUNTING_AREA_MM2 = 2.0
SEARCH_STEP_CELLS = 4


@dataclass(frozen=True)
class HotSpot:
    box: Box
    count: int
    tissue_mm2: float


class SpotSearch:
    def __init__(self, tissue: TissueMap, mitoses: np.ndarray) -> None:
        self._map, self._limit = tissue, np.array(tissue.cells.shape[::-1])
        counts = np.zeros(tissue.cells.shape, np.uint8)
        np.add.at(counts, tuple(tissue.cells_at(mitoses).T[::-1]), 1)
        self._cells, self._counts = cv2.integral((tissue.cells == TISSUE).view(np.uint8)), cv2.integral(counts)
        self._needed = np.ceil(COUNTING_AREA_MM2 / tissue.cell_mm2)

    def best(self, most: int) -> list[HotSpot]:
        """Those with most mitoses to their area, each apart from the ones before."""
        if self._cells[-1, -1] < self._needed:
            return []
        grid = self._map.cells[::SEARCH_STEP_CELLS, ::SEARCH_STEP_CELLS] == TISSUE
        squares = self._grown(np.argwhere(grid)[:, ::-1] * SEARCH_STEP_CELLS)
        density = _within(self._counts, squares) / _within(self._cells, squares)
        spots: list[HotSpot] = []
        while len(squares) and len(spots) < most:
            spots.append(self._spot(chosen := squares[density.argmax()]))
            apart = ((squares[:, 2:] <= chosen[:2]) | (squares[:, :2] >= chosen[2:])).any(axis=1)
            squares, density = squares[apart], density[apart]
        return spots

    def round(self, point: np.ndarray) -> HotSpot | None:
        enough = self._cells[-1, -1] >= self._needed
        return self._spot(self._grown(self._map.cells_at(point[None]))[0]) if enough else None

    def at(self, box: Box) -> HotSpot:
        return self._spot(self._map.cells_of(box).ravel())

    def _squares(self, centres: np.ndarray, reach: np.ndarray) -> np.ndarray:
        return np.hstack([(centres + side * reach[:, None]).clip(0, self._limit) for side in (-1, 1)])

    def _grown(self, centres: np.ndarray) -> np.ndarray:
        short, enough = np.zeros(len(centres), int), np.full(len(centres), self._limit.max())
        while (enough - short > 1).any():
            middle = (short + enough) // 2
            holds = _within(self._cells, self._squares(centres, middle)) >= self._needed
            short, enough = np.where(holds, short, middle), np.where(holds, middle, enough)
        return self._squares(centres, enough)

    def _spot(self, square: np.ndarray) -> HotSpot:
        left, top, right, bottom = np.round(square * np.tile(self._map.cell_px, 2)).astype(int).tolist()
        area = float(_within(self._cells, square) * self._map.cell_mm2)
        return HotSpot((left, top, right, bottom), int(_within(self._counts, square)), area)


def density_map(tissue: TissueMap, mitoses: np.ndarray) -> np.ndarray:
    """Mitoses per mm², smoothed over about 0.3 mm, at one value to `SEARCH_STEP_CELLS` cells each way."""
    counts = np.zeros(tissue.cells[::SEARCH_STEP_CELLS, ::SEARCH_STEP_CELLS].shape, np.float32)
    np.add.at(counts, tuple(tissue.cells_at(mitoses).T[::-1] // SEARCH_STEP_CELLS), 1)
    area = tissue.cell_mm2 * SEARCH_STEP_CELLS**2
    return cv2.GaussianBlur(counts, (0, 0), 0.3 / np.sqrt(area)) / area


def _within(integral: np.ndarray, squares: np.ndarray) -> np.ndarray:
    left, top, right, bottom = squares.T
    return integral[bottom, right] - integral[top, right] - integral[bottom, left] + integral[top, left]
