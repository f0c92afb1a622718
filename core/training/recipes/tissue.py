"""Benign against malignant: a logistic head on frozen DINOv2 features."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import minimize

from ...histology import opinion
from ...models import store
from ...models.network import forget_loaded, sigmoid
from ..datasets import data
from ..evaluation.figures import Track

_BLOCKS = (5, 7, 9, 11)
_PENALTY = 15.0
_MOST_FOLDS = 40


def labelled(root: Path) -> pd.DataFrame:
    """Every set with benign and malignant labels, and BreakHis as its publisher lays it out."""
    tables = [
        data.rows(root, f"histology/{folder.name}", "train").assign(source=folder.name)
        for folder in sorted((root / "histology").glob("*"))
    ]
    # SOB_M_DC-14-2523-400-001.png: malignant, ductal carcinoma, slide 14-2523. Letters after a slide's number are
    # further slides of one patient.
    names = [(path, path.stem.split("-")) for path in sorted(root.rglob("SOB_[BM]_*.png"))]
    rows = [
        (path, "malignant" if kind[4] == "M" else "benign", f"{year}-{slide}".rstrip("ABCDEFG"))
        for path, (kind, year, slide, *_) in names
    ]
    table = pd.concat([*tables, pd.DataFrame(rows, columns=["path", "label", "group"]).assign(source="BreakHis")])
    table = table[table.label.isin(["benign", "malignant"])].drop_duplicates("path")
    data.require(table.label.nunique() == 2, root, "histology/<set> with labels", "a BreakHis folder")
    return table.assign(malignant=table.label == "malignant")


def features(table: pd.DataFrame, track: Track) -> np.ndarray:
    return np.array([opinion.feature_map(data.rgb(path)).mean(axis=(0, 1)) for path in track(list(table.path))])


def fit(given: np.ndarray, table: pd.DataFrame, penalty: float = _PENALTY) -> np.ndarray:
    """Weights, then the bias. Each class counts alike, and each group within it."""
    weight = 1 / table.groupby(["group", "malignant"]).path.transform("size")
    weight = (weight / weight.groupby(table.malignant).transform("sum") * weight.sum() / 2).to_numpy()
    centre, spread, truth = given.mean(axis=0), given.std(axis=0) + 1e-3, table.malignant.to_numpy(float)
    x = np.column_stack([(given - centre) / spread, np.full(len(given), 10)])

    def loss(head: np.ndarray) -> tuple[float, np.ndarray]:
        logit = x @ head
        value = weight @ (np.logaddexp(0, logit) - truth * logit) + penalty * head @ head / 2
        return value, x.T @ (weight * (sigmoid(logit) - truth)) + penalty * head

    head = minimize(loss, np.zeros(x.shape[1]), jac=True, method="L-BFGS-B").x
    return np.append(head[:-1] / spread, 10 * head[-1] - head[:-1] @ (centre / spread))


def held_out(given: np.ndarray, table: pd.DataFrame, by: str) -> np.ndarray:
    """Each picture's logit from a head that never saw its group, or its source."""
    folds, logits = np.unique(table[by], return_inverse=True)[1] % _MOST_FOLDS, np.zeros(len(table))
    for fold in set(folds):
        if table.malignant[folds != fold].nunique() == 2:
            head = fit(given[folds != fold], table[folds != fold])
            logits[folds == fold] = given[folds == fold] @ head[:-1] + head[-1]
    return logits


def calibration(given: np.ndarray, table: pd.DataFrame) -> float:
    """The slope that makes logits honest on unseen groups and unseen sources together, since a user's lab is one."""
    kinds = ["group", "source"][: 1 + (table.source.nunique() > 1)]
    logits = np.concatenate([held_out(given, table, kind) for kind in kinds])
    return max(float(fit(logits[:, None], pd.concat([table] * len(kinds), ignore_index=True), 0.1)[0]), 0)


def train_tissue(root: Path, out: Path, track: Track) -> Path:
    import keras

    from ..export import export
    from ..networks import dino

    table, tile = labelled(root).reset_index(), keras.Input((opinion.TILE, opinion.TILE, 3), batch_size=1)
    found = dino.tokens((tile - np.array([124, 116, 104], np.float32)) / np.array([58.4, 57.1, 57.4], np.float32))
    model = keras.Model(tile, keras.ops.concatenate([found[block][:, 1:] for block in _BLOCKS], -1))
    content, facts = export(model, "int8 weights"), {"command": "echoslide train tissue --data DATA"}
    store.save(out / "tissue", "model.tflite", content, facts)
    forget_loaded()
    given = features(table, track)
    head = calibration(given, table) * fit(given, table)
    store.save(out / "tissue", "model.tflite", content, facts | {"head": [float(f"{value:.5g}") for value in head]})
    forget_loaded()
    return out / "tissue"
