"""A simulated reviewer, who is never wrong, goes through cases best first and stops when the score is final."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...histology.counting.count import Count, mitotic_score
from ...histology.counting.hot_spots import COUNTING_AREA_MM2
from ...histology.counting.likely import chances_of_more
from ...histology.detection.blocks import NEAR_MISS
from ...histology.detection.figures import Figure
from ..datasets.fields import LabelledField
from . import matching
from .figures import Evaluation, resampled, share

_CASES = 300
_MOST_BENIGN = 0.9  # of a case's area


@dataclass(frozen=True)
class Offered:
    field: LabelledField
    figures: tuple[Figure, ...]  # best first


def offered(pool: list[LabelledField], found: list[tuple[Figure, ...]]) -> list[Offered]:
    return [
        Offered(field, tuple(figure for figure in figures if (figure.score or 0) >= NEAR_MISS))
        for field, figures in zip(pool, found, strict=True)
    ]


def measure(tumour: list[Offered], benign: list[Offered], report: Evaluation) -> None:
    """Adds its figures. The test fields are rich in mitoses, so benign ones are mixed in to give all three scores."""
    if sum(each.field.area_mm2 for each in (*tumour, *benign)) < COUNTING_AREA_MM2:
        return
    true, given, decisions = np.array([_reviewed(case) for case in _cases(tumour, benign)]).T
    cases, unit = [str(number) for number in range(_CASES)], "simulated cases, which share their fields"
    report.figures.append(share("The right score after a faultless review", true == given, cases, unit))
    report.figures.append(resampled("Decisions until the score is final, median", decisions, cases, unit, np.median))
    report.tables["Simulated faultless review"] = [
        ["True score", "Given 1", "Given 2", "Given 3"],
        *([score, *np.bincount(given[true == score], minlength=4)[1:].tolist()] for score in (1, 2, 3)),
    ]


def _cases(tumour: list[Offered], benign: list[Offered]) -> Iterator[list[Offered]]:
    """Each takes no field twice."""
    rng = np.random.default_rng(0)
    for _ in range(_CASES):
        quiet, busy = ([pool[index] for index in rng.permutation(len(pool))] for pool in (benign, tumour))
        first = _up_to(quiet, rng.uniform(0, _MOST_BENIGN) * COUNTING_AREA_MM2)
        yield _up_to([*first, *busy, *quiet[len(first) :]], COUNTING_AREA_MM2)


def _up_to(pool: list[Offered], area_mm2: float) -> list[Offered]:
    return pool[: np.searchsorted(np.cumsum([each.field.area_mm2 for each in pool]), area_mm2) + 1]


def _reviewed(case: list[Offered]) -> tuple[int | None, int | None, int]:
    """The true score, the one given, and the number of decisions."""
    area = sum(each.field.area_mm2 for each in case)
    figures = [figure for each in case for figure in each.figures]
    truths = np.concatenate([matching.hits(each.field, each.figures) for each in case])
    accepted = decisions = 0
    for index in np.argsort([-(figure.score or 0) for figure in figures], kind="stable"):
        if Count(area, accepted, chances=chances_of_more(figures)).settled:
            break
        figures[index] = replace(figures[index], accepted=bool(truths[index]))
        accepted, decisions = accepted + int(truths[index]), decisions + 1
    return mitotic_score(sum(len(each.field.mitoses) for each in case), area), mitotic_score(accepted, area), decisions
