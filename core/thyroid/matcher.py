"""The learned matcher: how much likelier two signatures are from one gland than from two."""

import functools
import io
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..models import store

FALSE_ALARMS_A_SEARCH = 0.015
LEAST_GALLERY = 10  # a smaller registry, or a one-to-one check, is held to the threshold for this many
_TYPICAL_CONDITION = 2  # another gain and zoom: the one whose spread stands for a whole population


@dataclass(frozen=True, eq=False)
class Metric:
    """A mixture of two-covariance models, one for each way in which a second scan may have been taken."""

    centre: np.ndarray
    axes: np.ndarray  # (conditions, features, features), to directions of unit spread among people
    likeness: np.ndarray  # (conditions, features): correlation of two scans of one person along each
    priors: np.ndarray  # (conditions,)
    rarest: np.ndarray  # squared distance from the centre past which being unusual earns no more credit
    tail: np.ndarray  # the score that 1 impostor in 100 passes, and its rise each time that share falls by e

    def log_density(self, signature: np.ndarray) -> float:
        axes = self.axes[_TYPICAL_CONDITION]
        standard_scores = (signature - self.centre) @ axes
        return float(np.linalg.slogdet(axes).logabsdet - (standard_scores**2).sum() / 2)

    def scores(self, probe: np.ndarray, gallery: np.ndarray) -> np.ndarray:
        """Log-likelihood ratio of one signature against each row of `gallery`."""
        ratios, centred = [], gallery - self.centre
        for axes, likeness, prior in zip(self.axes, self.likeness, self.priors, strict=True):
            one, many = (probe - self.centre) @ axes, centred @ axes
            gain = likeness / (1 - likeness**2)
            squares = (many**2 + one**2) / 2
            ratio = many @ (gain * one) - squares @ (gain * likeness) - np.log1p(-(likeness**2)).sum() / 2
            # Two scans from an unfamiliar scanner are both unusual, and that must not make them one person.
            ratios.append(ratio - np.maximum(squares.sum(axis=1) - self.rarest, 0) / 2 + np.log(prior))
        return np.logaddexp.reduce(ratios)

    def threshold(self, comparisons: int) -> float:
        """The score that keeps a search's false alarms at the same rate however many scans it is compared with."""
        level, slope = self.tail
        return float(level + slope * np.log(0.01 * max(comparisons, LEAST_GALLERY) / FALSE_ALARMS_A_SEARCH))


def metric_for(signature: np.ndarray) -> Metric:
    """Nodules, whole glands and simulated glands vary in different ways, so each has a metric of its own."""
    return max(_metrics(store.folder_of("matcher")), key=lambda metric: metric.log_density(signature))


@functools.cache
def _metrics(_folder: Path) -> list[Metric]:
    stacked = dict(np.load(io.BytesIO(store.load("matcher")[0])))
    return [Metric(**dict(zip(stacked, parts, strict=True))) for parts in zip(*stacked.values(), strict=True)]
