"""The PCONet paper's table: on copies of the training pictures, then on unseen groups."""

from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support, roc_curve
from sklearn.neighbors import NearestNeighbors

from ...imaging.geometry.crop import Crop
from ...models.network import network
from ...ovary import inputs
from ..datasets import augment, data, ovaries
from .card import Card
from .figures import Curves, Evaluation, Plot, Track, auc, resampled, share

_SETS = ("kaggle_pconet", "web_frames", "mmotu")
_MEASURED = (
    " Measured on turned and zoomed copies of its own training pictures, which is the paper's kind of split, and then "
    "on the `test` groups with MMOTU's normal test ovaries."
)
_PAPER = "Trained with the paper's optimiser, batch and length, on the `train` pictures that have a label." + _MEASURED
_LIMITS = (
    "The polycystic pictures are of ten groups in all, from other sources than the rest, and most labels are "
    "model-labelled.",
    "The baseline shows how much of any figure here the picture's source can explain.",
    "These figures support no claim of clinical accuracy. The score never decides the conclusion.",
)
CARDS = {
    "pconet": Card(
        "PCONet, the experimental second opinion: scores a whole picture from 0 to 1. The paper claims 98.12% "
        "accuracy.",
        _SETS,
        "Trained on the `train` groups less one clip, with simulated ovaries, and with many or few simulated follicles "
        "placed in the same real ovaries." + _MEASURED,
        _LIMITS,
    ),
    "pconet_paper": Card("PCONet by the paper's recipe. The paper claims 98.12% accuracy.", _SETS, _PAPER, _LIMITS),
    "inception": Card("InceptionV3, the paper's comparator. The paper claims 96.56% accuracy.", _SETS, _PAPER, _LIMITS),
}


def _copy(grey: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    size = np.array(grey.shape[::-1])
    turned, _ = augment.tilt(grey, size[None] / 2, rng, 0.3, 1.05)
    return Crop(size / 2, size * rng.uniform(0.85, 1.05), inputs.PCONET_PX).cut(turned)


def _source_only(grey: np.ndarray) -> list[float]:
    """Size and the four corners: nothing of the ovary."""
    corners = cv2.resize(grey, (8, 8), interpolation=cv2.INTER_AREA)[::7, ::7].ravel() / 255
    return [*np.log(grey.shape), *corners]


def _with_normal(root: Path, part: data.Part) -> pd.DataFrame:
    normal = data.rows(root, "ovary/mmotu", part).query("label == 'ovary_normal'")
    return pd.concat([ovaries.classified(root, part), normal.assign(polycystic=False)])


def _describe(report: Evaluation, title: str, truth: np.ndarray, scores: np.ndarray, groups: list[str]) -> Curves:
    called = scores >= 0.5
    report.figures += [
        share(f"Accuracy, {title}", called == truth, groups, "images"),
        resampled(f"AUC, {title}", np.column_stack([truth, scores]), groups, "images", auc),
    ]
    classes = [True, False]
    counts = confusion_matrix(truth, called, labels=classes)
    precision, recall, f1, _ = precision_recall_fscore_support(truth, called, labels=classes, zero_division=0)
    rows: list[list[object]] = [["Truth", "Called polycystic", "Called not", "Precision", "Recall", "F1"]]
    for row, label in enumerate(("Polycystic", "Not polycystic")):
        rows.append([label, *counts[row], precision[row], recall[row], f1[row]])
    report.tables[f"Confusion matrix, {title}"] = rows
    false_positive_rate, true_positive_rate, _ = roc_curve(truth, scores)
    return {title: (false_positive_rate, true_positive_rate)}


def _distance_to_nearest(known: np.ndarray, unseen: np.ndarray) -> np.ndarray:
    distances, _ = NearestNeighbors(n_neighbors=1).fit(known).kneighbors(unseen)
    return distances.ravel() + 1e-6


def measure(name: str, root: Path, track: Track) -> Evaluation:
    def scored(pictures: list[np.ndarray]) -> np.ndarray:
        return np.array([network(name)(inputs.pconet_input(grey)[None])[0, 0] for grey in track(pictures)])

    report, rng = Evaluation(), np.random.default_rng(0)
    seen, known, unseen = ovaries.classified(root, "fit"), _with_normal(root, "train"), _with_normal(root, "test")
    if seen.empty or unseen.empty:
        return report
    copies = [_copy(grey, rng) for grey in ovaries.pictures(seen)]
    curves = _describe(
        report, "copies of training pictures", seen.polycystic.to_numpy(bool), scored(copies), list(seen.group)
    )
    pictures, truth, groups = ovaries.pictures(unseen), unseen.polycystic.to_numpy(bool), list(unseen.group)
    curves |= _describe(report, "unseen groups", truth, scored(pictures), groups)
    train, test = (np.array([_source_only(grey) for grey in pool]) for pool in (ovaries.pictures(known), pictures))
    positive = known.polycystic.to_numpy(bool)
    to_positive, to_negative = _distance_to_nearest(train[positive], test), _distance_to_nearest(train[~positive], test)
    curves |= _describe(
        report, "unseen groups, from size and corners alone", truth, to_negative / (to_positive + to_negative), groups
    )
    report.plots.append(Plot("ROC", "False positive rate", "True positive rate", curves))
    return report
