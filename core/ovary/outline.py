"""Finds the ovary, or the mass in its place."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..imaging import geometry
from ..imaging.geometry.crop import Crop
from ..models.network import network, sigmoid
from . import inputs

LEAST_SURE = 0.7  # mean probability inside an outline that is worth showing
_MASS_FROM = 0.35  # under a half, because to miss a mass is the worse error
CLOSER = 0.9  # margin of the second look
_INSIDE_FROM = 0.4
_LEAST_PIXELS = 30  # of a region, in the network's view
_OVARY_MAP, _MASS_MAP = 0, 1  # the network's outputs
_FAINTEST_RIVAL, _MOST_RIVALS = 0.01, 3
_RIVALS_APART_PX = 21  # in the network's view
_SAME_STRUCTURE_DICE = 0.5


@dataclass(frozen=True, eq=False)
class Ovary:
    outline: np.ndarray
    mass: bool  # it looks like a cyst or a tumour
    mass_score: float

    @classmethod
    def judged(cls, outline: np.ndarray, mass_logit: float) -> "Ovary":
        score = float(sigmoid(np.array(mass_logit)))
        return cls(outline, score >= _MASS_FROM, score)


@dataclass(frozen=True, eq=False)
class Look:
    outline: np.ndarray
    sure: float
    mass_logit: float


def find_ovary(grey: np.ndarray, tap: np.ndarray | None = None) -> Ovary | None:
    """One look at the whole picture, then a closer one at what that found. `tap` is a point inside the ovary."""
    whole = inputs.picture_area(grey)
    if tap is not None and (np.abs(tap - whole.centre) > whole.extent / 2).any():
        whole = Crop.whole(grey.shape, inputs.OVARY_PX)
    first = look(grey, whole, tap)
    if first is None:
        return None
    closer = Crop.square_round(first.outline, CLOSER, inputs.OVARY_PX)
    second = first
    if closer.extent[0] < 0.8 * whole.extent[0]:
        second = look(grey, closer, tap) or first
    if tap is None and (first.sure + second.sure) / 2 < LEAST_SURE:
        return None
    return Ovary.judged(geometry.kept_on(second.outline, grey), (first.mass_logit + second.mass_logit) / 2)


def next_best(grey: np.ndarray, shown: np.ndarray | None) -> list[tuple[np.ndarray, np.ndarray]]:
    """Other structures than the outline `shown` that may be the ovary, best first: a tap for each, and its outline."""
    crop = inputs.picture_area(grey)
    chance = cv2.GaussianBlur(sigmoid(_logits(grey, crop)[..., _OVARY_MAP]), (0, 0), 2)
    highest = cv2.dilate(chance, np.ones((_RIVALS_APART_PX, _RIVALS_APART_PX), np.uint8))
    peaks = np.argwhere((chance == highest) & (chance > _FAINTEST_RIVAL))
    taps = crop.to_image(peaks[np.argsort(-chance[tuple(peaks.T)])][: _MOST_RIVALS + 2, ::-1])
    taken, rivals = [] if shown is None else [shown], []
    for tap in geometry.kept_on(taps, grey):
        if any(geometry.depth_inside(outline, tap) > 0 for outline in taken) or not (found := find_ovary(grey, tap)):
            continue
        if all(geometry.hull_dice(found.outline, outline) < _SAME_STRUCTURE_DICE for outline in taken):
            taken.append(found.outline)
            rivals.append((tap, found.outline))
    return rivals[:_MOST_RIVALS]


def drawn_ovary(grey: np.ndarray, outline: np.ndarray) -> Ovary:
    """The physician's outline, with the network's opinion of what is in it."""
    crop = Crop.square_round(outline, CLOSER, inputs.OVARY_PX)
    logits = _logits(grey, crop, outline.mean(axis=0))
    return Ovary.judged(outline, logits[geometry.fill(crop.to_crop(outline), logits.shape), _MASS_MAP].mean())


def _logits(grey: np.ndarray, crop: Crop, tap: np.ndarray | None = None, mirror_too: bool = True) -> np.ndarray:
    given, finder = inputs.with_tap(crop.cut(grey), None if tap is None else crop.to_crop(tap)), network("ovary")
    return cv2.resize(finder.both_ways(given) if mirror_too else finder(given[None])[0], (crop.size, crop.size))


def look(grey: np.ndarray, crop: Crop, tap: np.ndarray | None = None, mirror_too: bool = True) -> Look | None:
    """The likeliest region within the crop."""
    logits = _logits(grey, crop, tap, mirror_too)
    chance = sigmoid(logits[..., _OVARY_MAP])
    count, parts = cv2.connectedComponents((chance > _INSIDE_FROM).astype(np.uint8))
    if count < 2:
        return None
    # The power lets a small sure part beat a large doubtful one. Part 0 is the background.
    best = 1 + int(np.bincount(parts.ravel(), np.square(np.square(chance.ravel())))[1:].argmax())
    if tap is not None:
        x, y = geometry.kept_on(crop.to_crop(tap), parts).round().astype(int)
        best = int(parts[y, x]) or best
    region = parts == best
    if region.sum() < _LEAST_PIXELS:
        return None
    outline = geometry.smoothed(geometry.resample(geometry.outlines_of(region)[0], 96), 2)
    return Look(crop.to_image(outline), float(chance[region].mean()), float(logits[region, _MASS_MAP].mean()))
