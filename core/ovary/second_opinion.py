"""Whole-picture classifiers. They are shown beside the count and never decide the conclusion."""

from dataclasses import dataclass

import numpy as np

from ..models import store
from ..models.network import network
from . import inputs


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
