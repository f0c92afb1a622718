"""Measured figures, each with a 95% interval and its number of cases."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import stats
from sklearn.metrics import roc_auc_score

Track = Callable[[Sequence[Any]], Iterable[Any]]
Curves = dict[str, tuple[Sequence[float] | np.ndarray, Sequence[float] | np.ndarray]]

_RESAMPLES = 500
_ENOUGH_GROUPS = 8


@dataclass(frozen=True)
class Estimate:
    name: str
    value: float
    low: float
    high: float
    cases: str

    @property
    def text(self) -> str:
        return f"{self.value:.3f} ({self.low:.3f} to {self.high:.3f})"


@dataclass(frozen=True)
class Plot:
    title: str
    x: str
    y: str
    curves: Curves


@dataclass
class Evaluation:
    figures: list[Estimate] = field(default_factory=list)
    tables: dict[str, list[list[Any]]] = field(default_factory=dict)  # by title; the first row is the header
    plots: list[Plot] = field(default_factory=list)


def resampled(
    name: str,
    rows: Any,
    groups: Sequence[str] | np.ndarray,
    unit: str,
    statistic: Callable[[np.ndarray], Any] = np.mean,
) -> Estimate:
    """A bootstrap over groups. With too few for that it is over cases, which is too narrow, and says so."""
    rows = np.asarray(rows, float)
    _, numbers = np.unique(groups, return_inverse=True)
    count = int(numbers.max()) + 1
    by_group = count >= _ENOUGH_GROUPS
    members = [np.flatnonzero(numbers == n) for n in range(count)] if by_group else list(np.arange(len(rows))[:, None])
    rng = np.random.default_rng(0)
    draws = (
        np.concatenate([members[n] for n in rng.integers(len(members), size=len(members))]) for _ in range(_RESAMPLES)
    )
    low, high = np.nanpercentile([statistic(rows[draw]) for draw in draws], (2.5, 97.5))
    cases = f"{len(rows)} {unit}"
    if count < len(rows):
        cases += " of 1 group" if count == 1 else f" of {count} groups"
        if not by_group:
            cases += " †"
    return Estimate(name, float(statistic(rows)), float(low), float(high), cases)


def share(name: str, hits: Any, groups: Sequence[str] | np.ndarray, unit: str) -> Estimate:
    """A bootstrap has no width at 0 or 1, so the interval is at least Wilson's."""
    figure = resampled(name, hits, groups, unit)
    low, high = stats.binomtest(round(figure.value * len(hits)), len(hits)).proportion_ci(method="wilson")
    return Estimate(name, figure.value, min(figure.low, float(low)), max(figure.high, float(high)), figure.cases)


def rate(name: str, counts: np.ndarray, sizes: Sequence[float], groups: Sequence[str], unit: str) -> Estimate:
    """Events to a unit of size. A bootstrap has no width at 0, so the interval reaches at least Poisson's top."""
    figure = resampled(name, np.column_stack([counts, sizes]), groups, unit, ratio)
    high = stats.gamma.ppf(0.975, np.sum(counts) + 1) / sum(sizes)
    return Estimate(name, figure.value, figure.low, max(figure.high, float(high)), figure.cases)


def ratio(rows: np.ndarray) -> float:
    """Of the sums of two columns."""
    above, below = rows.sum(axis=0)
    return float(above / max(below, 1e-9))


def auc(rows: np.ndarray) -> float:
    """Of rows of [truth, score]. NaN where they are all of one class, as a resample may be."""
    truth, scores = rows.T
    return float(roc_auc_score(truth, scores)) if len(np.unique(truth)) == 2 else np.nan
