"""Finds the ovary, or the mass in its place."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from ..contour.measure import diameters
from ..imaging import geometry
from ..imaging.geometry.crop import Crop
from ..models.network import network, sigmoid
from . import inputs
from .follicles import Follicle

_LEAST_SURE = 0.75  # mean probability inside an outline that is worth showing
_MASS_FROM = 0.2  # under a half, because to miss a mass is the worse error
# Of the grey round it, and of its area. None of 205 normal training ovaries has so much fluid.
_FLUID_UNDER, _CYST_FROM, _SURE_OF_A_MASS = 0.25, 0.75, 3.0
# None of 127 validation lesions and cysts has so many follicles, each under this share of its length.
_STUDDED_FROM, _SMALL, _STUDDED_MASS_FROM = 9, 1 / 3, 0.8
CLOSER = 0.9  # margin of the second look
_INSIDE_FROM = 0.4
_LEAST_PIXELS = 30  # of a region, in the network's view
_OVARY_MAP, _MASS_MAP = 0, 1  # the network's outputs
_FAINTEST_RIVAL, _MOST_RIVALS, _MOST_TRIED = -9, 3, 6  # the first is a logit
_RIVALS_SOUGHT_IN = ((0, 0, 1), (-0.15, -0.15, 0.6), (0.15, -0.15, 0.6), (0, 0.12, 0.6))  # x, y, side, as shares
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

    def holding(self, follicles: Sequence[Follicle]) -> "Ovary":
        """The network has seen few polycystic ovaries, and half takes them for masses. Many small follicles tell."""
        length_px, _ = diameters(self.outline)
        studded = len(follicles) >= _STUDDED_FROM and all(f.diameter_px < _SMALL * length_px for f in follicles)
        return replace(self, mass=self.mass_score >= _STUDDED_MASS_FROM) if studded else self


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
    if tap is not None:  # a tap can be worth a third look, since the first may have taken in a neighbour
        second = look(grey, Crop.square_round(second.outline, CLOSER, inputs.OVARY_PX), tap) or second
    if tap is None and (first.sure + second.sure) / 2 < _LEAST_SURE:
        return None
    return Ovary.judged(geometry.kept_on(second.outline, grey), (first.mass_logit + second.mass_logit) / 2)


def next_best(grey: np.ndarray, shown: np.ndarray | None) -> list[tuple[np.ndarray, np.ndarray]]:
    """Other structures than the outline `shown` that may be the ovary, best first: a tap for each, and its outline."""
    taken, rivals = [] if shown is None else [shown], []
    untried = (tap for tap in _likely_places(grey) if all(geometry.depth_inside(own, tap) < 0 for own in taken))
    for tap in itertools.islice(untried, _MOST_TRIED):
        found = find_ovary(grey, tap)
        if found and all(geometry.hull_dice(found.outline, own) < _SAME_STRUCTURE_DICE for own in taken):
            taken.append(found.outline)
            rivals.append((tap, found.outline))
        if len(rivals) == _MOST_RIVALS:
            break
    return rivals


def _likely_places(grey: np.ndarray) -> np.ndarray:
    """Best first. In a view of the whole picture one structure takes all, so parts of it are looked at too."""
    whole, found = inputs.picture_area(grey), []
    for x, y, side in _RIVALS_SOUGHT_IN:
        crop = Crop(whole.centre + whole.extent * (x, y), whole.extent * side, whole.size)
        logits = cv2.GaussianBlur(_logits(grey, crop)[..., _OVARY_MAP], (0, 0), 3)
        highest = cv2.dilate(logits, np.ones((_RIVALS_APART_PX, _RIVALS_APART_PX), np.uint8))
        peaks = (logits == highest) & (logits > _FAINTEST_RIVAL) & (crop.cut(grey) > 0)
        found.append(np.column_stack([crop.to_image(np.argwhere(peaks)[:, ::-1]), logits[peaks]]))
    rows = np.vstack(found)
    return geometry.kept_on(rows[np.argsort(-rows[:, 2]), :2], grey)


def drawn_ovary(grey: np.ndarray, outline: np.ndarray) -> Ovary:
    """The physician's outline, with the network's opinion of what is in it."""
    crop = Crop.square_round(outline, CLOSER, inputs.OVARY_PX)
    logits = _logits(grey, crop, outline.mean(axis=0))
    inside = logits[geometry.fill(crop.to_crop(outline), logits.shape), _MASS_MAP]
    return Ovary.judged(outline, _mass_logit(grey, outline, inside))


def _mass_logit(grey: np.ndarray, outline: np.ndarray, inside: np.ndarray) -> float:
    """The network's mean, but an outline that is nearly all fluid is a cyst whatever it says."""
    crop = Crop.square_round(outline, 0.3, 64)
    view, depth = crop.cut(grey), geometry.depth_map(crop.to_crop(outline), (crop.size, crop.size))
    around, within = view[(depth < 0) & (depth > -6) & (view > 0)], view[depth > 2]
    fluid = len(around) and len(within) and np.mean(within < _FLUID_UNDER * np.percentile(around, 60)) > _CYST_FROM
    return max(float(inside.mean()), _SURE_OF_A_MASS) if fluid else float(inside.mean())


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
    outline = crop.to_image(geometry.smoothed(geometry.resample(geometry.outlines_of(region)[0], 96), 2))
    return Look(outline, float(chance[region].mean()), _mass_logit(grey, outline, logits[region, _MASS_MAP]))
