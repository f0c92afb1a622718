"""Detections against labelled mitoses, one to one."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from ...errors import EchoslideError
from ...histology.detect import Survey
from ...histology.detection.figures import Figure, centres
from ...imaging import geometry
from ...imaging.scan import Scale, Scan
from ..datasets import fields
from . import ranking
from .figures import Track

RADIUS_UM = 7.5
MATCHED, REPORTED, TRUE = range(3)  # the columns of a tally


def near_to(figures: Sequence[Figure], points: np.ndarray, field: fields.LabelledField) -> np.ndarray:
    return geometry.distances(centres(figures), points) * field.um_per_px <= RADIUS_UM


def hits(field: fields.LabelledField, figures: Sequence[Figure]) -> np.ndarray:
    """For each figure, best first, whether it is on a mitosis that no better one has taken."""
    return ranking.hits(-geometry.distances(centres(figures), field.mitoses) * field.um_per_px, -RADIUS_UM)


def tally(field: fields.LabelledField, figures: Sequence[Figure], threshold: float) -> tuple[int, int, int]:
    """Matched, reported and true mitoses."""
    near = near_to([figure for figure in figures if figure.kind(threshold) == "mitotic"], field.mitoses, field)
    return int(near[linear_sum_assignment(near, maximize=True)].sum()), near.shape[0], near.shape[1]


def f1(counts: np.ndarray) -> float:
    """Of rows of tallies."""
    return float(2 * counts[:, MATCHED].sum() / max(counts[:, [REPORTED, TRUE]].sum(), 1))


def surveyed(field: fields.LabelledField, detector: str) -> Survey | None:
    """Down to the faintest figure. None for a picture that is refused, all of whose mitoses are missed."""
    try:
        survey = Survey(Scan("", field.pixels, Scale.square(field.um_per_px / 1000, "")), detector, least=0)
    except EchoslideError:
        return None
    return survey.finish()


def detected(detector: str, pool: list[fields.LabelledField], track: Track) -> list[tuple[Figure, ...]]:
    surveys = (surveyed(field, detector) for field in track(pool))
    return [survey.figures() if survey else () for survey in surveys]
