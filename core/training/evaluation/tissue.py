"""The tissue scores on test fields, by grouped cross-validation, and with each set left out in turn."""

from pathlib import Path

import numpy as np
import pandas as pd

from ...histology.opinion import UNCERTAIN, logits
from ...models.network import sigmoid
from ..datasets import data
from ..recipes import tissue
from .card import Card
from .figures import Estimate, Evaluation, Track, auc, resampled, share

CARDS = {
    "tissue": Card(
        "Experimental: scores how like carcinoma, and like invasive carcinoma, a breast field looks. Two logistic "
        "heads on the mean and spread of frozen DINOv2-small features (Oquab et al. 2023; Apache 2.0).",
        ("bach", "breakhis", "ucsb_breast"),
        "Only BACH has a test split. The other figures come from heads refitted without the group, or the set, that "
        "they score. The scores are calibrated on those held-out scores, "
        f"and {UNCERTAIN[0]} to {UNCERTAIN[1]} is uncertain.",
        (
            "It is not a diagnosis. The figures with a set left out are the ones to expect in another laboratory.",
            "The features were chosen from about thirty options by this same cross-validation, which flatters it.",
            "BACH's groups are runs of file numbers, not patients. UCSB has no patient ids.",
            "The app refuses a few fields as not looking like H&E. These figures score them all the same.",
        ),
    )
}


def measure(name: str, root: Path, track: Track) -> Evaluation:
    report = Evaluation()
    if len(test := tissue.labelled(root, "test")):
        report.figures += _shipped(tissue.features(test, track), test)
    table = tissue.labelled(root)
    given, brightness = tissue.features(table, track), np.array([[data.rgb(path).mean()] for path in table.path])
    report.figures += _refitted("carcinoma", given, table)
    report.figures += _refitted("invasive carcinoma", given, tissue.for_invasive(table))
    alone = tissue.held_out(brightness, table, "group")
    report.figures.append(_auc("AUC for carcinoma from brightness alone, cross-validated", alone, table))
    return report


def _auc(title: str, scores: np.ndarray, table: pd.DataFrame) -> Estimate:
    return resampled(title, np.column_stack([table.malignant, scores]), table.group.to_numpy(), "images", auc)


def _shipped(given: np.ndarray, test: pd.DataFrame) -> list[Estimate]:
    scores, invasive = (sigmoid(logits(head, given)) for head in ("head", "invasive_head"))
    groups = test.group.to_numpy()
    right, sure = (scores > 0.5) == test.malignant.to_numpy(), (scores < UNCERTAIN[0]) | (scores > UNCERTAIN[1])
    figures = [
        _auc("AUC for carcinoma, on test fields", scores, test),
        _auc("AUC for invasive carcinoma, on test fields", invasive, tissue.for_invasive(test)),
        share("Test fields answered as uncertain", ~sure, groups, "images"),
    ]
    return [*figures, share("Accuracy on the rest", right[sure], groups[sure], "images")] if sure.any() else figures


def _refitted(task: str, given: np.ndarray, table: pd.DataFrame) -> list[Estimate]:
    figures = [_auc(f"AUC for {task}, cross-validated", tissue.held_out(given, table, "group"), table)]
    if table.source.nunique() > 1:
        across = tissue.held_out(given, table, "source")
        for source in sorted(set(table.source)):
            own = (table.source == source).to_numpy()
            figures.append(_auc(f"AUC for {task} on {source}, with that set left out", across[own], table[own]))
    return figures
