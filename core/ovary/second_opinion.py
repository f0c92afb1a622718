"""Whole-picture classifiers. They are shown beside the count and never decide the conclusion."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..imaging.io.pictures import to_bytes
from ..models import store
from ..models.network import network
from . import inputs

_WASH_COLOUR, _WASH_OPACITY = (255, 120, 30), 0.55


@dataclass(frozen=True, eq=False)
class PconetOpinion:
    score: float  # towards 1, the picture looks polycystic
    activation: np.ndarray  # over the whole picture, from 0 to 1: where the evidence for that lies


def pconet(grey: np.ndarray) -> PconetOpinion:
    score, *cells = network("pconet")(inputs.pconet_input(grey)[None])[0]
    evidence = np.reshape(cells, (round(len(cells) ** 0.5), -1))
    return PconetOpinion(float(score), evidence / max(evidence.max(), 1e-6))


def inception(grey: np.ndarray) -> float | None:
    """InceptionV3's score, if the user has trained it. It is too large to ship."""
    if not store.folder_of("inception").is_dir():
        return None
    return float(network("inception")(inputs.pconet_input(grey)[None])[0, 0])


def wash(opinion: PconetOpinion, size: tuple[int, int]) -> np.ndarray:
    """Where it looked, as RGBA of this width and height, to lay over the picture."""
    strength = cv2.resize(opinion.activation, size, interpolation=cv2.INTER_CUBIC)
    return np.dstack([np.full((*strength.shape, 3), _WASH_COLOUR, np.uint8), to_bytes(_WASH_OPACITY * strength)])
