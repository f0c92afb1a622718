"""The mitotic count of a case, its Nottingham score and the grade."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...review.measurements import Measurement, known
from ..field import Detections
from .hot_spots import COUNTING_AREA_MM2

# Scores 2 and 3 start at 10 and 20 mitoses in ten fields of 2.74 mm² in all.
_SCORE_FROM_PER_MM2 = (10 / 2.74, 20 / 2.74)
_LIKELY = 0.5


def mitotic_score(count: int, area_mm2: float) -> int | None:
    """Nottingham score, or None where too little tissue was counted."""
    if area_mm2 < COUNTING_AREA_MM2:
        return None
    return 1 + sum(count / area_mm2 >= start - 1e-9 for start in _SCORE_FROM_PER_MM2)


@dataclass(frozen=True)
class Count:
    mitoses: int
    tissue_mm2: float
    unreviewed: int  # of the counted figures
    invasive: bool  # a person has confirmed that the tissue is invasive tumour
    overlapping: bool = False
    near_misses: int = 0  # likely figures under the threshold that nobody has looked at

    @property
    def per_mm2(self) -> float | None:
        return self.mitoses / self.tissue_mm2 if self.tissue_mm2 else None

    @property
    def score(self) -> int | None:
        return None if self.overlapping else mitotic_score(self.mitoses, self.tissue_mm2)

    @property
    def reviewed(self) -> bool:
        return self.invasive and not self.unreviewed

    def measurements(self) -> list[Measurement]:
        counts = known(
            "", mitoses=self.mitoses, unreviewed=self.unreviewed, near_misses=self.near_misses, mitotic_score=self.score
        )
        return counts + known("", "mm2", tissue=self.tissue_mm2) + known("", "/mm2", density=self.per_mm2)

    def grade(self, tubules: int | None, pleomorphism: int | None) -> int | None:
        """The Nottingham grade. A provisional score gives none."""
        if not (self.score and self.reviewed and tubules and pleomorphism):
            return None
        total = self.score + tubules + pleomorphism
        return 1 if total <= 5 else 2 if total <= 7 else 3


def count(
    fields: Sequence[Detections], threshold: float | None = None, invasive: bool = False, overlapping: bool = False
) -> Count:
    """Fields add up. One that holds over 2 mm² by itself gives its hot spot, since its average would dilute that."""
    counted, near_misses, area = [], 0, 0.0
    for field in fields:
        spot, level = field.hot_spot(threshold), field.threshold if threshold is None else threshold
        inside = [figure for figure in field.figures if not spot or field.tissue.holds(spot.box, figure.centre)]
        counted += [figure for figure in inside if figure.kind(level) == "mitotic"]
        near_misses += sum(figure.accepted is None and _LIKELY <= (figure.score or 0) < level for figure in inside)
        area += spot.tissue_mm2 if spot else field.tissue.area_mm2
    unreviewed = sum(figure.accepted is None for figure in counted)
    return Count(len(counted), area, unreviewed, invasive, overlapping, near_misses)
