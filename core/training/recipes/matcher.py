"""Fits the thyroid matcher in closed form, and sets its threshold on people left out of the fit."""

import dataclasses
import io
from pathlib import Path
from typing import Any

import numpy as np
from scipy.linalg import eigh
from sklearn.model_selection import GroupKFold

from ...models import store
from ...thyroid.matcher import Metric
from ..datasets.populations import PRIORS, Population, populations
from ..evaluation.figures import Track

_SHRINKAGE = 0.08
_FOLDS = 5
_BORROWED_PEOPLE = 6
_RAREST_PERCENTILE = 98
_MOST_LIKENESS = 0.97


def fit(group: Population, nodules: Population) -> Metric:
    """A population of few people borrows most of its covariances from the nodules."""
    people = len(set(group.people))
    own = people / (people + _BORROWED_PEOPLE)
    within, among = own * group.covariances() + (1 - own) * nodules.covariances()
    ridge = _SHRINKAGE * np.diag(np.diag(among[0]))
    shares, axes = eigh(within + ridge, among + ridge)  # one problem for each condition
    centre = group.everyone.mean(axis=0)
    rarest = np.percentile((((group.everyone - centre) @ axes[0]) ** 2).sum(axis=1), _RAREST_PERCENTILE)
    return Metric(centre, axes, np.clip(1 - shares, 0, _MOST_LIKENESS), PRIORS, rarest, np.zeros(2))


def _tail(group: Population, nodules: Population) -> np.ndarray:
    """Impostors' scores fall off about exponentially. The tail is measured on people left out of the fit."""
    folds, impostors = GroupKFold(min(len(set(group.people)), _FOLDS)), []
    for fitted, left_out in folds.split(group.people, groups=group.people):
        rest = group.where(fitted)
        metric = fit(rest, rest if group is nodules else nodules)
        for person, probe in zip(group.people[left_out], group.second[0, left_out], strict=True):
            impostors.append(metric.scores(probe, np.concatenate([group.first[group.people != person], group.others])))
    scores = np.concatenate(impostors)
    level = np.percentile(scores, 99)
    return np.array([level, (scores[scores >= level] - level).mean()])


def calibrated(groups: list[Population]) -> list[Metric]:
    """No threshold is laxer than the nodules', which rests on the most people."""
    tails = [_tail(group, groups[0]) for group in groups]
    return [
        dataclasses.replace(fit(group, groups[0]), tail=np.maximum(tail, tails[0]))
        for group, tail in zip(groups, tails, strict=True)
    ]


def train(root: Path, out: Path, seed: int, track: Track) -> Path:
    metrics = [dataclasses.asdict(metric) for metric in calibrated(populations(root, seed))]
    stacked: dict[str, Any] = {part: np.array([metric[part] for metric in metrics], np.float32) for part in metrics[0]}
    packed = io.BytesIO()
    np.savez(packed, **stacked)
    facts = {"command": f"echoslide train matcher --data DATA --seed {seed}"}
    store.save(out / "matcher", "model.npz", packed.getvalue(), facts)
    return out / "matcher"
