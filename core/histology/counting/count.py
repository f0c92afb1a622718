"""The mitotic count of a case, its Nottingham score and the grade."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...review.measurements import Measurement, known
from ..field import Detections
from .hot_spots import COUNTING_AREA_MM2
from .likely import chances_of_more

# Scores 2 and 3 start at 10 and 20 mitoses in ten fields of 2.74 mm² in all.
_SCORE_FROM_PER_MM2 = (10 / 2.74, 20 / 2.74)
_NEAR_MISS = 0.5
_UNLIKELY = 0.05


def cut_offs(area_mm2: float) -> tuple[int, int]:
    """The fewest mitoses in this area that score 2, and 3."""
    second, third = (math.ceil(start * area_mm2 - 1e-9) for start in _SCORE_FROM_PER_MM2)
    return second, third


def mitotic_score(count: int, area_mm2: float) -> int | None:
    """Nottingham score, or None where too little tissue was counted."""
    if area_mm2 < COUNTING_AREA_MM2:
        return None
    return 1 + sum(count >= fewest for fewest in cut_offs(area_mm2))


@dataclass(frozen=True, eq=False)
class Count:
    tissue_mm2: float
    accepted: int
    rejected: int = 0
    undecided: int = 0  # candidates
    unreviewed: int = 0  # those of them that reach the threshold
    near_misses: int = 0  # those of them under the threshold that scored a half or more
    chances: np.ndarray | None = None  # of 0, 1, 2... mitoses among them; None if the scores are not probabilities
    invasive: bool = False  # a person has confirmed that the tissue is invasive tumour
    overlapping: bool = False
    scale_in_doubt: bool = False  # of some field, which may be left out for it
    rejected_together: int = 0

    @property
    def mitoses(self) -> int:
        """Those that are marked as such, by her or else by the threshold."""
        return self.accepted + self.unreviewed

    @property
    def per_mm2(self) -> float | None:
        return self.mitoses / self.tissue_mm2 if self.tissue_mm2 else None

    @property
    def likely(self) -> tuple[int, int]:
        """The least and the most that a full review is likely to give."""
        if self.chances is None:
            return self.mitoses, self.mitoses + self.near_misses
        least, most = np.searchsorted(self.chances.cumsum(), (_UNLIKELY, 1 - _UNLIKELY)).tolist()
        return self.accepted + least, self.accepted + most

    @property
    def settled(self) -> bool:
        """Whether the undecided candidates are unlikely to change the score of those that she has accepted."""
        if self.chances is None:
            return not self.unreviewed
        _, most = self.likely
        return mitotic_score(most, self.tissue_mm2) == mitotic_score(self.accepted, self.tissue_mm2)

    @property
    def score(self) -> int | None:
        if self.overlapping:
            return None
        return mitotic_score(self.accepted if self.settled else self.mitoses, self.tissue_mm2)

    @property
    def final(self) -> bool:
        held_up = self.scale_in_doubt and self.chances is not None  # a score of format 0001 stays as it was saved
        return self.score is not None and self.settled and self.invasive and not held_up

    def measurements(self) -> list[Measurement]:
        least, most = self.likely
        counts = known(
            "",
            mitoses=self.mitoses,
            accepted=self.accepted,
            undecided=self.undecided,
            unreviewed=self.unreviewed,
            near_misses=self.near_misses,
            likely_least=least,
            likely_most=most,
            mitotic_score=self.score,
            final=self.final,
        )
        return counts + known("", "mm2", tissue=self.tissue_mm2) + known("", "/mm2", density=self.per_mm2)

    def grade(self, tubules: int | None, pleomorphism: int | None) -> int | None:
        """The Nottingham grade. A provisional score gives none."""
        if not (self.final and self.score and tubules and pleomorphism):
            return None
        total = self.score + tubules + pleomorphism
        return 1 if total <= 5 else 2 if total <= 7 else 3


def count(
    fields: Sequence[Detections], threshold: float | None = None, invasive: bool = False, overlapping: bool = False
) -> Count:
    """Fields add up. One that holds over 2 mm² by itself gives its hot spot, since its average would dilute that."""
    figures, unreviewed, near_misses, area = [], 0, 0, 0.0
    for field in fields:
        spot, level = field.hot_spot(threshold), field.level(threshold)
        inside = [field.figures[index] for index in field.in_counted_area(threshold)]
        scores = [figure.score or 0 for figure in inside if figure.accepted is None]
        figures += inside
        unreviewed += sum(score >= level for score in scores)
        near_misses += sum(_NEAR_MISS <= score < level for score in scores)
        area += spot.tissue_mm2 if spot else field.tissue.area_mm2
    verdicts = [figure.accepted for figure in figures]
    return Count(
        tissue_mm2=area,
        accepted=verdicts.count(True),
        rejected=verdicts.count(False),
        undecided=verdicts.count(None),
        unreviewed=unreviewed,
        near_misses=near_misses,
        chances=chances_of_more(figures) if all(field.calibrated for field in fields) else None,
        invasive=invasive,
        overlapping=overlapping,
    )
