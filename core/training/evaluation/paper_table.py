"""The experiments of Seabra and Fred, repeated: ten people, six windows to train on and three to test."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import cross_val_predict

from ...thyroid import windows
from ...thyroid.classifiers import Classifier, FeatureSet, Projection, window_scores
from ..datasets import thyroids

_PEOPLE = 10
_TRAINING_WINDOWS, _WINDOWS = 6, 9
_FEATURES = len(windows.FEATURES)
_CLAIMS: dict[tuple[Classifier, FeatureSet], tuple[float, float]] = {
    ("knn", "all"): (0.50, 0.27),
    ("knn", "pca"): (0.57, 0.17),
    ("knn", "radon_wavelet"): (0.43, 0.17),
    ("map", "all"): (0.20, 0.20),
    ("map", "pca"): (0.90, 0.70),
    ("map", "radon_wavelet"): (0.70, 0.37),
    ("ks", "all"): (0.70, 0.17),
    ("kl", "all"): (0.70, 0.20),
}


def _features(pairs: list[thyroids.Pair]) -> tuple[np.ndarray, np.ndarray]:
    """(people, windows, features) of each side, for the people whose two pictures both hold nine windows."""
    firsts, seconds = [], []
    for pair in pairs:
        first, second = (windows.describe(picture.lobe(), _WINDOWS).features for picture in pair)
        if len(first) == len(second) == _WINDOWS:
            firsts.append(first)
            seconds.append(second)
    shape = (-1, _WINDOWS, _FEATURES)
    return np.reshape(firsts, shape), np.reshape(seconds, shape)


def _rate(train: np.ndarray, test: np.ndarray, classifier: Classifier, kept: FeatureSet, draws: int = 20) -> float:
    if len(train) < _PEOPLE:
        return np.nan
    rng, hits = np.random.default_rng(0), []
    owners, truth = (np.repeat(np.arange(_PEOPLE), side.shape[1]) for side in (train, test))
    for _ in range(draws):
        chosen = rng.choice(len(train), _PEOPLE, replace=False)
        gallery, probes = train[chosen].reshape(-1, _FEATURES), test[chosen].reshape(-1, _FEATURES)
        scores = window_scores(classifier, gallery, owners, probes, kept)
        hits.append(scores.argmax(axis=1) == truth)
    return float(np.mean(hits))


def _leave_one_out(features: np.ndarray) -> float:
    places = range(features.shape[1])
    return float(np.mean([_rate(np.delete(features, n, axis=1), features[:, [n]], "map", "pca", 5) for n in places]))


def table(pairs: list[thyroids.Pair]) -> list[list[object]]:
    real = _features(pairs)
    simulated = _features([(thyroids.simulated(n, 0), thyroids.simulated(n, 0, left=True)) for n in range(500, 530)])
    rows: list[list[object]] = [
        [
            "Classifier", "Features", "Claimed, same lobe", "Claimed, other lobe",
            f"Same image ({len(real[0])} nodules)", "Second image",
            f"Simulated, same lobe ({len(simulated[0])} people)", "Simulated, other lobe",
        ]
    ]  # fmt: skip
    for (classifier, kept), claims in _CLAIMS.items():
        rates = [
            _rate(first[:, :_TRAINING_WINDOWS], other[:, _TRAINING_WINDOWS:], classifier, kept)
            for first, second in (real, simulated)
            for other in (first, second)
        ]
        rows.append([classifier, "Rayleigh" if classifier in ("ks", "kl") else kept, *claims, *rates])
    pooled = [
        _leave_one_out(part)
        for first, second in (real, simulated)
        for part in (first, np.concatenate([first, second], 1))
    ]
    return [*rows, ["map, leave one out (the second of each pair pools both)", "pca", 0.88, 0.92, *pooled]]


def sexes(root: Path) -> tuple[np.ndarray, list[str]] | None:
    """Rows of [male, score] from a linear rule on two components, cross-validated over the `train` cases."""
    if not (root / thyroids.NODULES / "cases.csv").exists():
        return None
    sex = pd.read_csv(root / thyroids.NODULES / "cases.csv").set_index("group").sex
    pictures = {p.person: p for p in thyroids.panes(root, "train").values() if sex.get(p.person) in ("F", "M")}
    described = {person: windows.describe(picture.lobe()).features for person, picture in pictures.items()}
    means = {person: features.mean(axis=0) for person, features in described.items() if len(features)}
    features, male = np.array(list(means.values())), (sex[list(means)] == "M").to_numpy()
    two_components = Projection.fit(features)(features)[:, :2]
    scores = cross_val_predict(LinearDiscriminantAnalysis(), two_components, male, cv=5, method="decision_function")
    return np.column_stack([male, scores]), list(means)
