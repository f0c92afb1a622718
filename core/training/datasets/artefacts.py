"""Dust, pigment and another laboratory's colours, painted on real tissue."""

import cv2
import numpy as np

from ...imaging import geometry
from ...samples.speckle import lumpy
from .augment import log_uniform, pick

# Optical densities in red, green and blue: soot, formalin pigment, haemosiderin or melanin, and marking ink.
_PIGMENTS = np.array([[1, 1, 1], [0.8, 1, 1.15], [0.45, 0.85, 1.4], [1.3, 0.9, 0.9]], np.float32)
_SUBPIXEL_BITS = 4


def with_dirt(pixels: np.ndarray, centre: np.ndarray, um_per_px: float, rng: np.random.Generator) -> np.ndarray:
    """A speck of dust or a cluster of granules at `centre`. Either has a mitosis's size and darkness, but no dye."""
    cover = np.zeros(pixels.shape[:2], np.uint8)
    if rng.random() < 0.5:
        grains = [(centre, rng.uniform(1, 4.5, 2) / um_per_px)]
    else:
        places = centre + rng.normal(0, rng.uniform(1, 3) / um_per_px, (int(rng.integers(5, 40)), 2))
        grains = [(place, rng.uniform(0.2, 0.9, 2) / um_per_px) for place in places]
    for place, radii in grains:
        outline = geometry.ellipse(place, radii, rng.uniform(0, np.pi), 16)
        if len(grains) == 1:
            outline = lumpy(outline, rng, 0.2)
        corners = (outline * 2**_SUBPIXEL_BITS).astype(np.int32)
        cv2.fillPoly(cover, [corners], 255, cv2.LINE_AA, _SUBPIXEL_BITS)
    depth = cv2.GaussianBlur(cover.astype(np.float32) / 255, (0, 0), log_uniform(rng, 0.12, 0.9) / um_per_px)
    density = pick(rng, list(_PIGMENTS)) * log_uniform(rng, 0.9, 3.5)
    return (pixels * np.exp(-depth[..., None] * density)).astype(np.uint8)


def in_colours_of(pixels: np.ndarray, other: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Moved towards the mean and spread of another picture's colours, so that a set's stain is no cue to its labels."""
    lab, wanted = (cv2.cvtColor(picture, cv2.COLOR_RGB2LAB) for picture in (pixels, other))
    (mean, spread), (new_mean, new_spread) = cv2.meanStdDev(lab), cv2.meanStdDev(wanted)
    way = rng.uniform(0.5, 1)
    gain = ((new_spread + 1) / (spread + 1)).clip(0.6, 1.6) ** way
    matrix = np.hstack([np.diagflat(gain), mean + way * (new_mean - mean) - gain * mean])
    return cv2.cvtColor(cv2.transform(lab, matrix), cv2.COLOR_LAB2RGB)


def transplanted(pixels: np.ndarray, host: np.ndarray, um_per_px: float, rng: np.random.Generator) -> np.ndarray:
    """The cell in the middle of a square picture, among the host's cells, so that its surroundings are no cue."""
    from_middle_um = (np.arange(len(pixels), dtype=np.float32) - len(pixels) / 2) * um_per_px
    radius_um = np.hypot(from_middle_um[:, None], from_middle_um)
    own = ((rng.uniform(7, 9.5) - radius_um) / 2).clip(0, 1).astype(np.float32)
    return cv2.blendLinear(pixels, in_colours_of(host, pixels, rng), own, 1 - own)
