"""Allows for a scanner that the matcher was not fitted to, from the enrolled scans themselves.

All scans from such a scanner are unusual in the same way, and that must not make them one person.
"""

from dataclasses import dataclass

import numpy as np

from .matcher import LEAST_GALLERY, Metric, Placed

_MOST_SAMPLED = 60  # scans, which are compared with each other
_STRANGERS_REACH = 2.8  # standard deviations
_LEAST_SPREAD, _MOST_DISCOUNT = 2.0, 4.0  # in log odds


@dataclass(frozen=True, eq=False)
class Cohort:
    metric: Metric
    mean: Placed
    unfamiliar: float  # from 0 to 1: how far the origin moves to that mean
    scans: Placed  # as seen from there
    discount: float  # taken off every score, where different enrolled people look alike

    @classmethod
    def of(cls, metric: Metric, scans: Placed, owners: np.ndarray) -> "Cohort":
        """`owners` numbers the person of each scan. A mean that chance could explain changes nothing."""
        mean = scans.mean()
        by_chance = float(metric.rarest) / (len(np.unique(owners)) * float(mean.distances[0]) + 1e-9)
        unfamiliar = float(np.clip(2 * (1 - by_chance), 0, 1))
        moved, discount = scans.towards(mean, unfamiliar), 0.0
        sample = np.unique(np.linspace(0, len(owners) - 1, _MOST_SAMPLED).astype(int))
        rivals = owners[sample, None] != owners[sample]
        if unfamiliar and rivals.any():
            strangers = metric.scores(moved.rows(sample), moved.rows(sample))[rivals]
            # By quantiles and with a limit, so that one person enrolled under two names does not silence every match.
            middle, upper = np.percentile(strangers, (50, 84)).tolist()
            reach = middle + _STRANGERS_REACH * max(upper - middle, _LEAST_SPREAD)
            discount = unfamiliar * float(np.clip(reach - metric.threshold(LEAST_GALLERY), 0, _MOST_DISCOUNT))
        return cls(metric, mean, unfamiliar, moved, discount)

    def scores(self, signatures: np.ndarray) -> np.ndarray:
        """(signatures, enrolled scans): natural logs of the odds for one person."""
        probes = self.metric.place(signatures).towards(self.mean, self.unfamiliar)
        return self.metric.scores(probes, self.scans) - self.discount
