"""Where on a scanner's screen the echoes lie. Names, dates and numbers are written round them."""

import cv2
import numpy as np

from .scan import Scan

_WORKING_PX = 480
_STROKE_PX = 5  # lettering is thinner than this at the working size, and a line of it is lower than the next
_LINE_PX = 21
_ABOVE_BACKGROUND = 5  # grey levels
_LEAST_SHARE = 0.2  # of the largest patch: the other pane of a split screen has more, and a logo less


def echo_area(scan: Scan) -> np.ndarray:
    """A mask of the picture's size: the large speckled patches, within the scanner's regions if it gives any."""
    declared = np.full((scan.height, scan.width), not scan.regions)
    for left, top, right, bottom in scan.regions:
        declared[top:bottom, left:right] = True
    grey = cv2.cvtColor(scan.pixels, cv2.COLOR_RGB2GRAY)
    zoom = _WORKING_PX / max(grey.shape)
    size = [max(round(side * zoom), 1) for side in grey.shape[::-1]]
    small = cv2.resize(grey, size, interpolation=cv2.INTER_AREA)
    within = cv2.resize(declared.astype(np.uint8), size, interpolation=cv2.INTER_NEAREST)
    patches, _ = cv2.findContours(_speckled(small) & within, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    largest = max(map(cv2.contourArea, patches), default=0)
    area = np.zeros_like(small)
    for patch in patches:
        if cv2.contourArea(patch) >= _LEAST_SHARE * largest:
            cv2.fillConvexPoly(area, cv2.convexHull(patch), 1)  # which takes in fluid and shadows
    return (cv2.resize(area, grey.shape[::-1], interpolation=cv2.INTER_NEAREST) > 0) & declared


def _speckled(grey: np.ndarray) -> np.ndarray:
    """Once thin strokes are taken out, a background or a banner is flat, and only echoes still vary."""
    plain = cv2.morphologyEx(grey, cv2.MORPH_OPEN, np.ones((_STROKE_PX, _STROKE_PX), np.uint8))
    varies = cv2.morphologyEx(plain, cv2.MORPH_GRADIENT, np.ones((7, 7), np.uint8)) > 1
    lit = plain > np.percentile(plain, 1) + _ABOVE_BACKGROUND
    filled = cv2.morphologyEx((lit & varies).astype(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    return cv2.morphologyEx(filled, cv2.MORPH_OPEN, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (_LINE_PX, _LINE_PX)))
