"""Chooses the thyroid matcher's settings, its odds and its thresholds on people left out of the fit."""

import dataclasses
import io
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from ...models import store
from ...thyroid.matcher import FALSE_ALARMS_A_SEARCH, LEAST_GALLERY, Metric
from ..datasets.populations import Population, population
from ..evaluation.figures import Track
from ..networks.two_covariance import Choices, Moments, fit

_FOLDS = 5
_TRIED: dict[str, tuple[Any, ...]] = {
    "texture_shrinkage": (0.01, 0.02, 0.04, 0.08),
    "structure_shrinkage": (0.15, 0.3, 0.6, 1.2),
    "appearance_shrinkage": (0.25, 0.5, 1.0, 2.0),
    "measured_rank": (20, 40, 60),
    "appearance_rank": (0, 60, 120, 180),
    "unchanged_share": (1 / 7, 0.3, 0.99),
}
_HALF_PRECISION = ("basis", "axes")

Fold = tuple[Moments, Population]  # what is fitted, and who is left out


@dataclass(frozen=True, eq=False)
class _Trials:
    """Each second scan under each condition, against the other scans of its fold."""

    genuine: np.ndarray
    impostor: np.ndarray  # of the scans as they are, which pass a threshold most often
    retaken_impostor: np.ndarray
    first_of_ten: float

    @property
    def matched(self) -> float:
        return float((self.genuine > np.quantile(self.impostor, 1 - FALSE_ALARMS_A_SEARCH / LEAST_GALLERY)).mean())


def _folds(group: Population, seed: int) -> list[Fold]:
    """People with two scans are dealt out first, so that each fold has its share."""
    rng, paired = np.random.default_rng(seed), np.unique(group.people[: group.pairs])
    people = np.concatenate([rng.permutation(paired), rng.permutation(np.setdiff1d(group.people, paired))])
    left_out = [people[fold::_FOLDS] for fold in range(_FOLDS)]
    return [(Moments.of(group.of(np.setdiff1d(people, own))), group.of(own)) for own in left_out]


def _trials(folds: list[Fold], choices: Choices) -> _Trials:
    genuine, impostor, retaken, firsts = [], [], [], []
    for moments, held in folds:
        metric, rivals = fit(moments, choices), held.people[:, None] != held.people
        gallery = metric.place(held.signatures[0])
        impostor.append(metric.scores(gallery, gallery)[rivals])
        for signatures in held.signatures:
            scores = metric.scores(metric.place(signatures[held.is_second]), gallery)
            own, others = np.diagonal(scores), rivals[held.is_second]
            genuine.append(own)
            retaken.append(scores[others])
            firsts.append((((scores < own[:, None]) & others).sum(axis=1) / others.sum(axis=1)) ** (LEAST_GALLERY - 1))
    first_of_ten = float(np.concatenate(firsts).mean())
    return _Trials(np.concatenate(genuine), np.concatenate(impostor), np.concatenate(retaken), first_of_ten)


def _chosen(folds: list[Fold], track: Track) -> tuple[Choices, list[list[str]]]:
    """One setting at a time, by the sum of the two rates. Also gives what each value scored."""
    choices, table = Choices(), []
    for name in track(list(_TRIED)):
        tried = {value: _trials(folds, dataclasses.replace(choices, **{name: value})) for value in _TRIED[name]}
        best = max(tried, key=lambda value: tried[value].first_of_ten + tried[value].matched)
        choices = dataclasses.replace(choices, **{name: best})
        for value, trials in tried.items():
            rates = f"{trials.first_of_ten:.3f}", f"{trials.matched:.3f}"
            table.append([name.replace("_", " "), f"{value:.3g}", *rates, "chosen" if value == best else ""])
    return choices, table


def _calibrated(metric: Metric, trials: _Trials) -> Metric:
    """Impostors' scores fall off about exponentially, which gives the threshold for any size of registry."""
    scores = np.concatenate([trials.genuine, trials.retaken_impostor])
    is_genuine = np.arange(len(scores)) < len(trials.genuine)
    rule = LogisticRegression(class_weight="balanced").fit(scores[:, None], is_genuine)
    slope, offset = rule.coef_[0, 0], rule.intercept_[0]
    impostor = slope * trials.impostor + offset
    level = np.percentile(impostor, 99)
    tail = np.array([level, (impostor[impostor >= level] - level).mean()])
    return dataclasses.replace(metric, calibration=np.array([slope, offset]), tail=tail)


def train(root: Path, out: Path, seed: int, track: Track) -> Path:
    group = population(root, seed, track)
    folds = _folds(group, seed)
    choices, table = _chosen(folds, track)
    metric = _calibrated(fit(Moments.of(group), choices), _trials(folds, choices))
    arrays: dict[str, Any] = {
        part: np.asarray(values, np.float16 if part in _HALF_PRECISION else np.float32)
        for part, values in vars(metric).items()
    }
    packed = io.BytesIO()
    np.savez(packed, **arrays)
    facts = {"command": f"echoslide train matcher --data DATA --seed {seed}", "cross_validation": table}
    store.save(out / "matcher", "model.npz", packed.getvalue(), facts)
    return out / "matcher"
