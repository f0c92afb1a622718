"""Outlines the ovary, or the mass in its place, and says which it is."""

from pathlib import Path

import cv2
import keras
import numpy as np
from keras import ops

from ...imaging import geometry
from ...imaging.geometry.crop import Crop
from ...ovary import inputs
from ...samples.ovary import DrawnOvary
from ..datasets import augment, data, ovaries
from ..loop import Draw, Example, Recipe
from ..networks import layers

# The share of the examples that are of each kind or an earlier one. The rest are simulated.
_ELSEWHERE, _LESION, _NORMAL, _IMPLANTED, _POLYCYSTIC = 0.07, 0.45, 0.79, 0.9, 0.955


def build() -> keras.Model:
    given = keras.Input((inputs.OVARY_PX, inputs.OVARY_PX, 1))
    _, fourth, eighth, sixteenth = layers.resnet18(given)
    deep = layers.conv(layers.conv(sixteenth, 128, 3, 2), 128)
    scene = keras.layers.Dense(128, activation="relu")(keras.layers.GlobalAveragePooling2D(keepdims=True)(deep))
    deep = layers.conv(keras.layers.Add()([deep, scene]), 128)
    return keras.Model(given, layers.logits(layers.decode(deep, [sixteenth, eighth, fourth], (96, 48, 32)), 2))


def examples(root: Path, part: data.Part) -> Draw:
    normal, lesions = (ovaries.outlined(root, part, normal) for normal in (True, False))
    data.require(normal and lesions, root, "ovary/mmotu")
    simulated, polycystic = ovaries.simulated(200), ovaries.polycystic(root)
    uteri = data.rows(root, "ovary/kaggle_pconet", part).query("label == 'notinfected'")
    necks = [data.rows(root, name, part) for name in ("thyroid/tg3k_gland", "thyroid/ddti_nodule")]
    elsewhere = [pool for table in (*necks, uteri) if (pool := ovaries.pictures(table))]

    def draw(rng: np.random.Generator) -> Example:
        chance = rng.random()
        if chance < _ELSEWHERE and elsewhere:
            grey = augment.pick(rng, augment.pick(rng, elsewhere))
            anywhere = geometry.ellipse(np.array(grey.shape[::-1]) / 2, np.full(2, min(grey.shape) / 3))
            given, target = _example(DrawnOvary(grey, anywhere, []), False, rng)
            return given, np.zeros_like(target)
        if chance < _LESION:
            return _example(augment.pick(rng, lesions), True, rng)
        if chance < _NORMAL:
            return _example(augment.pick(rng, normal), False, rng)
        if chance < _IMPLANTED:
            section = ovaries.with_follicles(augment.pick(rng, normal), rng, int(rng.integers(4, 22)))
            return _example(section, False, rng, close_share=0.75)
        pool = polycystic if chance < _POLYCYSTIC and polycystic else simulated
        return _example(augment.pick(rng, pool), False, rng, close_share=0.5)

    return draw


def _example(section: DrawnOvary, mass: bool, rng: np.random.Generator, close_share: float = 0.25) -> Example:
    grey = ovaries.with_decoys(section.grey, rng) if rng.random() < 0.7 else section.grey
    grey, outline = augment.tilt(grey, section.ovary, rng, 0.35, 1.18)
    if rng.random() < close_share:
        crop, sway = Crop.square_round(outline, augment.log_uniform(rng, 0.06, 1.3), inputs.OVARY_PX), 0.04
    else:
        crop, sway = inputs.picture_area(grey), 0.05
    crop = Crop(crop.centre + rng.normal(0, sway, 2) * crop.extent, crop.extent * rng.uniform(0.7, 1.12), crop.size)
    inside = geometry.fill(crop.to_crop(outline), (crop.size, crop.size)).astype(np.float32)
    region = cv2.resize(inside, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
    return inputs.one_channel(augment.rescan(crop.cut(grey), rng)), np.dstack([region, np.full_like(region, mass)])


def loss(truth: layers.Tensor, logit: layers.Tensor) -> layers.Tensor:
    """The outline's loss, and that of ovary against mass, averaged inside the outline."""
    region = truth[..., 0]
    kind = ops.sum(region * layers.cross_entropy(0.03 + 0.94 * truth[..., 1], logit[..., 1]), (1, 2))
    return layers.region_loss(region, logit[..., 0]) + 0.3 * kind / (ops.sum(region, (1, 2)) + 1)


RECIPE = Recipe(build, examples, loss, steps=6500, batch=10, learning_rate=8e-4, initialise=layers.start_from_imagenet)
