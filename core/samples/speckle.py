"""Ultrasound pictures from maps of tissue brightness."""

import cv2
import numpy as np


def smooth_noise(shape: tuple[int, ...], rng: np.random.Generator, across: float, down: float) -> np.ndarray:
    """Unit-spread noise whose features are about `across` by `down` pixels."""
    coarse = rng.standard_normal((int(shape[0] / down) + 3, int(shape[1] / across) + 3), np.float32)
    return cv2.resize(coarse, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)


def envelope(reflectivity: np.ndarray, rng: np.random.Generator, grain: tuple[float, float] | None) -> np.ndarray:
    """Rayleigh speckle with parameter `reflectivity`, correlated over `grain` (across, down) pixels."""
    parts = np.sqrt(reflectivity, dtype=np.float32) * rng.standard_normal((2, *reflectivity.shape), np.float32)
    if grain:
        across, down = (cv2.getGaussianKernel(2 * int(3 * sigma) + 3, sigma) for sigma in grain)
        beam = across / np.linalg.norm(across), down / np.linalg.norm(down)
        parts = np.stack([cv2.sepFilter2D(part, -1, *beam) for part in parts])
    return np.hypot(*parts)


def b_mode(
    decibels: np.ndarray,
    rng: np.random.Generator,
    grain: tuple[float, float],
    range_db: float = 55,
    looks: int = 2,
    gamma: float = 2.2,
) -> np.ndarray:
    """An 8-bit picture of a brightness map whose 0 dB is white. More `looks` compound the speckle away."""
    reflectivity = 10 ** (decibels / 10) / 2
    power = np.mean([envelope(reflectivity, rng, grain) ** 2 for _ in range(looks)], axis=0)
    level = (1 + 10 * np.log10(power + 1e-9) / range_db).clip(0, 1)
    return (255 * level**gamma).astype(np.uint8)


def soft_fill(outline: np.ndarray, shape: tuple[int, ...], blur: float) -> np.ndarray:
    """A region as weights from 0 to 1, with an edge `blur` pixels soft."""
    weights = np.zeros(shape[:2], np.uint8)
    cv2.fillPoly(weights, [(outline * 8).round().astype(np.int32)], 255, shift=3)
    return cv2.GaussianBlur(weights.astype(np.float32) / 255, (0, 0), blur)


def lumpy(outline: np.ndarray, rng: np.random.Generator, amount: float) -> np.ndarray:
    """An outline pushed in and out by a few slow waves."""
    turn = np.arange(len(outline)) * 2 * np.pi / len(outline)
    waves = sum(
        rng.normal(0, amount / (order - 1)) * np.cos(order * turn + rng.uniform(0, 7)) for order in (2, 3, 4, 5)
    )
    centre = outline.mean(axis=0)
    return centre + (outline - centre) * (1 + np.asarray(waves))[:, None]
