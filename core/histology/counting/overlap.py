"""Finds fields that show the same tissue, however it is turned or mirrored, from landmarks that they share.

Matching every landmark of every pair of fields would be slow. So each landmark has a few short keys, which a landmark
that looks the same is likely to share and any other is not, and those with a shared key are tried first.
"""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from ...imaging.scan import Scan
from ..field import um_per_px

_MOST_LANDMARKS = 1500
_LEAST_SHARED = 10
_MOST_RESCALED = 2.2  # a copy may have been given another scale
_WORTH_A_FULL_MATCH = 2  # clear matches among the landmarks with a shared key
_CLEAR_RATIO = 0.6  # of the distances to the likest landmark and to the next
_KEYS, _KEY_BITS = 12, 30
# A key's bits say on which side of some planes a descriptor lies. RandomState gives the same ones in every release.
_PLANES = np.random.RandomState(0).normal(size=(128, _KEYS * _KEY_BITS)).astype(np.float32)
# SIFT describes 4 by 4 cells in 8 directions. A mirror reverses the rows and the directions.
_MIRRORED = np.arange(128).reshape(4, 4, 8)[::-1, :, -np.arange(8)].ravel()


@dataclass(frozen=True, eq=False)
class _Landmarks:
    places_um: np.ndarray  # (n, 2)
    descriptors: np.ndarray  # (n, 128)
    keys: np.ndarray  # in rising order
    owners: np.ndarray  # the landmark of each key
    compared: "WeakKeyDictionary[_Landmarks, bool]" = field(default_factory=WeakKeyDictionary)


_found: WeakKeyDictionary[Scan, _Landmarks] = WeakKeyDictionary()


def overlaps(scans: Mapping[int, Scan]) -> list[tuple[int, int]]:
    """The numbers of each pair of scaled fields that show some of the same tissue, which would be counted twice."""
    return [
        (first, second) for first, second in itertools.combinations(scans, 2) if _overlap(scans[first], scans[second])
    ]


def _overlap(first: Scan, second: Scan) -> bool:
    """Remembered while both scans are open, so that each new field is compared only once with each of the others."""
    if first.digest == second.digest:
        return True
    ours, theirs = _landmarks(first), _landmarks(second)
    if theirs not in ours.compared:
        ours.compared[theirs] = _share_landmarks(ours, theirs)
    return ours.compared[theirs]


def _landmarks(scan: Scan) -> _Landmarks:
    if scan not in _found:
        _found[scan] = _find_landmarks(scan)
    return _found[scan]


def _find_landmarks(scan: Scan) -> _Landmarks:
    zoom = um_per_px(scan.scale)  # to 1 µm a pixel
    grey = cv2.resize(scan.pixels[..., 1], None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    points, descriptors = cv2.SIFT.create(_MOST_LANDMARKS).detectAndCompute(grey, None)
    if not points:
        return _Landmarks(np.empty((0, 2)), np.empty((0, 128)), np.empty(0, int), np.empty(0, int))
    keys = _keys(descriptors).ravel()
    order = keys.argsort()
    return _Landmarks(np.array([point.pt for point in points]), descriptors, keys[order], order // _KEYS)


def _keys(descriptors: np.ndarray) -> np.ndarray:
    """(n, `_KEYS`) whole numbers, the same for a landmark and for its mirror image."""
    either_way = np.sqrt(descriptors + descriptors[:, _MIRRORED])
    sides = (either_way - either_way.mean(axis=0)) @ _PLANES > 0
    keys: np.ndarray = sides.reshape(-1, _KEYS, _KEY_BITS) @ (1 << np.arange(_KEY_BITS))
    return keys + (np.arange(_KEYS) << _KEY_BITS)


def _share_landmarks(first: _Landmarks, second: _Landmarks) -> bool:
    if min(len(first.places_um), len(second.places_um)) < _LEAST_SHARED:
        return False
    shared = second.keys.take(second.keys.searchsorted(first.keys), mode="clip") == first.keys
    likely = np.unique(first.owners[shared])
    for mirror, order in ((1, slice(None)), (-1, _MIRRORED)):
        if len(_matches(first.descriptors[likely][:, order], second.descriptors)) >= _WORTH_A_FULL_MATCH:
            ours, theirs = _matches(first.descriptors[:, order], second.descriptors).T
            if _lie_alike(first.places_um[ours] * (mirror, 1), second.places_um[theirs]):
                return True
    return False


def _matches(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """(n, 2): the index of each of our descriptors that is clearly most like one of theirs, and of that one."""
    likest = cv2.BFMatcher().knnMatch(np.ascontiguousarray(ours), theirs, 2)
    clear = [best for best, rival in likest if best.distance < _CLEAR_RATIO * rival.distance]
    return np.array([(match.queryIdx, match.trainIdx) for match in clear], int).reshape(-1, 2)


def _lie_alike(ours_um: np.ndarray, theirs_um: np.ndarray) -> bool:
    """Whether one turn, zoom and shift lays enough of our places on theirs."""
    if len(ours_um) < _LEAST_SHARED:
        return False
    pose, agree = cv2.estimateAffinePartial2D(ours_um, theirs_um)
    return bool(agree.sum() >= _LEAST_SHARED and 1 / _MOST_RESCALED < np.hypot(*pose[:, 0]) < _MOST_RESCALED)
