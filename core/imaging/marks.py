"""Calipers, captions and Doppler that a scanner draws over the echoes."""

import cv2
import numpy as np

_STRONG_CHROMA = 22
_FRINGE_CHROMA = 9


def coloured_marks(pixels: np.ndarray) -> np.ndarray:
    """Mask of the RGB pixels whose colour departs from the scan's own grey or tinted ramp."""
    grey, *chroma = cv2.split(cv2.cvtColor(pixels, cv2.COLOR_RGB2YCrCb))
    sample = grey[::3, ::3].ravel()
    departures = []
    for channel in chroma:
        # A tint gives each grey level one colour: its median over a band of levels.
        counts = np.bincount((sample // 16).astype(int) * 256 + channel[::3, ::3].ravel(), minlength=4096)
        running = counts.reshape(16, 256).cumsum(axis=1)
        median = (running < running[:, -1:] / 2).sum(axis=1)
        common = running[:, -1] >= 0.02 * sample.size
        ramp = np.interp(np.arange(256), np.flatnonzero(common) * 16 + 8, median[common])
        departures.append(cv2.absdiff(channel, cv2.LUT(grey, ramp.round().astype(np.uint8))))
    departure = np.maximum(*departures)
    strong = cv2.dilate((departure > _STRONG_CHROMA).astype(np.uint8), np.ones((5, 5), np.uint8))
    fringe = np.where(departure > _FRINGE_CHROMA, strong, 0)
    return cv2.dilate(fringe, np.ones((3, 3), np.uint8)).astype(bool)


def white_marks(grey: np.ndarray) -> np.ndarray:
    """Mask of white calipers and lettering: thin strokes far brighter than anything round them."""
    strokes = (grey > 170) & (cv2.subtract(grey, cv2.medianBlur(grey, 7)) > 85)
    return cv2.dilate(strokes.astype(np.uint8), np.ones((3, 3), np.uint8)).astype(bool)


def paint_out(grey: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """Fill the marked pixels from the echoes round them."""
    if not marks.any():
        return grey
    known = (~marks).astype(np.float32)
    around = cv2.GaussianBlur(np.where(marks, 0, grey).astype(np.float32), (0, 0), 2.5) / (
        cv2.GaussianBlur(known, (0, 0), 2.5) + 1e-4
    )
    return np.where(marks, around, grey).astype(np.uint8)


def echoes(pixels: np.ndarray) -> np.ndarray:
    """An RGB ultrasound picture as 8-bit grey, with its coloured marks painted out."""
    return paint_out(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), coloured_marks(pixels))
