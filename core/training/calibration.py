"""A detector's probabilities and its threshold, from the validation fields."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from ..histology.detection.context import Calibration
from ..histology.detection.figures import centres
from ..models.network import logit
from .datasets import fields
from .evaluation import matching

# Odds fall as mimics crowd in. Ranking is about as good from -0.6 to -1, and too few slides are set aside to fit it.
_CROWDING_PER_LOGIT = {"fast": -0.8}
_THRESHOLDS = np.arange(0.1, 0.9, 0.01)
_SMOOTHED_OVER = 15  # thresholds, since F1 on a hundred mitoses is jagged
_INVERSE_PENALTY = 10


def operating_point(detector: str, root: Path) -> dict[str, Any]:
    """The facts that go with a detector's last network. With nothing to fit them on, its scores stand as they are."""
    validation = fields.load(root, "validation")
    pool = [field for field in validation if field.whole]
    table = pd.concat([_judged(field, detector) for field in pool]) if pool else pd.DataFrame(columns=["mitosis"])
    if table.mitosis.nunique() < 2:
        return {"calibration": asdict(Calibration()), "threshold": 0.5}
    crowding_per_logit = _CROWDING_PER_LOGIT.get(detector, 0)
    chances = left_out_in_turn(table, crowding_per_logit)
    threshold = best_threshold(chances, table.mitosis.to_numpy(), sum(len(field.mitoses) for field in pool))
    left_out = _by_laboratory(pool, table[chances >= threshold])
    return {"calibration": asdict(fitted(table, crowding_per_logit)), "threshold": threshold, "left_out": left_out}


def _by_laboratory(pool: list[fields.LabelledField], counted: pd.DataFrame) -> dict[str, dict[str, float]]:
    summary = {}
    for laboratory in sorted({field.source for field in pool}):
        own_fields = [field for field in pool if field.source == laboratory]
        is_mitosis = counted.mitosis[counted.laboratory == laboratory]
        summary[laboratory] = {
            "mitoses": sum(len(field.mitoses) for field in own_fields),
            "found": int(is_mitosis.sum()),
            "false": int((~is_mitosis).sum()),
            "mm2": round(sum(field.area_mm2 for field in own_fields), 2),
        }
    return summary


def _judged(field: fields.LabelledField, detector: str) -> pd.DataFrame:
    """A row for each figure whose truth is known: not if it is disputed, or unmarked where marks are incomplete."""
    survey = matching.surveyed(field, detector)
    figures, crowding = survey.evidence() if survey else ([], np.empty(0))
    hit, places = matching.hits(field, figures), centres(figures)
    plainly_not = ~field.near(places, field.disputed) if field.complete else field.near(places, field.mimics)
    scores = np.array([figure.score for figure in figures], float)
    table = pd.DataFrame({"laboratory": field.source, "score": scores, "crowding": crowding, "mitosis": hit})
    return table[hit | plainly_not]


def fitted(table: pd.DataFrame, crowding_per_logit: float) -> Calibration:
    """`table` has a row for each figure: its `score`, its `crowding`, and whether it is a `mitosis`."""
    evidence = logit(table.score.to_numpy()) + crowding_per_logit * table.crowding.to_numpy()
    model = LogisticRegression(C=_INVERSE_PENALTY).fit(evidence[:, None], table.mitosis)
    slope, offset = model.coef_.item(), model.intercept_.item()
    return Calibration(round(slope, 3), round(slope * crowding_per_logit, 3), round(offset, 3))


def left_out_in_turn(table: pd.DataFrame, crowding_per_logit: float) -> np.ndarray:
    """Each row's probability by a calibration that never saw its `laboratory`, where the others are enough for one."""
    chances = np.empty(len(table))
    for laboratory in table.laboratory.unique():
        own = (table.laboratory == laboratory).to_numpy()
        others = table[~own] if table[~own].mitosis.nunique() == 2 else table
        calibration = fitted(others, crowding_per_logit)
        chances[own] = calibration.probabilities(table.score.to_numpy()[own], table.crowding.to_numpy()[own])
    return chances


def best_threshold(chances: np.ndarray, is_mitosis: np.ndarray, mitoses: int) -> float:
    """The middle of the best stretch of F1. `mitoses` includes those that were never proposed."""
    counted = chances >= _THRESHOLDS[:, None]
    f1 = 2 * (counted & is_mitosis).sum(axis=1) / (counted.sum(axis=1) + mitoses)
    return round(float(_THRESHOLDS[np.convolve(f1, np.hanning(_SMOOTHED_OVER), "same").argmax()]), 2)
