"""Detections against labelled mitoses, one to one, and the threshold that matches them best."""

from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

from ...errors import EchoslideError
from ...histology.detect import Survey
from ...histology.detection.figures import Figure, centres
from ...imaging import geometry
from ...imaging.scan import Scale, Scan
from ..datasets import fields
from .figures import Track

RADIUS_UM = 7.5
_LEVELS = np.linspace(0.05, 0.97, 47)


def near_to(figures: list[Figure], points: np.ndarray, field: fields.LabelledField) -> np.ndarray:
    return geometry.distances(centres(figures), points) * field.um_per_px <= RADIUS_UM


def tally(field: fields.LabelledField, figures: tuple[Figure, ...], threshold: float) -> tuple[int, int, int]:
    """Matched, reported and true mitoses."""
    near = near_to([figure for figure in figures if figure.kind(threshold) == "mitotic"], field.mitoses, field)
    return int(near[linear_sum_assignment(near, maximize=True)].sum()), near.shape[0], near.shape[1]


def f1(counts: np.ndarray) -> float:
    return float(2 * counts[:, 0].sum() / max(counts[:, 1:].sum(), 1))


def tally_by_level(pool: list[fields.LabelledField], found: list[tuple[Figure, ...]]) -> np.ndarray:
    return np.array(
        [[tally(field, figures, level) for field, figures in zip(pool, found, strict=True)] for level in _LEVELS]
    )


def detected(name: str, pool: list[fields.LabelledField], track: Track) -> list[tuple[Figure, ...]]:
    scans = [Scan("", field.pixels, Scale.square(field.um_per_px / 1000, "")) for field in pool]
    return [_figures(scan, "fast" if name == "mitosis" else name) for scan in track(scans)]


def _figures(scan: Scan, model: str) -> tuple[Figure, ...]:
    try:
        return Survey(scan, model, _LEVELS[0]).finish().figures()
    except EchoslideError:  # a picture that is refused has all of its mitoses missed
        return ()


def best_threshold(name: str, root: Path) -> float:
    """The middle of the best stretch of F1 on the validation fields; one half where there are none."""
    pool = fields.load(root, "validation", "*_fields")
    if not pool:
        return 0.5
    scores = [f1(counts) for counts in tally_by_level(pool, detected(name, pool, iter))]
    return round(float(_LEVELS[np.convolve(scores, np.ones(5), "same").argmax()]), 2)
