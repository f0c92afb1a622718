"""Finds follicles and, to part those that touch, their cores. All of its labels are simulated."""

from pathlib import Path

import cv2
import keras
import numpy as np

from ...imaging import geometry
from ...imaging.geometry.crop import Crop
from ...ovary import inputs
from ...samples.ovary import DrawnOvary
from ..datasets import augment, data, ovaries
from ..loop import Draw, Example, Recipe
from ..networks import layers

_PATCH = 96
_FOLLICLE, _CORE, _KNOWN = range(3)  # the channels of a target


def build() -> keras.Model:
    given = keras.Input((None, None, 1))
    skips = [layers.conv(given, 16)]
    for filters in (24, 40, 64):
        skips.append(layers.conv(layers.conv(skips[-1], filters, 3, 2), filters))
    deepest = layers.conv(skips.pop(), 64)
    return keras.Model(given, layers.logits(layers.decode(deepest, skips[::-1], (40, 24, 8)), 2, bias=-2))


def examples(root: Path, part: data.Part) -> Draw:
    real = ovaries.outlined(root, part, normal=True)
    data.require(real, root, "ovary/mmotu")
    polycystic, simulated = ovaries.polycystic(root), ovaries.simulated(400)

    def draw(rng: np.random.Generator) -> Example:
        if rng.random() < 0.25:
            section = _framed(augment.pick(rng, simulated), rng)
            return _example(section, np.ones(section.grey.shape), rng)
        host = augment.pick(rng, polycystic if polycystic and rng.random() < 0.1 else real)
        if rng.random() < 0.4:  # a wider view of the scan gives finer speckle, and tissue that is not ovary
            centre = np.array(host.grey.shape[::-1]) * rng.uniform(0.35, 0.65, 2)
            host = DrawnOvary(host.grey, geometry.ellipse(centre, rng.uniform(0.16, 0.3, 2) * min(host.grey.shape)), [])
        host = _framed(host, rng)
        own = _own_fluid(host)
        section = ovaries.with_follicles(host, rng, int(rng.integers(0, 26)))
        return _example(section, ~own, rng)

    return draw


def _framed(section: DrawnOvary, rng: np.random.Generator) -> DrawnOvary:
    crop = inputs.follicle_crop(section.ovary)
    crop = Crop(crop.centre, crop.extent * rng.uniform(0.85, 1.25, 2), crop.size)
    follicles = [crop.to_crop(outline) for outline in section.follicles]
    return DrawnOvary(crop.cut(section.grey), crop.to_crop(section.ovary), follicles)


def _own_fluid(host: DrawnOvary) -> np.ndarray:
    """Real tissue dark enough to be an unlabelled follicle. The loss passes over it."""
    smooth = cv2.GaussianBlur(host.grey, (0, 0), 1.5)
    around = cv2.morphologyEx(smooth, cv2.MORPH_CLOSE, np.ones((41, 41), np.uint8))
    dark = ((smooth < 0.55 * around) | (smooth < 14)).astype(np.uint8)
    return cv2.dilate(cv2.morphologyEx(dark, cv2.MORPH_OPEN, np.ones((4, 4), np.uint8)), np.ones((5, 5), np.uint8)) > 0


def _example(section: DrawnOvary, known: np.ndarray, rng: np.random.Generator) -> Example:
    grey = section.grey
    if rng.random() < 0.3:
        grey = ovaries.shadowed(grey, rng)
    if rng.random() < 0.15:
        grey = ovaries.with_decoys(grey, rng)
    target = np.zeros((*grey.shape, 3), np.float32)
    for outline in section.follicles:
        target[geometry.fill(outline, grey.shape), _FOLLICLE] = 1
        target[geometry.fill(0.6 * outline + 0.4 * outline.mean(axis=0), grey.shape), _CORE] = 1
    target[..., _KNOWN] = known
    x, y = rng.integers(0, inputs.FOLLICLE_PX - _PATCH + 1, 2)
    patch = np.s_[y : y + _PATCH, x : x + _PATCH]
    given, flip = inputs.one_channel(augment.rescan(grey, rng))[patch], rng.choice([-1, 1])
    return given[:, ::flip], target[patch][:, ::flip]


def loss(truth: layers.Tensor, logit: layers.Tensor) -> layers.Tensor:
    known = truth[..., _KNOWN]
    return sum(layers.region_loss(truth[..., at], logit[..., at], known) for at in (_FOLLICLE, _CORE))


RECIPE = Recipe(build, examples, loss, steps=3000, batch=16, learning_rate=4e-3)
