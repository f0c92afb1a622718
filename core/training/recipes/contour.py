"""The click-conditioned region network behind the `learned` edge map."""

from pathlib import Path

import cv2
import keras
import numpy as np

from ...contour import clicks, hints
from ...errors import EchoslideError
from ...imaging import geometry
from ...samples.clicks import simulated_clicks
from ..datasets import augment, data, regions
from ..loop import Draw, Example, Recipe
from ..networks import layers

_SHARES = {"gland": 0.27, "nodule": 0.33, "ovary": 0.23, "lesion": 0.17}


def build() -> keras.Model:
    given = keras.Input((hints.CROP_PX, hints.CROP_PX, 4))
    *skips, deepest = layers.resnet18(given)
    skips[0] = keras.layers.Concatenate()([skips[0], keras.layers.AveragePooling2D(2)(given)])
    return keras.Model(given, layers.logits(layers.decode(deepest, skips[::-1], (64, 32, 16)), 1))


def examples(root: Path, part: data.Part) -> Draw:
    pools = {source: pool for source in _SHARES if (pool := regions.load(root, source, part))}
    data.require(pools, root, "thyroid/tg3k_gland", "thyroid/ddti_nodule", "ovary/mmotu")
    shares = np.array([_SHARES[source] for source in pools])

    def draw(rng: np.random.Generator) -> Example:
        while True:
            region = augment.pick(rng, pools[rng.choice(list(pools), p=shares / shares.sum())])
            try:
                return _example(*augment.tilt(region.grey, region.outline, rng, 0.4, 1.2), rng)
            except EchoslideError:  # clicks that the product would refuse too
                continue

    return draw


def _example(grey: np.ndarray, outline: np.ndarray, rng: np.random.Generator) -> Example:
    count = int(rng.choice([3, 4, 4, 5, 5, 6, 6, 6, 6, 6, 7, 7, 8, 8, 10, 10, 12, 16]))
    error = rng.uniform(0.02, 0.065) if rng.random() < (0.8 if count < 9 else 0.4) else rng.uniform(0, 0.02)
    points = simulated_clicks(outline, rng, count, error, rng.choice([0, 0.08, 0.22]))
    pins = np.empty((0, 2))
    if rng.random() < 0.2:
        moved = rng.choice(count, rng.integers(1, min(count, 5)), replace=False)
        pins = points[moved] = outline[geometry.distances(points[moved], outline).argmin(axis=1)]
    ring = clicks.ring(geometry.kept_on(points, grey))
    start = clicks.spline(ring)
    crop = hints.crop_round(start)
    given = hints.network_input(augment.rescan(grey, rng), crop, start, ring, pins)
    truth = geometry.fill(crop.to_crop(outline), given.shape).astype(np.float32)
    return given, cv2.resize(truth, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)[..., None]


def loss(truth: layers.Tensor, logit: layers.Tensor) -> layers.Tensor:
    return layers.region_loss(truth[..., 0], logit[..., 0])


RECIPE = Recipe(
    build, examples, loss, steps=6000, batch=16, learning_rate=1.5e-3, initialise=layers.start_from_imagenet
)
