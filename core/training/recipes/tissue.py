"""Carcinoma, and invasive carcinoma, against the rest: a logistic head each on frozen DINOv2 features."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold
from sklearn.preprocessing import StandardScaler

from ...histology import opinion
from ...models import store
from ...models.network import forget_loaded
from ..datasets import data
from ..evaluation.figures import Track

_BLOCKS = (5, 7, 9, 11)
_PENALTY = 15.0
_CALIBRATION_PENALTY = 0.1
_MOST_FOLDS = 10
_FOR_THE_DETECTOR = ("_alarms", "_quiet")  # benign too, but cut from another set's fields
_BENIGN, _INVASIVE = ("normal", "benign"), ("invasive", "malignant")  # the sets that say only "malignant" are invasive
_MALIGNANT = ("in_situ", *_INVASIVE)
_IMAGENET_MEAN = np.array([124, 116, 104], np.float32)
_IMAGENET_SPREAD = np.array([58.4, 57.1, 57.4], np.float32)


def labelled(root: Path, part: data.Part = "train") -> pd.DataFrame:
    """Every set with these labels, and BreakHis as its publisher lays it out, all of which is for training."""
    tables = [
        data.rows(root, f"histology/{folder.name}", part).assign(source=folder.name)
        for folder in sorted((root / "histology").glob("*"))
        if not folder.name.endswith(_FOR_THE_DETECTOR)
    ]
    # SOB_M_DC-14-2523-400-001.png: malignant, ductal carcinoma, slide 14-2523. Letters after a slide's number are
    # further slides of one patient.
    rows = []
    for path in sorted(root.rglob("SOB_[BM]_*.png")) if part == "train" else []:
        kind, year, slide, *_ = path.stem.split("-")
        label = "malignant" if kind.startswith("SOB_M") else "benign"
        rows.append((path, label, f"{year}-{slide}".rstrip("ABCDEFG")))
    table = pd.concat([*tables, pd.DataFrame(rows, columns=["path", "label", "group"]).assign(source="BreakHis")])
    table = table[table.label.isin(_BENIGN + _MALIGNANT)].drop_duplicates("path").reset_index(drop=True)
    table = table.assign(malignant=table.label.isin(_MALIGNANT), invasive=table.label.isin(_INVASIVE))
    if part == "train":
        data.require(table.malignant.nunique() == 2, root, "histology/<set> with labels", "a BreakHis folder")
    return table


def for_invasive(table: pd.DataFrame) -> pd.DataFrame:
    """The functions below all learn the column `malignant`."""
    return table.assign(malignant=table.invasive)


def features(table: pd.DataFrame, track: Track) -> np.ndarray:
    scales = table.filter(like="um_per_px").max(axis=1).fillna(0)  # 0 where a set gives none
    pictures = track(list(zip(table.path, scales, strict=True)))
    return np.array([opinion.pooled(opinion.feature_map(data.rgb(path), um_per_px)) for path, um_per_px in pictures])


def _balanced_weights(table: pd.DataFrame) -> np.ndarray:
    """A weight a picture, such that each class counts alike, and each group within it."""
    share_of_group = 1 / table.groupby(["group", "malignant"]).path.transform("size")
    share_of_class = share_of_group / share_of_group.groupby(table.malignant).transform("sum")
    return (share_of_class * share_of_group.sum() / 2).to_numpy()


def fit(given: np.ndarray, table: pd.DataFrame, penalty: float = _PENALTY) -> np.ndarray:
    """Weights for the columns of `given`, which is (pictures, features), then the bias. Malignant is positive."""
    scaler, head = StandardScaler(), LogisticRegression(C=1 / penalty, max_iter=1000)
    head.fit(scaler.fit_transform(given.astype(float)), table.malignant, sample_weight=_balanced_weights(table))
    # With the scaling folded in, the app needs no scikit-learn to apply the head.
    weights = head.coef_[0] / scaler.scale_
    return np.append(weights, head.intercept_[0] - weights @ scaler.mean_)


def held_out(given: np.ndarray, table: pd.DataFrame, by: str) -> np.ndarray:
    """Each picture's logit from a head that never saw its group, or its source. 0 where the rest lack a class."""
    logits, folds = np.zeros(len(table)), min(table[by].nunique(), _MOST_FOLDS)
    if folds < 2:
        return logits
    for fitted, scored in GroupKFold(folds).split(given, groups=table[by]):
        if table.malignant.iloc[fitted].nunique() == 2:
            *weights, bias = fit(given[fitted], table.iloc[fitted])
            logits[scored] = given[scored] @ weights + bias
    return logits


def calibration(given: np.ndarray, table: pd.DataFrame) -> float:
    """The slope that makes logits honest on unseen groups and unseen sources together, since a user's lab is one."""
    kinds = ["group", "source"] if table.source.nunique() > 1 else ["group"]
    logits = np.concatenate([held_out(given, table, kind) for kind in kinds])
    labels = pd.concat([table for _ in kinds], ignore_index=True)
    slope, _bias = fit(logits[:, None], labels, _CALIBRATION_PENALTY)
    return max(float(slope), 0)


def _calibrated_head(given: np.ndarray, table: pd.DataFrame) -> list[float]:
    return [float(f"{value:.5g}") for value in calibration(given, table) * fit(given, table)]


def train(root: Path, out: Path, seed: int, track: Track) -> Path:
    """Nothing in it is random, so the seed changes nothing."""
    import keras

    from ..export import export
    from ..networks import dino

    table, tile = labelled(root), keras.Input((opinion.TILE, opinion.TILE, 3), batch_size=1)
    found = dino.tokens((tile - _IMAGENET_MEAN) / _IMAGENET_SPREAD)
    model = keras.Model(tile, keras.ops.concatenate([found[block][:, 1:] for block in _BLOCKS], -1))
    content, facts = export(model, "int8 weights"), {"command": "echoslide train tissue --data DATA"}
    store.save(out / "tissue", "model.tflite", content, facts)
    forget_loaded()
    given = features(table, track)
    heads = {"head": _calibrated_head(given, table), "invasive_head": _calibrated_head(given, for_invasive(table))}
    store.save(out / "tissue", "model.tflite", content, facts | heads)
    forget_loaded()
    return out / "tissue"
