"""Outlines the ovary, or the mass in its place, unaided or from one tap, and says which it is."""

from collections.abc import Callable
from pathlib import Path

import cv2
import keras
import numpy as np
import pandas as pd
from keras import ops

from ...imaging import geometry
from ...imaging.geometry.crop import Crop
from ...ovary import inputs
from ...samples.ovary import DrawnOvary
from ..datasets import augment, data, follicles, ovaries
from ..loop import Draw, Example, Recipe
from ..networks import layers

_REGION, _MASS, _OUTLINED = range(3)  # the channels of a target
_TAPPED = 0.3  # of the outlined examples
_MANY_FOLLICLES = 4
_TAP_DEPTH = 0.25  # the least, as a share of the deepest point's


def build() -> keras.Model:
    given = keras.Input((inputs.OVARY_PX, inputs.OVARY_PX, 2))
    _, fourth, eighth, sixteenth = layers.resnet18(given)
    deep = layers.conv(layers.conv(sixteenth, 128, 3, 2), 128)
    scene = keras.layers.Dense(128, activation="relu")(keras.layers.GlobalAveragePooling2D(keepdims=True)(deep))
    deep = layers.conv(keras.layers.Add()([deep, scene]), 128)
    return keras.Model(given, layers.logits(layers.decode(deep, [sixteenth, eighth, fourth], (96, 48, 32)), 2))


def examples(root: Path, part: data.Part) -> Draw:
    normal, lesions = (ovaries.outlined(root, part, source) for source in ("ovary", "lesion"))
    data.require(normal and lesions, root, "ovary/mmotu")
    polycystic, slices = ovaries.polycystic(root) if part == "fit" else [], ovaries.sliced(450, 1.1)
    polycystic += [own for _, own in follicles.labelled(root, part) if len(own.follicles) >= _MANY_FOLLICLES]
    simulated = ovaries.simulated(100)
    necks = [data.rows(root, name, part) for name in ("thyroid/tg3k_gland", "thyroid/ddti_nodule")]
    uteri = ovaries.unoutlined(data.rows(root, "ovary/kaggle_pconet", part).query("label == 'notinfected'"))
    elsewhere = ovaries.unoutlined(pd.concat(necks))
    cysts = ovaries.unoutlined(data.rows(root, "ovary/abdominal_cysts", part))

    def implanted(rng: np.random.Generator) -> Example:
        return _outlined(ovaries.with_follicles(normal.draw(rng), rng, int(rng.integers(4, 22))), False, rng, 0.6)

    def transabdominal(rng: np.random.Generator) -> Example:
        """Every real example by that route is a cyst, and the route must not be the cue."""
        if polycystic and rng.random() < 0.35:
            return _among_cysts(augment.pick(rng, polycystic), cysts.draw(rng).grey, rng)
        section = ovaries.with_follicles(normal.draw(rng), rng, int(rng.integers(2, 24)))
        return _among_cysts(section, cysts.draw(rng).grey, rng)

    def of_a_sweep(rng: np.random.Generator) -> Example:
        solid, plane = augment.pick(rng, slices)
        crop = _swayed(Crop.square_round(solid.widest(), rng.uniform(0.3, 1.2), inputs.OVARY_PX), rng)
        return _example(plane.grey, crop, plane.ovary, False, rng)

    kinds: list[tuple[float, object, Callable[[np.random.Generator], Example]]] = [
        (0.32, lesions, lambda rng: _outlined(lesions.draw(rng), True, rng)),
        (0.34, normal, lambda rng: _outlined(normal.draw(rng), False, rng)),
        (0.07, normal, implanted),
        (0.04, polycystic, lambda rng: _outlined(augment.pick(rng, polycystic), False, rng, 0.5)),
        (0.02, simulated, lambda rng: _outlined(augment.pick(rng, simulated), False, rng)),
        (0.05, slices, of_a_sweep),
        (0.035, elsewhere, lambda rng: _of_no_ovary(elsewhere.draw(rng), rng)),
        (0.015, uteri, lambda rng: _of_no_ovary(uteri.draw(rng), rng)),
        (0.02, normal, lambda rng: _beside(augment.pick(rng, (normal, lesions)).draw(rng), rng)),
        (0.05, cysts, transabdominal),
        (0.03, cysts, lambda rng: _of_a_mass_somewhere(cysts.draw(rng), rng)),
    ]
    return augment.mixed(kinds)


