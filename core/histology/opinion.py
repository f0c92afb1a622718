"""An experimental score for how like malignant tissue a field looks. It is never a diagnosis."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..errors import EchoslideError
from ..imaging.modality import require_stained
from ..imaging.scan import Scan
from ..models.network import network, sigmoid

TILE, PATCHES = 224, 16
UNCERTAIN = (0.2, 0.8)
_ROWS = 2  # of tiles. BreakHis pictures are about this tall, at every magnification from 40X to 400X


@dataclass(frozen=True, eq=False)
class TissueOpinion:
    score: float  # from 0 to 1
    heat: np.ndarray  # a score for each part of the field

    @property
    def reading(self) -> str:
        if UNCERTAIN[0] <= self.score <= UNCERTAIN[1]:
            return "uncertain"
        return f"more like the {'malignant' if self.score > 0.5 else 'benign'} examples"


def feature_map(pixels: np.ndarray) -> np.ndarray:
    """(rows, columns, features), over the whole field."""
    columns, rows = np.round(_ROWS * np.array(pixels.shape[1::-1]) / min(pixels.shape[:2])).astype(int)
    view = cv2.resize(pixels, (columns * TILE, rows * TILE), interpolation=cv2.INTER_AREA)
    tiles = [np.hsplit(strip, columns) for strip in np.vsplit(view, rows)]
    return np.vstack(
        [np.hstack([network("tissue")(t[None]).reshape(PATCHES, PATCHES, -1) for t in row]) for row in tiles]
    )


def opinion(scan: Scan) -> TissueOpinion:
    require_stained(scan.pixels)
    if min(scan.width, scan.height) < TILE or max(scan.width, scan.height) > 4 * min(scan.width, scan.height):
        raise EchoslideError(f"This needs a whole microscope field, of {TILE} pixels or more each way.")
    *weights, bias = network("tissue").fact("head")
    logits = feature_map(scan.pixels) @ weights + bias
    return TissueOpinion(float(sigmoid(logits.mean())), sigmoid(cv2.GaussianBlur(logits, (0, 0), 1.5)))
