"""Finds fields that show the same tissue, from landmarks that they share."""

import itertools
from collections.abc import Mapping
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from ...imaging.scan import Scan
from ..field import um_per_px

Landmarks = tuple[np.ndarray, np.ndarray | None]  # places and descriptors

_found: WeakKeyDictionary[Scan, Landmarks] = WeakKeyDictionary()
_compared: WeakKeyDictionary[Scan, WeakKeyDictionary[Scan, bool]] = WeakKeyDictionary()


def overlaps(scans: Mapping[int, Scan]) -> list[tuple[int, int]]:
    """The numbers of each pair of scaled fields that show some of the same tissue, which would be counted twice."""
    return [
        (first, second) for first, second in itertools.combinations(scans, 2) if _overlap(scans[first], scans[second])
    ]


def _overlap(first: Scan, second: Scan) -> bool:
    """Remembered while both scans are open, so that each new field is compared only once with each of the others."""
    known = _compared.setdefault(first, WeakKeyDictionary())
    if second not in known:
        known[second] = first.digest == second.digest or _share_landmarks(_landmarks(first), _landmarks(second))
    return known[second]


def _landmarks(scan: Scan) -> Landmarks:
    if scan not in _found:
        _found[scan] = _find_landmarks(scan)
    return _found[scan]


def _find_landmarks(scan: Scan) -> Landmarks:
    zoom = um_per_px(scan.scale)  # to 1 µm a pixel
    grey = cv2.resize(scan.pixels[..., 1], None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    points, descriptors = cv2.SIFT.create(1500).detectAndCompute(grey, None)
    return np.array([point.pt for point in points], np.float32), descriptors


def _share_landmarks(first: Landmarks, second: Landmarks) -> bool:
    if first[1] is None or second[1] is None or len(second[1]) < 2:
        return False
    clear = [
        best for best, rival in cv2.BFMatcher().knnMatch(first[1], second[1], 2) if best.distance < 0.6 * rival.distance
    ]
    if len(clear) < 10:
        return False
    pose, agree = cv2.estimateAffinePartial2D(
        first[0][[m.queryIdx for m in clear]], second[0][[m.trainIdx for m in clear]]
    )
    return bool(agree.sum() >= 10 and 0.8 < np.hypot(*pose[:, 0]) < 1.25)
