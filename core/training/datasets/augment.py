"""Random changes that leave a label true."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import cv2
import numpy as np
from skimage.color import rgb_from_hed

from ...imaging import geometry

_Item = TypeVar("_Item")

# Optical densities of haematoxylin, eosin and what is left (Ruifrok and Johnston 2001).
_STAINS = rgb_from_hed.astype(np.float32)
_DENSITY = -np.log((np.arange(256, dtype=np.float32) + 1) / 256)


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def pick(rng: np.random.Generator, items: Sequence[_Item]) -> _Item:
    return items[int(rng.integers(len(items)))]


def mixed(
    kinds: Sequence[tuple[float, object, Callable[[np.random.Generator], _Item]]],
) -> Callable[[np.random.Generator], _Item]:
    """One way to draw, from rows of a share, a pool and a way to draw from it. An empty pool has no share."""
    shares = np.array([share if pool else 0 for share, pool, _ in kinds])

    def draw(rng: np.random.Generator) -> _Item:
        *_, chosen = kinds[rng.choice(len(kinds), p=shares / shares.sum())]
        return chosen(rng)

    return draw


def tilt(
    grey: np.ndarray, outline: np.ndarray, rng: np.random.Generator, most_angle: float, most_stretch: float
) -> tuple[np.ndarray, np.ndarray]:
    """Mirror, turn, shear and stretch a scan and its outline about the outline's middle."""
    stretch = log_uniform(rng, 1 / most_stretch, most_stretch)
    shear = np.array([[stretch * rng.choice([-1, 1]), 0], [rng.normal(0, 0.08), 1 / stretch]])
    matrix = geometry.rotate(shear, rng.uniform(-most_angle, most_angle))
    centre = outline.mean(axis=0)
    shift = centre - centre @ matrix
    warped = cv2.warpAffine(grey, np.column_stack([matrix.T, shift]), grey.shape[::-1])
    return warped, geometry.kept_on(outline @ matrix + shift, grey)


def bend(grey: np.ndarray, outline: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Another anatomy: the columns slide along a slow wave, and then the rows along another."""
    size = np.ptp(outline, axis=0).max()
    waves = [(rng.uniform(0, 0.07) * size, rng.uniform(2, 7) / size, rng.uniform(0, 2 * np.pi)) for _ in range(2)]

    def slide(axis: int, at: np.ndarray) -> np.ndarray:
        reach, frequency, phase = waves[axis]
        return np.asarray(reach * np.sin(frequency * at + phase), np.float32)

    height, width = grey.shape
    rows = np.arange(height, dtype=np.float32)[:, None]
    from_x = np.arange(width, dtype=np.float32) - slide(0, rows)
    bent = cv2.remap(grey, from_x, rows - slide(1, from_x), cv2.INTER_LINEAR)
    y = outline[:, 1] + slide(1, outline[:, 0])
    return bent, geometry.kept_on(np.column_stack([outline[:, 0] + slide(0, y), y]), grey)


def rescan(grey: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Another scanner's grey curve, sharpness and noise."""
    curve = (np.arange(256) / 255) ** log_uniform(rng, 0.65, 1.55) * rng.uniform(0.75, 1.35)
    if rng.random() < 0.3:
        curve = (curve - rng.uniform(-0.1, 0.12)) * rng.uniform(0.9, 1.4)
    values = cv2.LUT(grey, (255 * curve).astype(np.float32))
    chance = rng.random()
    if chance < 0.25:
        values = cv2.GaussianBlur(values, (0, 0), rng.uniform(0.4, 1.2))
    elif chance < 0.4:
        values = values + rng.uniform(0.3, 1.2) * (values - cv2.GaussianBlur(values, (0, 0), 1.5))
    if rng.random() < 0.3:
        grain = cv2.GaussianBlur(rng.standard_normal(grey.shape, np.float32), (0, 0), sigmaX=1.1, sigmaY=0.6)
        values = values * (1 + rng.uniform(0.05, 0.35) * grain)
    return values.clip(0, 255).astype(np.uint8)


def restain(pixels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Another laboratory's dyes, section thickness, lamp, focus and compression."""
    dyes = _STAINS * np.exp(rng.normal(0, 0.22, (3, 1))) + rng.normal(0, 0.045, (3, 3))
    mix = np.linalg.inv(_STAINS) @ dyes * log_uniform(rng, 0.72, 1.4)
    density = cv2.transform(cv2.LUT(pixels, _DENSITY ** rng.uniform(0.65, 1.2)), mix.T.astype(np.float32))
    values = np.exp(-density) * (255 * rng.normal(0.98, 0.03, 3)).astype(np.float32)
    if rng.random() < 0.35:  # flare, which lifts the darkest chromatin
        values += rng.uniform(0, 0.3) * (np.array(cv2.mean(values)[:3], np.float32) - values)
    chance = rng.random()
    if chance < 0.35:
        values = cv2.GaussianBlur(values, (0, 0), rng.uniform(0.3, 1.1))
    elif chance < 0.55:
        values = values + rng.uniform(0.3, 1.5) * (values - cv2.GaussianBlur(values, (0, 0), 1.2))
    if rng.random() < 0.3:
        values = values + rng.uniform(1, 6) * rng.standard_normal(values.shape, np.float32)
    stained = values.clip(0, 255).astype(np.uint8)
    if rng.random() < 0.25:
        _, packed = cv2.imencode(".jpg", stained, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(45, 95))])
        return np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR))
    return stained
