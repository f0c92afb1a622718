"""Experimental scores for how like carcinoma, and like invasive carcinoma, a field looks. They are no diagnosis."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..errors import EchoslideError
from ..imaging.modality import require_stained
from ..imaging.scan import Scan
from ..models.network import network, sigmoid

TILE, PATCHES = 224, 16
UNCERTAIN = (0.2, 0.8)
_TILE_UM, _MOST_ROWS = 320, 4
_ROWS_WITH_NO_SCALE = 2  # BreakHis pictures are about this tall, at every magnification from 40X to 400X


@dataclass(frozen=True, eq=False)
class TissueOpinion:
    score: float  # from 0 to 1
    invasive_score: float
    heat: np.ndarray  # a score for each part of the field

    @property
    def reading(self) -> str:
        if UNCERTAIN[0] <= self.score <= UNCERTAIN[1]:
            return "uncertain"
        return f"more like the {'malignant' if self.score > 0.5 else 'benign'} examples"


def feature_map(pixels: np.ndarray, um_per_px: float | None) -> np.ndarray:
    """(rows, columns, features), over the whole field."""
    short_px = min(pixels.shape[:2])
    tiles_across = np.clip(round(short_px * um_per_px / _TILE_UM), 1, _MOST_ROWS) if um_per_px else _ROWS_WITH_NO_SCALE
    columns, rows = np.round(tiles_across * np.array(pixels.shape[1::-1]) / short_px).astype(int)
    view = cv2.resize(pixels, (columns * TILE, rows * TILE), interpolation=cv2.INTER_AREA)
    tiles = [np.hsplit(strip, columns) for strip in np.vsplit(view, rows)]
    return np.vstack(
        [np.hstack([network("tissue")(t[None]).reshape(PATCHES, PATCHES, -1) for t in row]) for row in tiles]
    )


def pooled(features: np.ndarray) -> np.ndarray:
    """Each feature's mean over the field, and then each one's spread."""
    return np.concatenate([features.mean(axis=(0, 1)), features.std(axis=(0, 1))])


def logits(head: str, given: np.ndarray) -> np.ndarray:
    """Of one field's pooled features, or of a row each for many."""
    *weights, bias = network("tissue").fact(head)
    return np.asarray(given @ weights + bias)


def opinion(scan: Scan) -> TissueOpinion:
    require_stained(scan)
    if min(scan.width, scan.height) < TILE or max(scan.width, scan.height) > 4 * min(scan.width, scan.height):
        raise EchoslideError(f"This needs a whole microscope field, of {TILE} pixels or more each way.")
    features = feature_map(scan.pixels, 1000 * scan.scale.mm_per_px[0] if scan.scale else None)
    whole = pooled(features)
    invasive, malignant = (logits(head, whole) for head in ("invasive_head", "head"))
    # A part's score is the field's, moved by how that part differs from the mean.
    parts = features @ network("tissue").fact("head")[: features.shape[-1]]
    heat = sigmoid(malignant + cv2.GaussianBlur(parts - parts.mean(), (0, 0), 1.5))
    return TissueOpinion(float(sigmoid(malignant)), float(sigmoid(invasive)), heat)
