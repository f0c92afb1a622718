"""The learned matcher: how much likelier two signatures are from one gland than from two."""

import functools
import io
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from ..errors import EchoslideError
from ..models import store
from .signature import APPEARANCE, MEASURED

FALSE_ALARMS_A_SEARCH = 0.015
LEAST_GALLERY = 10  # a smaller registry, or a one-to-one check, is held to the threshold for this many
_STRANGENESS_WEIGHT = 0.2  # of a squared distance, taken off the model's own score


@dataclass(frozen=True, eq=False)
class Placed:
    """Signatures as the metric sees them."""

    coordinates: np.ndarray  # (conditions, scans, rank)
    whitened: np.ndarray  # (scans, measured features), in standard deviations

    def joined(self, more: "Placed") -> "Placed":
        return Placed(np.hstack([self.coordinates, more.coordinates]), np.vstack([self.whitened, more.whitened]))

    def mean(self) -> "Placed":
        return Placed(self.coordinates.mean(axis=1, keepdims=True), self.whitened.mean(axis=0, keepdims=True))

    def rows(self, chosen: np.ndarray) -> "Placed":
        return Placed(self.coordinates[:, chosen], self.whitened[chosen])

    def towards(self, origin: "Placed", share: float) -> "Placed":
        """As seen from that share of the way to another origin."""
        if not share:
            return self
        return Placed(self.coordinates - share * origin.coordinates, self.whitened - share * origin.whitened)

    @property
    def distances(self) -> np.ndarray:
        """Squared, from the origin."""
        return np.asarray((self.whitened**2).sum(axis=1))


@dataclass(frozen=True, eq=False)
class Metric:
    """A mixture of two-covariance models, one for each way in which a second scan may have been taken."""

    centre: np.ndarray
    basis: np.ndarray  # (appearance features, components)
    axes: np.ndarray  # (conditions, measured features and components, rank), to directions of unit spread
    likeness: np.ndarray  # (conditions, rank): correlation of two scans of one person along each
    priors: np.ndarray  # (conditions,)
    whitener: np.ndarray  # of the measured features
    rarest: np.ndarray  # the squared distance from the centre that few of the scans it was fitted to pass
    calibration: np.ndarray  # slope and offset, from the model's own scores to log odds that held on other people
    tail: np.ndarray  # the score that 1 impostor in 100 passes, and its rise each time that share falls by e

    def place(self, signatures: np.ndarray) -> Placed:
        """`signatures` is (scans, features)."""
        centred = signatures - self.centre
        reduced = np.hstack([centred[:, MEASURED], centred[:, APPEARANCE] @ self.basis])
        return Placed(reduced @ self.axes, centred[:, MEASURED] @ self.whitener)

    def scores(self, probes: Placed, gallery: Placed) -> np.ndarray:
        """(probes, gallery): natural logs of the odds for one person, among scans like those that it was fitted to."""
        gain = self.likeness / (1 - self.likeness**2)
        own, theirs = ((each.coordinates**2 @ (gain * self.likeness)[..., None]) / 2 for each in (probes, gallery))
        constant = np.log(self.priors) - np.log1p(-(self.likeness**2)).sum(axis=1) / 2
        shared = (probes.coordinates * gain[:, None]) @ gallery.coordinates.swapaxes(1, 2)
        ratio = np.logaddexp.reduce(shared - own - theirs.swapaxes(1, 2) + constant[:, None, None])
        still_strange = np.maximum(np.minimum(probes.distances[:, None], gallery.distances) - self.rarest, 0)
        slope, offset = self.calibration
        return np.asarray(slope * (ratio - _STRANGENESS_WEIGHT * still_strange) + offset)

    def threshold(self, comparisons: int) -> float:
        """The score that keeps a search's false alarms at the same rate however many scans it is compared with."""
        level, slope = self.tail
        return float(level + slope * np.log(0.01 * max(comparisons, LEAST_GALLERY) / FALSE_ALARMS_A_SEARCH))


def metric() -> Metric:
    return _loaded(store.folder_of("matcher"))


@functools.cache
def _loaded(_folder: Path) -> Metric:
    parts = np.load(io.BytesIO(store.load("matcher")[0]))
    if set(parts) != {field.name for field in fields(Metric)}:
        raise EchoslideError("This matcher was fitted by another version. Run `echoslide train matcher` again.")
    return Metric(**{name: values.astype(np.float32) for name, values in parts.items()})
