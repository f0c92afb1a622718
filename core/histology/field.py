"""What was found in a field or on a slide, and the pathologist's decisions on it."""

from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from ..errors import EchoslideError
from ..imaging.geometry.shapes import Finding
from ..imaging.scan import Box, Scale, Scan
from .counting.hot_spots import COUNTING_AREA_MM2, HotSpot, SpotSearch
from .detection.figures import SAME_FIGURE_UM, Figure, centres
from .detection.tissue import TissueMap

FINEST_UM_PER_PX, COARSEST_UM_PER_PX = 0.05, 0.55
_CLEARLY_MORE = 1.2
IN_COUNTED_AREA = "in_counted_area"  # among a finding's values, where some lie outside it


@dataclass(frozen=True, eq=False)
class SharedTissue:
    pairs: tuple[tuple[int, int], ...]  # of pictures' numbers


@dataclass(frozen=True, eq=False)
class ApparentScale:
    um_per_px: float | None  # from the size of the nuclei; None where there are too few to tell


@dataclass(frozen=True, eq=False)
class Detections:
    figures: tuple[Figure, ...]  # best first
    tissue: TissueMap
    versions: dict[str, str]  # of the networks
    threshold: float  # as shipped
    _: KW_ONLY
    calibrated: bool = True  # whether the scores are probabilities, which those of format 0001 are not

    def level(self, threshold: float | None) -> float:
        """Hers, or else the shipped one."""
        return self.threshold if threshold is None else threshold

    def mitoses(self, threshold: float | None = None) -> list[Figure]:
        return [figure for figure in self.figures if figure.kind(self.level(threshold)) == "mitotic"]

    def findings(self, threshold: float | None = None) -> list[Finding]:
        inside, found = set(self.in_counted_area(threshold)), []
        for index, figure in enumerate(self.figures):
            values = {} if figure.score is None else {"score": figure.score}
            if len(inside) < len(self.figures):
                values[IN_COUNTED_AREA] = int(index in inside)
            decided_by: Literal["model", "person"] = "model" if figure.accepted is None else "person"
            found.append(Finding(figure.kind(self.level(threshold)), figure.outline, values, decided_by))
        return found

    def in_counted_area(self, threshold: float | None = None) -> list[int]:
        """The indices of the figures in the hot spot, or of all where there is none."""
        spot = self.hot_spot(threshold)
        return [n for n, figure in enumerate(self.figures) if not spot or self.tissue.holds(spot.box, figure.centre)]

    def search(self, threshold: float | None = None) -> SpotSearch:
        return SpotSearch(self.tissue, centres(self.mitoses(threshold)))

    def hot_spot(self, threshold: float | None = None) -> HotSpot | None:
        """Within a tenth of 2 mm², it is all of the tissue: a spot that was chosen on a slide is counted whole."""
        area = self.tissue.area_mm2
        if area < COUNTING_AREA_MM2:
            return None
        if not self.large:
            width, height = np.round(self.tissue.cell_px * self.tissue.cells.shape[::-1]).astype(int).tolist()
            return HotSpot((0, 0, width, height), len(self.mitoses(threshold)), area)
        if threshold not in self._spots:
            self._spots[threshold] = self._choose(self.search(threshold))
        return self._spots[threshold]

    @property
    def large(self) -> bool:
        """Whether only a square of it is counted."""
        return self.tissue.area_mm2 >= 1.1 * COUNTING_AREA_MM2

    def _choose(self, search: SpotSearch) -> HotSpot:
        return search.best(1)[0]

    @cached_property
    def _spots(self) -> dict[float | None, HotSpot]:
        return {}


@dataclass(frozen=True, eq=False)
class Field(Detections):
    scan: Scan
    square: Box | None = None  # that is counted, once her review has fixed it

    def _choose(self, search: SpotSearch) -> HotSpot:
        return search.at(self.square) if self.square else super()._choose(search)

    def busier_square(self, threshold: float | None = None) -> HotSpot | None:
        """One that the review has left with clearly more mitoses than the square that is counted."""
        if not (self.square and (own := self.hot_spot(threshold))):
            return None
        (best,) = self.search(threshold).best(1)
        return best if best.count > _CLEARLY_MORE * own.count + 1 else None

    @property
    def um_per_px(self) -> float:
        return um_per_px(self.scan.scale)

    @property
    def reach_px(self) -> float:
        """How near a point must be to a figure to mean that figure."""
        return 0.7 * SAME_FIGURE_UM / self.um_per_px

    def figure_at(self, point: np.ndarray) -> int | None:
        apart = np.hypot(*(centres(self.figures) - point).T)
        return int(apart.argmin()) if apart.min(initial=np.inf) < self.reach_px else None

    def detections(self) -> Detections:
        """Without the pixels."""
        return Detections(self.figures, self.tissue, self.versions, self.threshold, calibrated=self.calibrated)


def um_per_px(scale: Scale | None) -> float:
    """Raises unless mitoses can be counted at this scale."""
    if scale is None:
        raise EchoslideError("The file gives no scale, and a count per mm² needs one. Give the µm per pixel.")
    x, y = (1000 * side for side in scale.mm_per_px)
    if max(x, y) > COARSEST_UM_PER_PX + 1e-9:
        raise EchoslideError(
            f"At {max(x, y):.3g} µm per pixel, chromosomes cannot be made out. "
            f"Use a 20x or 40x image, of {COARSEST_UM_PER_PX} µm per pixel or finer."
        )
    if min(x, y) < FINEST_UM_PER_PX:
        raise EchoslideError(f"{min(x, y):.3g} µm per pixel is finer than a light microscope. Check the scale's unit.")
    if abs(x / y - 1) > 0.1:
        raise EchoslideError(f"The pixels are {x:.3g} by {y:.3g} µm, which is not square. Check the scale.")
    return (x + y) / 2