def _among_cysts(section: DrawnOvary, host: np.ndarray, rng: np.random.Generator) -> Example:
    """Small and blurred, on a transabdominal scan whose own cyst is not outlined."""
    grey, outline = augment.tilt(section.grey, section.ovary, rng, 0.8, 1.25)
    side = int(min(host.shape) * rng.uniform(0.25, 0.55))
    own = Crop.square_round(outline, 0.5, side)
    patch = cv2.GaussianBlur(own.cut(grey), (0, 0), sigmaX=side * rng.uniform(0.006, 0.02), sigmaY=side * 0.006)
    corner = (rng.uniform(0.2, 0.8, 2) * (np.array(host.shape[::-1]) - side)).astype(int)
    outline, placed = own.to_crop(outline) + corner, host.copy()
    placed[corner[1] : corner[1] + side, corner[0] : corner[0] + side] = patch
    weight = (1.5 + geometry.depth_map(outline, host.shape) / (0.1 * side)).clip(0, 1)
    grey = (weight * placed + (1 - weight) * host).astype(np.uint8)
    close = Crop.square_round(outline, rng.uniform(0.4, 1.4), inputs.OVARY_PX)
    crop = _swayed(close if rng.random() < 0.5 else inputs.picture_area(grey), rng)
    given, target = _example(grey, crop, outline, False, rng)
    near = cv2.resize(crop.cut(weight.astype(np.float32)), target.shape[:2]) > 0
    target[..., _OUTLINED], target[..., _MASS] = near, ~near
    return given, target


def _posed(section: DrawnOvary, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    grey = ovaries.with_decoys(section.grey, rng) if rng.random() < 0.7 else section.grey
    return augment.tilt(grey, section.ovary, rng, 0.4, 1.2)


def _swayed(crop: Crop, rng: np.random.Generator) -> Crop:
    return Crop(crop.centre + rng.normal(0, 0.05, 2) * crop.extent, crop.extent * rng.uniform(0.72, 1.15), crop.size)


def _outlined(section: DrawnOvary, mass: bool, rng: np.random.Generator, close_share: float = 0.25) -> Example:
    grey, outline = _posed(section, rng)
    crop = inputs.picture_area(grey)
    if rng.random() < close_share:
        crop = Crop.square_round(outline, augment.log_uniform(rng, 0.15, 1.6), inputs.OVARY_PX)
    if rng.random() < 0.15:
        grey = ovaries.shadowed(grey, rng)
    return _example(grey, _swayed(crop, rng), outline, mass, rng)


def _of_no_ovary(section: DrawnOvary, rng: np.random.Generator) -> Example:
    grey, _ = _posed(section, rng)
    return _example(grey, _swayed(inputs.picture_area(grey), rng), None, False, rng)


def _beside(section: DrawnOvary, rng: np.random.Generator) -> Example:
    """Plain tissue: the widest strip of the picture that is clear of the outline."""
    grey, outline = _posed(section, rng)
    (left, _), (right, bottom) = outline.min(axis=0).astype(int), outline.max(axis=0).astype(int)
    strip = max((grey[:, : left + 1], grey[:, right:], grey[bottom:]), key=lambda part: part.sum())
    crop = Crop.whole(strip.shape, inputs.OVARY_PX)
    return _example(strip, Crop(crop.centre, crop.extent * rng.uniform(0.4, 0.9), crop.size), None, False, rng)


def _of_a_mass_somewhere(section: DrawnOvary, rng: np.random.Generator) -> Example:
    given, target = _of_no_ovary(section, rng)
    target[..., _MASS], target[..., _OUTLINED] = 1, 0
    return given, target


def _example(grey: np.ndarray, crop: Crop, outline: np.ndarray | None, mass: bool, rng: np.random.Generator) -> Example:
    inside, tap = np.zeros((crop.size, crop.size), np.uint8), None
    if outline is not None:
        inside[geometry.fill(crop.to_crop(outline), inside.shape)] = 1
    if inside.any() and rng.random() < _TAPPED:
        depth = cv2.distanceTransform(inside, cv2.DIST_L2, 3)
        tap = rng.choice(np.argwhere(depth >= rng.uniform(_TAP_DEPTH, 0.8) * depth.max()))[::-1]
    region = cv2.resize(inside.astype(np.float32), None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
    target = np.dstack([region, np.full_like(region, mass), np.ones_like(region)])
    return inputs.with_tap(augment.rescan(crop.cut(grey), rng), tap), target


def loss(truth: layers.Tensor, logit: layers.Tensor) -> layers.Tensor:
    """The outline's loss, and that of ovary against mass: inside the outline or, with none given, the network's own."""
    outlined = truth[..., _OUTLINED]
    region = truth[..., _REGION] + (1 - outlined) * ops.stop_gradient(ops.sigmoid(logit[..., _REGION]))
    kind = ops.sum(region * layers.cross_entropy(0.03 + 0.94 * truth[..., _MASS], logit[..., _MASS]), (1, 2))
    outline = layers.region_loss(truth[..., _REGION], logit[..., _REGION], outlined)
    return outline + 0.4 * kind / (ops.sum(region, (1, 2)) + 1)


RECIPE = Recipe(build, examples, loss, steps=6500, batch=10, learning_rate=8e-4, initialise=layers.start_from_imagenet)
