"""An outline from clicks: edge map, gradient vector flow, snake, then the user's pins."""

import hashlib
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import cv2
import numpy as np
from cachetools import LRUCache, cached

from ..errors import EchoslideError
from ..imaging import geometry
from ..imaging.geometry import Point
from ..imaging.geometry.crop import Crop
from ..models.network import network, sigmoid
from . import clicks, gvf, hints, pins
from .look import look
from .snake import Evolution, Snake, evolve

EdgeMap = Literal["learned", "gvf"]

TRACED_FROM = 12  # this many clicks are a tracing, and the outline passes through them all
_CAREFUL_FROM = 8  # and so it does from here, if most of them lie on the edge that was found, or on a smooth curve
_CAREFUL_SHARE_OF_DIAMETER = 0.012
_SNAKES = {"learned": Snake(0.02, 0.2), "gvf": Snake(0.02, 20, anchor=0.12)}
_BLUR_PX = 2.5
_GVF_PULL = 10.0
_NO_PINS = np.empty((0, 2))


@dataclass(frozen=True)
class Seed:
    """A first click is a hint. A correcting click is a pin. A dragged seed is both: where it was, and where it is."""

    hint: Point | None = None
    pin: Point | None = None

    @property
    def at(self) -> Point:
        place = self.pin or self.hint
        assert place is not None
        return place


@dataclass(frozen=True, eq=False)
class Steps:
    """The working, on the crop's grid."""

    crop: Crop
    blurred: np.ndarray
    edges: np.ndarray
    field: np.ndarray
    evolution: Evolution


@dataclass(frozen=True, eq=False)
class Contour:
    outline: np.ndarray  # clockwise [x, y], in image pixels
    unpinned: np.ndarray  # before any pin was set
    method: EdgeMap
    steps: Steps


def as_hints(points: np.ndarray) -> list[Seed]:
    return [Seed((x, y)) for x, y in points.tolist()]


def fit_contour(grey: np.ndarray, seeds: Sequence[Seed], method: EdgeMap = "learned") -> Contour:
    def places(points: list[Point]) -> np.ndarray:
        return clicks.on_image(np.array(points, float).reshape(-1, 2), grey.shape)

    pinned = places([seed.pin for seed in seeds if seed.pin])
    ring = clicks.ring(places([seed.at for seed in seeds]))
    if not len(pinned):
        contour = _inside(_from_hints(grey, ring, method), grey)
        return replace(contour, unpinned=contour.outline)
    corrected = _settle(grey, ring, pinned, method)
    outline = corrected.outline
    try:
        first = clicks.ring(places([seed.hint for seed in seeds if seed.hint]))
    except EchoslideError:  # the hints alone outline nothing, so there is no far side to keep
        pass
    else:
        corrected = replace(corrected, unpinned=_before_pins(grey, first, method))
        outline = pins.near_only(corrected.unpinned, outline, pinned)
    exact = ring if len(ring) >= TRACED_FROM else pinned
    return _inside(replace(corrected, outline=_through(outline, exact, ring)), grey)


def _fit_key(grey: np.ndarray, ring: np.ndarray, method: EdgeMap) -> tuple[object, ...]:
    weights = network("contour").version if method == "learned" else None
    return hashlib.sha256(grey.tobytes()).digest(), grey.shape, ring.tobytes(), weights


@cached(LRUCache(64), _fit_key, threading.Lock())
def _before_pins(grey: np.ndarray, ring: np.ndarray, method: EdgeMap) -> np.ndarray:
    """It stays the same while pins are added and dragged, and is half of the work."""
    return _from_hints(grey, ring, method).outline


def _inside(contour: Contour, grey: np.ndarray) -> Contour:
    return replace(contour, outline=contour.outline.clip(-0.5, np.array(grey.shape[::-1]) - 0.5))


def _from_hints(grey: np.ndarray, ring: np.ndarray, method: EdgeMap) -> Contour:
    contour = _settle(grey, ring, _NO_PINS, method)
    if len(ring) < _CAREFUL_FROM:
        return contour
    if len(ring) < TRACED_FROM:
        from_edge = np.median([abs(geometry.depth_inside(contour.outline, click)) for click in ring])
        if min(from_edge, clicks.roughness(ring)) > _CAREFUL_SHARE_OF_DIAMETER * geometry.equivalent_diameter(ring):
            return contour
    return replace(contour, outline=_through(contour.outline, ring, ring))


def _through(outline: np.ndarray, exact: np.ndarray, ring: np.ndarray) -> np.ndarray:
    """Where the clicks and the edge disagree so much that bending would tie a knot, the clicks win outright."""
    bent = pins.through(outline, exact)
    return clicks.spline(ring, len(bent)) if geometry.crosses_itself(bent) else bent


def _settle(grey: np.ndarray, ring: np.ndarray, pinned: np.ndarray, method: EdgeMap) -> Contour:
    joined = clicks.spline(ring)
    crop, logits = (hints.crop_round(joined), None) if method == "gvf" else look(grey, joined, ring, pinned)
    start = geometry.without_loops(crop.to_crop(joined))
    blurred = cv2.GaussianBlur(crop.cut(grey).astype(np.float32), (0, 0), _BLUR_PX)
    if logits is None:
        edges, pressure = gvf.gradient_edges(blurred), np.zeros_like(blurred)
        field = gvf.flow(edges)
        pull = _GVF_PULL * field
    else:
        depth, start = _region(logits, start, traced=len(ring) >= TRACED_FROM)
        edges, pressure = np.exp(-(depth**2) / 8), 1.2 * np.tanh(depth / 3)
        field = gvf.flow(edges, sweeps=16)
        pull = 0.8 * field
    evolution = evolve(start, pull, pressure, _SNAKES[method])
    outline = crop.to_image(evolution.stages[-1])
    return Contour(outline, outline, method, Steps(crop, blurred, edges, field, evolution))


def _region(logits: np.ndarray, joined: np.ndarray, traced: bool) -> tuple[np.ndarray, np.ndarray]:
    """Depth inside the region that the network sees, and a start that holds both it and the clicks."""
    within_clicks = geometry.depth_map(joined, logits.shape)
    if traced:
        logits = logits.clip(-4, 4) + within_clicks / 2
    found = geometry.outlines_of(sigmoid(logits) > 0.5)
    if not found or geometry.area(found[0]) < 0.25 * geometry.area(joined):
        return within_clicks, joined
    depth = geometry.depth_map(found[0], logits.shape)
    return depth, geometry.outlines_of(np.maximum(depth, within_clicks) > 0)[0]
