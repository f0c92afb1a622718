"""Finds the ovary, or the mass in its place."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..imaging import geometry
from ..imaging.geometry.crop import Crop
from ..models.network import network, sigmoid
from . import inputs

_LEAST_SURE = 0.6  # mean probability inside an outline that is worth showing
_MASS_FROM = 0.35  # under a half, because to miss a mass is the worse error
_CLOSER = 0.9  # margin of the second look
_INSIDE_FROM = 0.4
_LEAST_PIXELS = 40  # of a region, in the network's view
_OVARY_MAP, _MASS_MAP = 0, 1  # the network's outputs


@dataclass(frozen=True, eq=False)
class Ovary:
    outline: np.ndarray
    mass: bool  # it looks like a cyst or a tumour
    mass_score: float


@dataclass(frozen=True, eq=False)
class _Look:
    outline: np.ndarray
    sure: float
    mass_logit: float


def find_ovary(grey: np.ndarray) -> Ovary | None:
    """One look at the whole picture, then a closer one at what that found."""
    whole = inputs.picture_area(grey)
    first = _look(grey, whole)
    if first is None:
        return None
    closer = Crop.square_round(first.outline, _CLOSER, inputs.OVARY_PX)
    second = first
    if closer.extent[0] < 0.8 * whole.extent[0]:
        second = _look(grey, closer) or first
    if (first.sure + second.sure) / 2 < _LEAST_SURE:
        return None
    outline = geometry.kept_on(second.outline, grey)
    return _ovary(outline, (first.mass_logit + second.mass_logit) / 2)


def drawn_ovary(grey: np.ndarray, outline: np.ndarray) -> Ovary:
    """The physician's outline, with the network's opinion of what is in it."""
    crop = Crop.square_round(outline, _CLOSER, inputs.OVARY_PX)
    logits = _logits(grey, crop)
    return _ovary(outline, logits[geometry.fill(crop.to_crop(outline), logits.shape), _MASS_MAP].mean())


def _ovary(outline: np.ndarray, mass_logit: float) -> Ovary:
    score = float(sigmoid(np.array(mass_logit)))
    return Ovary(outline, score >= _MASS_FROM, score)


def _logits(grey: np.ndarray, crop: Crop) -> np.ndarray:
    return cv2.resize(network("ovary").both_ways(inputs.one_channel(crop.cut(grey))), (crop.size, crop.size))


def _look(grey: np.ndarray, crop: Crop) -> _Look | None:
    logits = _logits(grey, crop)
    chance = sigmoid(logits[..., _OVARY_MAP])
    count, parts = cv2.connectedComponents((chance > _INSIDE_FROM).astype(np.uint8))
    if count < 2:
        return None
    # The power lets a small sure part beat a large doubtful one. Part 0 is the background.
    evidence = np.bincount(parts.ravel(), chance.ravel() ** 4)
    region = parts == 1 + evidence[1:].argmax()
    if region.sum() < _LEAST_PIXELS:
        return None
    outline = geometry.smoothed(geometry.resample(geometry.outlines_of(region)[0], 96), 2)
    return _Look(crop.to_image(outline), float(chance[region].mean()), float(logits[region, _MASS_MAP].mean()))
