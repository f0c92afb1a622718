"""The paper's classifiers. Each scores every window of a probe against every person; higher is closer.

scikit-learn is slow to import and the default matcher does without it, so each function imports what it uses.
"""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from .windows import RADON_AND_WAVELET_COLUMNS, RAYLEIGH_COLUMN

if TYPE_CHECKING:
    from sklearn.decomposition import PCA
    from sklearn.preprocessing import StandardScaler

Classifier = Literal["map", "knn", "ks", "kl"]
FeatureSet = Literal["all", "pca", "radon_wavelet"]

_COMPONENTS = 3
_NEIGHBOURS = 3
_RIDGE = 0.05  # six windows cannot fix a covariance, least of all of a thickness that they share


@dataclass(frozen=True, eq=False)
class Projection:
    """Log features to standard scores, and those to three principal components."""

    scaler: "StandardScaler"
    pca: "PCA"

    @classmethod
    def fit(cls, features: np.ndarray) -> "Projection":
        """`features` is (windows, 9), with one window or more."""
        from sklearn.decomposition import PCA
        from sklearn.preprocessing import StandardScaler

        scaler, pca = StandardScaler(), PCA(min(_COMPONENTS, len(features)), svd_solver="full")
        with np.errstate(invalid="ignore", divide="ignore"):  # a lone window has no variance to explain
            pca.fit(scaler.fit_transform(np.log1p(features)))
        return cls(scaler, pca)

    def __call__(self, features: np.ndarray, kept: FeatureSet = "pca") -> np.ndarray:
        """(windows, columns kept). Components that too few windows left undefined are 0."""
        scores = self.scaler.transform(np.log1p(features))
        if kept == "all":
            return scores
        if kept == "radon_wavelet":
            return scores[:, RADON_AND_WAVELET_COLUMNS]
        undefined = _COMPONENTS - self.pca.n_components_
        return np.pad(self.pca.transform(scores), [(0, 0), (0, undefined)])


def window_scores(
    classifier: Classifier, gallery: np.ndarray, owners: np.ndarray, probe: np.ndarray, kept: FeatureSet = "pca"
) -> np.ndarray:
    """(probe windows, people). `owners` numbers the person of each gallery window from 0, with none left out.

    `gallery` and `probe` are (windows, 9). `kept` chooses the features of "map" and "knn"; the other two
    compare Rayleigh parameters alone.
    """
    if classifier in ("ks", "kl"):
        enrolled = np.bincount(owners, gallery[:, RAYLEIGH_COLUMN]) / np.bincount(owners)
        ratio = enrolled / probe[:, RAYLEIGH_COLUMN, None]
        distance = _kolmogorov_smirnov if classifier == "ks" else _kullback_leibler
        return -distance(ratio)
    project = Projection.fit(gallery)
    score = _log_posterior if classifier == "map" else _votes
    return score(project(gallery, kept), owners, project(probe, kept))


def _kolmogorov_smirnov(ratio: np.ndarray) -> np.ndarray:
    """The widest gap between two Rayleigh distribution functions whose parameters have this ratio."""
    ratio = np.minimum(ratio, 1 / ratio).clip(None, 1 - 1e-9)
    return (1 - ratio) * ratio ** (ratio / (1 - ratio))


def _kullback_leibler(ratio: np.ndarray) -> np.ndarray:
    """KL(enrolled || probe), which is the paper's order, from the enrolled parameter over the probe's."""
    return ratio - np.log(ratio) - 1


def _log_posterior(gallery: np.ndarray, owners: np.ndarray, probe: np.ndarray) -> np.ndarray:
    """One Gaussian a person, with equal priors."""
    from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis

    windows_each = np.bincount(owners)
    people = len(windows_each)
    if people == 1:
        return np.zeros((len(probe), 1))
    # The solver wants a row a feature from each person. Copies change neither a mean nor a covariance.
    copies = math.ceil(gallery.shape[1] / windows_each.min())
    gaussians = QuadraticDiscriminantAnalysis(priors=np.full(people, 1 / people), reg_param=_RIDGE)
    gaussians.fit(gallery.repeat(copies, axis=0), owners.repeat(copies))
    return gaussians.predict_log_proba(probe)


def _votes(gallery: np.ndarray, owners: np.ndarray, probe: np.ndarray) -> np.ndarray:
    """Votes among the nearest windows, plus a fraction of one for nearness, to break ties."""
    from sklearn.neighbors import NearestNeighbors

    # Every window is ranked, so that people with no vote have an order too.
    distances, nearest = NearestNeighbors(n_neighbors=len(gallery)).fit(gallery).kneighbors(probe)
    scores = np.zeros((len(probe), owners.max() + 1))
    for row, apart, whose in zip(scores, distances, owners[nearest], strict=True):
        np.maximum.at(row, whose, 1 / (2 + apart))
        np.add.at(row, whose[:_NEIGHBOURS], 1)
    return scores
