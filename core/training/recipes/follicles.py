"""Finds follicles and, to part those that touch, their cores."""

from collections.abc import Callable
from pathlib import Path

import cv2
import keras
import numpy as np

from ...imaging import geometry
from ...imaging.geometry.crop import Crop
from ...ovary import inputs
from ...samples.ovary import DrawnOvary
from ..datasets import augment, data, follicles, ovaries
from ..loop import Draw, Example, Recipe
from ..networks import layers

_PATCH = 128
_FOLLICLE, _CORE, _KNOWN = range(3)  # the channels of a target


def build() -> keras.Model:
    given = keras.Input((None, None, 1))
    *skips, deepest = layers.resnet18(given)
    logits = layers.logits(layers.decode(deepest, skips[::-1], (64, 32, 16)), 2, bias=-2)
    return keras.Model(given, keras.layers.UpSampling2D(interpolation="bilinear", dtype="float32")(logits))


def examples(root: Path, part: data.Part) -> Draw:
    normal, cysts = (ovaries.outlined(root, part, source) for source in ("ovary", "cyst"))
    data.require(normal, root, "ovary/mmotu")
    labelled = ovaries.ByGroup(follicles.labelled(root, part))
    simulated, slices = ovaries.simulated(150), ovaries.sliced(900, 1)

    def drawn(rng: np.random.Generator) -> Example:
        section = _framed(augment.pick(rng, simulated), rng)
        return _example(section, np.ones(section.grey.shape), rng)

    def of_a_sweep(rng: np.random.Generator) -> Example:
        solid, plane = augment.pick(rng, slices)
        section = _framed(DrawnOvary(plane.grey, solid.widest(), list(plane.follicles.values())), rng)
        return _example(section, geometry.depth_map(section.ovary, section.grey.shape) > -4, rng)

    def implanted(rng: np.random.Generator) -> Example:
        host = normal.draw(rng)
        if rng.random() < 0.4:  # a wider view of the scan gives finer speckle, and tissue that is not ovary
            centre = np.array(host.grey.shape[::-1]) * rng.uniform(0.35, 0.65, 2)
            host = DrawnOvary(host.grey, geometry.ellipse(centre, rng.uniform(0.16, 0.3, 2) * min(host.grey.shape)), [])
        host = _framed(host, rng)
        return _example(ovaries.with_follicles(host, rng, int(rng.integers(0, 26))), ~_own_fluid(host), rng)

    kinds: list[tuple[float, object, Callable[[np.random.Generator], Example]]] = [
        (0.07, simulated, drawn),
        (0.23, slices, of_a_sweep),
        (0.38, normal, implanted),
        (0.27, labelled, lambda rng: _real(labelled.draw(rng), rng)),
        (0.05, cysts, lambda rng: _large(cysts.draw(rng), rng)),
    ]
    return augment.mixed(kinds)


def _real(real: follicles.Labelled, rng: np.random.Generator) -> Example:
    every = _framed(DrawnOvary(real.grey, real.ovary, real.follicles + real.unsure), rng)
    own, unsure = every.follicles[: len(real.follicles)], every.follicles[len(real.follicles) :]
    known = geometry.depth_map(every.ovary, every.grey.shape) > -3
    for outline in unsure:
        known &= geometry.depth_map(outline, known.shape) < -1.5
    return _example(DrawnOvary(every.grey, every.ovary, own), known, rng)


def _large(cyst: DrawnOvary, rng: np.random.Generator) -> Example:
    """A simple cyst, framed as a dominant follicle would be."""
    middle = cyst.ovary.mean(axis=0)
    around = middle + (cyst.ovary - middle) * rng.uniform(1.15, 2.2)
    section = _framed(DrawnOvary(cyst.grey, around, [cyst.ovary]), rng)
    return _example(section, ~_own_fluid(section), rng)


def _framed(section: DrawnOvary, rng: np.random.Generator) -> DrawnOvary:
    crop = inputs.follicle_crop(section.ovary)
    crop = Crop(crop.centre + rng.normal(0, 0.03, 2) * crop.extent, crop.extent * rng.uniform(0.85, 1.3, 2), crop.size)
    outlines = [crop.to_crop(outline) for outline in section.follicles]
    return DrawnOvary(crop.cut(section.grey), crop.to_crop(section.ovary), outlines)


def _own_fluid(host: DrawnOvary) -> np.ndarray:
    """Real tissue dark enough to be an unlabelled follicle. The loss passes over it."""
    smooth = cv2.GaussianBlur(host.grey, (0, 0), 1.5)
    around = cv2.morphologyEx(smooth, cv2.MORPH_CLOSE, np.ones((81, 81), np.uint8))
    dark = ((smooth < 0.58 * around) | (smooth < 14)).astype(np.uint8)
    return cv2.dilate(cv2.morphologyEx(dark, cv2.MORPH_OPEN, np.ones((4, 4), np.uint8)), np.ones((5, 5), np.uint8)) > 0


def _example(section: DrawnOvary, known: np.ndarray, rng: np.random.Generator) -> Example:
    grey = section.grey
    if rng.random() < 0.25:
        grey = ovaries.shadowed(grey, rng)
    if rng.random() < 0.15:
        grey = ovaries.with_decoys(grey, rng)
    target = np.zeros((*grey.shape, 3), np.float32)
    for outline in section.follicles:
        target[geometry.fill(outline, grey.shape), _FOLLICLE] = 1
        target[geometry.fill(0.6 * outline + 0.4 * outline.mean(axis=0), grey.shape), _CORE] = 1
    target[..., _KNOWN] = np.maximum(known, target[..., _FOLLICLE])
    x, y = rng.integers(0, inputs.FOLLICLE_PX - _PATCH + 1, 2)
    patch = np.s_[y : y + _PATCH, x : x + _PATCH]
    given, flip = inputs.one_channel(augment.rescan(grey, rng))[patch], rng.choice([-1, 1])
    return given[:, ::flip], target[patch][:, ::flip]


def loss(truth: layers.Tensor, logit: layers.Tensor) -> layers.Tensor:
    known = truth[..., _KNOWN]
    return sum(layers.region_loss(truth[..., at], logit[..., at], known) for at in (_FOLLICLE, _CORE))


RECIPE = Recipe(
    build, examples, loss, 4000, 12, 1.5e-3, initialise=layers.start_from_imagenet, precision="int8 weights"
)
