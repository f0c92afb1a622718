"""Simulated ways in which a second scan of one person may differ from the first."""

import dataclasses

import cv2
import numpy as np
from skimage.exposure import match_histograms

from ...imaging import geometry, marks
from ...imaging.io.pictures import as_rgb, to_bytes
from .augment import log_uniform
from .thyroids import OutlinedNeck

CONDITIONS = ("as it is", "gain", "gain and zoom", "preset", "region", "region, gain and zoom", "scanner")
_TILE_PX, _KERNEL_REACH_PX = 32, 6
_BLACK = 4


def retakes(picture: OutlinedNeck, like: OutlinedNeck, rng: np.random.Generator) -> list[OutlinedNeck]:
    """One for each of `CONDITIONS`. The last borrows the look of the picture `like`."""

    def rezoomed(scan: OutlinedNeck) -> OutlinedNeck:
        return scan.retaken(log_uniform(rng, 0.7, 1.45), log_uniform(rng, 0.7, 1.4))

    return [
        picture,
        picture.retaken(log_uniform(rng, 0.7, 1.45)),
        rezoomed(picture),
        _other_preset(picture, rng),
        _other_region(picture, rng),
        rezoomed(_other_region(picture, rng)),
        _other_scanner(picture.retaken(1, log_uniform(rng, 0.85, 1.18)), marks.echoes(like.pixels), rng),
    ]


def _other_preset(picture: OutlinedNeck, rng: np.random.Generator) -> OutlinedNeck:
    grey = cv2.cvtColor(picture.pixels, cv2.COLOR_RGB2GRAY).astype(np.float32)
    grey += rng.uniform(-0.6, 1.0) * (grey - cv2.GaussianBlur(grey, (0, 0), rng.uniform(0.8, 2)))
    curved = (grey.clip(0) / 80) ** log_uniform(rng, 0.7, 1.45) * 80 / 255 * log_uniform(rng, 0.8, 1.25)
    return dataclasses.replace(picture, pixels=as_rgb(to_bytes(curved)))


def _other_region(picture: OutlinedNeck, rng: np.random.Generator) -> OutlinedNeck:
    centre, span = picture.outline.mean(axis=0), np.ptp(picture.outline, axis=0)
    moved = (picture.outline - centre) * log_uniform(rng, 0.55, 1.4) * np.exp(rng.normal(0, 0.2, 2))
    moved += (centre + rng.normal(0, (0.25, 0.1)) * span).clip(centre - span / 3, centre + span / 3)
    return dataclasses.replace(picture, outline=geometry.kept_on(moved, picture.pixels))


def _other_scanner(picture: OutlinedNeck, like: np.ndarray, rng: np.random.Generator) -> OutlinedNeck:
    """With the speckle's spectrum of the grey picture `like`, and some of the way to its grey levels."""
    grey = marks.echoes(picture.pixels)
    response = _spectrum(like) / _spectrum(grey)
    response = (response / response[np.ix_((0, 1, -1), (0, 1, -1))].mean()).clip(0.3, 3)
    response[0, 0] = 1
    middle = np.s_[_TILE_PX // 2 - _KERNEL_REACH_PX : _TILE_PX // 2 + _KERNEL_REACH_PX + 1]
    kernel = np.fft.fftshift(np.fft.ifft2(response).real)[middle, middle]
    kernel[_KERNEL_REACH_PX, _KERNEL_REACH_PX] += 1 - kernel.sum()
    filtered, lit = cv2.filter2D(grey.astype(np.float32), -1, kernel), grey > _BLACK
    matched = match_histograms(filtered[lit], like[like > _BLACK].astype(np.float32))
    filtered[lit] += rng.uniform(0.3, 1) * (matched - filtered[lit])
    return dataclasses.replace(picture, pixels=as_rgb(to_bytes(filtered / 255)))


def _spectrum(grey: np.ndarray) -> np.ndarray:
    """The geometric mean over the brighter half of the picture's tiles."""
    tiles = np.lib.stride_tricks.sliding_window_view(grey, (_TILE_PX, _TILE_PX))[:: _TILE_PX // 2, :: _TILE_PX // 2]
    tiles = tiles.reshape(-1, _TILE_PX, _TILE_PX).astype(np.float32)
    darkest = tiles.min(axis=(1, 2))
    tiles = tiles[darkest >= np.median(darkest)]
    window = np.outer(np.hanning(_TILE_PX), np.hanning(_TILE_PX))
    strengths = np.abs(np.fft.fft2((tiles - tiles.mean(axis=(1, 2), keepdims=True)) * window))
    return np.asarray(np.exp(np.log(strengths + 1e-3).mean(axis=0)))
