"""Fits the thyroid matcher's metric in closed form."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag, eigh

from ...thyroid.matcher import Metric
from ...thyroid.signature import APPEARANCE, MEASURED, STRUCTURE
from ..datasets.populations import Population
from ..datasets.retakes import CONDITIONS

_COMPONENTS = 240  # of the appearance
_RAREST_PERCENTILE = 98
_MOST_LIKENESS = 0.97
_WHITENER_SHRINKAGE = 0.08


@dataclass(frozen=True)
class Choices:
    """What cross-validation settles. A shrinkage is a share of the features' own variance."""

    texture_shrinkage: float = 0.08
    structure_shrinkage: float = 0.6
    appearance_shrinkage: float = 0.5
    measured_rank: int = 40
    appearance_rank: int = 120
    unchanged_share: float = 0.3  # of the mixture: a second scan taken as the first was


@dataclass(frozen=True, eq=False)
class Moments:
    """All that a fit needs of a population, whatever is chosen."""

    centre: np.ndarray
    basis: np.ndarray
    measured: np.ndarray  # covariances, as `Population` gives them
    appearance: np.ndarray
    whitener: np.ndarray
    rarest: np.ndarray

    @classmethod
    def of(cls, group: Population) -> "Moments":
        centre = group.signatures[0].mean(axis=0)
        centred = group.signatures - centre
        basis, measured = (
            _components(np.concatenate(centred[..., APPEARANCE])),
            group.covariances(centred[..., MEASURED]),
        )
        among = measured[1].mean(axis=0) + _WHITENER_SHRINKAGE * np.diag(np.diag(measured[1, 0]) + 1e-9)
        whitener = np.linalg.cholesky(np.linalg.inv(among))
        rarest = np.percentile(((centred[0, :, MEASURED] @ whitener) ** 2).sum(axis=1), _RAREST_PERCENTILE)
        return cls(centre, basis, measured, group.covariances(centred[..., APPEARANCE] @ basis), whitener, rarest)


def _components(rows: np.ndarray) -> np.ndarray:
    """The leading principal axes of the standardised rows, rounded as they are stored."""
    spread, count = rows.std(axis=0) + 1e-3, rows.shape[1]
    _, axes = eigh((rows / spread).T @ (rows / spread), subset_by_index=(count - _COMPONENTS, count - 1))
    return np.asarray(axes / spread[:, None]).astype(np.float16).astype(np.float32)


def fit(moments: Moments, choices: Choices) -> Metric:
    """Not yet calibrated. The measured features and the appearance are taken as independent, so their scores add."""
    variances = np.diag(moments.measured[1, 0])
    shrinkage = np.full(len(variances), choices.texture_shrinkage)
    shrinkage[STRUCTURE] = choices.structure_shrinkage
    appearance_ridge = np.full(_COMPONENTS, choices.appearance_shrinkage * np.diag(moments.appearance[1, 0]).mean())
    parts = (
        _directions(moments.measured, shrinkage * variances, choices.measured_rank),
        _directions(moments.appearance, appearance_ridge, choices.appearance_rank),
    )
    changed = (1 - choices.unchanged_share) / (len(CONDITIONS) - 1)
    return Metric(
        centre=moments.centre,
        basis=moments.basis,
        axes=np.array([block_diag(*own) for own in zip(*(axes for axes, _ in parts), strict=True)], np.float32),
        likeness=np.hstack([likeness for _, likeness in parts]),
        priors=np.array([choices.unchanged_share, *[changed] * (len(CONDITIONS) - 1)]),
        whitener=moments.whitener,
        rarest=moments.rarest,
        calibration=np.array([1.0, 0]),
        tail=np.zeros(2),
    )


def _directions(covariances: np.ndarray, ridge: np.ndarray, rank: int) -> tuple[np.ndarray, np.ndarray]:
    """For each condition, the axes along which two scans of one person are most alike, and how alike."""
    within, among = covariances + np.diag(ridge + 1e-9)
    shares, axes = eigh(within, among)
    return axes[..., :rank], np.clip(1 - shares[:, :rank], 0, _MOST_LIKENESS)
