"""Benign against malignant, by grouped cross-validation and with each set tested on the other."""

from pathlib import Path

import numpy as np

from ...histology.opinion import UNCERTAIN
from ...models.network import sigmoid
from ..datasets import data
from ..recipes import tissue
from .card import Card
from .figures import Evaluation, Track, auc, resampled, share

CARDS = {
    "tissue": Card(
        "Experimental: scores how like the malignant examples a breast field looks. A logistic head on frozen "
        "DINOv2-small features (Oquab et al. 2023; Apache 2.0).",
        ("breakhis", "ucsb_breast"),
        "These sets have no test split. Each figure comes from heads refitted without the group, or the set, that "
        f"they score. The score is calibrated on those held-out scores, "
        f"and {UNCERTAIN[0]} to {UNCERTAIN[1]} is uncertain.",
        (
            "It is not a diagnosis, and it does not carry over from one laboratory to another: see the figures.",
            "The features were chosen from about twenty options by this same cross-validation, which flatters it.",
            "About a hundred pictures stand behind it. UCSB has no patient ids.",
        ),
    )
}


def measure(name: str, root: Path, track: Track) -> Evaluation:
    table, report = tissue.labelled(root).reset_index(), Evaluation()
    given, truth, groups = tissue.features(table, track), table.malignant.to_numpy(), table.group.to_numpy()
    brightness = np.array([[data.rgb(path).mean()] for path in table.path])

    def add_auc(title: str, scores: np.ndarray, kept: np.ndarray) -> None:
        report.figures.append(resampled(title, np.column_stack([truth, scores])[kept], groups[kept], "images", auc))

    logits, everything = tissue.held_out(given, table, "group"), np.ones(len(table), bool)
    add_auc("AUC, cross-validated", logits, everything)
    add_auc("AUC, from brightness alone, cross-validated", tissue.held_out(brightness, table, "group"), everything)
    if table.source.nunique() > 1:
        across = tissue.held_out(given, table, "source")
        for source in sorted(set(table.source)):
            own = (table.source == source).to_numpy()
            add_auc(f"AUC on {source}, cross-validated", logits, own)
            add_auc(f"AUC on {source}, from darkness alone", -brightness.ravel(), own)
            add_auc(f"AUC on {source}, trained on the other", across, own)
    scores = sigmoid(tissue.calibration(given, table) * logits)
    right, sure = (logits > 0) == truth, (scores < UNCERTAIN[0]) | (scores > UNCERTAIN[1])
    report.figures.append(share("Accuracy, cross-validated", right, groups, "images"))
    report.figures.append(share("Answered as uncertain", ~sure, groups, "images"))
    if sure.any():
        report.figures.append(share("Accuracy of the rest", right[sure], groups[sure], "images"))
    return report
