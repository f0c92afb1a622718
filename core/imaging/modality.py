"""Tells stained tissue from ultrasound, so that each tool can refuse the other's images."""

import cv2
import numpy as np

from ..errors import EchoslideError
from .scan import Scan

_LARGEST_ULTRASOUND_PX = 50_000_000
_BLACK, _LAMP = 45, 130  # grey levels


class NotStained(EchoslideError):
    """It is only a guess, which a user may overrule."""


def _colours(pixels: np.ndarray) -> np.ndarray:
    """(3, samples), without any black surround, such as a photograph through an eyepiece has."""
    step = max(1, round(np.sqrt(pixels.shape[0] * pixels.shape[1]) / 150))
    sample = pixels[::step, ::step]
    lit = cv2.morphologyEx((sample.max(axis=2) > _BLACK).astype(np.uint8), cv2.MORPH_OPEN, np.ones((5, 5), np.uint8))
    if lit.any():
        edges, _ = cv2.findContours(lit, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        field = cv2.fillConvexPoly(np.zeros_like(lit), cv2.convexHull(max(edges, key=cv2.contourArea)), 1) > 0
        if np.median(sample[field].max(axis=1)) > _LAMP:  # a scanner's screen is black round its echoes too
            sample = sample[field]
    return sample.reshape(-1, 3).T.astype(np.float32, order="C")


def is_stained(pixels: np.ndarray) -> bool:
    """Light comes through nearly all of a section, and haematoxylin and eosin both absorb green most."""
    colours = _colours(pixels)
    lit = colours.compress(colours.max(axis=0) > _BLACK, axis=1)
    if lit.size < 0.4 * colours.size:
        return False
    glass = np.maximum(np.percentile(lit, 99, axis=1, keepdims=True), 1)
    # A tinted ultrasound scan can be as blue as pale haematoxylin, but it has more black than a margin's ink.
    no_black = lit.size > 0.94 * colours.size
    balanced = lit * (glass.max() / glass).clip(1, 1.25 if no_black else 1)
    red, green, blue = balanced.compress(balanced.min(axis=0) < 0.88 * glass.max(), axis=1)
    tinged = (red + blue) / 2 - green > 5 if no_black else red - green > 22
    dyed = tinged & (blue > green - 12) & (red > green - 25)
    return bool(dyed.sum() > max(0.4 * len(dyed), 0.002 * colours.shape[1]))


def require_stained(scan: Scan) -> None:
    if not (scan.stained or is_stained(scan.pixels)):
        raise NotStained(
            "This does not look like an H&E section. For an ultrasound scan, use the PCOS or the Thyroid tool."
        )


def require_ultrasound(scan: Scan) -> None:
    if is_stained(scan.pixels):
        raise EchoslideError("This looks like a stained section, not an ultrasound scan. Use the Histopathology tool.")
    if scan.width * scan.height > _LARGEST_ULTRASOUND_PX:
        raise EchoslideError("This image is far larger than an ultrasound scan. Export the scan itself.")
    if cv2.meanStdDev(scan.pixels)[1].max() < 1:
        raise EchoslideError("The image is blank. Export the scan again.")
