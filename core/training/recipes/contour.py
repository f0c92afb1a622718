"""The click-conditioned region network behind the `learned` edge map."""

from functools import partial
from pathlib import Path

import cv2
import keras
import numpy as np

from ...contour import clicks, hints
from ...errors import EchoslideError
from ...imaging import geometry
from ...imaging.geometry.crop import Crop
from ...samples.clicks import clicks_at_extremes, simulated_clicks
from ...samples.neck import simulate_neck
from ..datasets import augment, data, regions
from ..loop import Draw, Example, Recipe
from ..networks import layers

_SHARES = {"gland": 0.33, "nodule": 0.28, "ovary": 0.2, "lesion": 0.14}
_UNPROMPTED_SHARE = 0.05  # whole pictures with no clicks, which teach it to find the gland in a sweep
_EXTREMES_SHARE = 0.16
_SECOND_LOOK_SHARE = 0.4  # cropped round a first answer, not round the clicks
_CLICK_COUNTS = (3, 3, 3, 3, 3, 3, 3, 4, 4, 5, 5, 6, 6, 6, 6, 6, 7, 8, 8, 10, 12, 16)


def build() -> keras.Model:
    given = keras.Input((hints.CROP_PX, hints.CROP_PX, 4))
    *skips, deepest = layers.resnet18(given)
    skips[0] = keras.layers.Concatenate()([skips[0], keras.layers.AveragePooling2D(2)(given)])
    return keras.Model(given, layers.logits(layers.decode(deepest, skips[::-1], (64, 32, 16)), 1))


def examples(root: Path, part: data.Part) -> Draw:
    pools = {source: [_near(region) for region in regions.load(root, source, part)] for source in _SHARES}
    data.require(any(pools.values()), root, "thyroid/tg3k_gland", "thyroid/ddti_nodule", "ovary/mmotu")
    glands = regions.load(root, "gland", part, most_a_picture=1)
    necks = [simulate_neck(person, 0, left=person % 2 == 1) for person in range(24 if part == "fit" else 0)]
    simulated = [regions.Region("simulated", neck.grey, neck.lobe) for neck in necks]
    return augment.mixed(
        [
            *((share, pools[source], partial(_clicked, pools[source])) for source, share in _SHARES.items()),
            (_UNPROMPTED_SHARE, glands, partial(_unprompted, glands)),
            (_UNPROMPTED_SHARE / 8, simulated, partial(_unprompted, simulated)),
        ]
    )


def _near(region: regions.Region) -> regions.Region:
    """Only what a crop can reach, at no more pixels than it can use, since whole scans are slow to augment."""
    size = np.ptp(region.outline, axis=0).max()
    low = np.maximum(region.outline.min(axis=0) - 0.8 * size, 0).astype(int)
    high = (region.outline.max(axis=0) + 0.8 * size).astype(int)
    zoom = min(1.0, hints.CROP_PX / size * 1.2)
    part = cv2.resize(
        region.grey[low[1] : high[1], low[0] : high[0]], None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA
    )
    return regions.Region(region.group, part, (region.outline - low + 0.5) * zoom - 0.5)


def _changed(region: regions.Region, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    grey, outline = augment.tilt(region.grey, region.outline, rng, 0.35, 1.25)
    if rng.random() < 0.6:
        grey, outline = augment.bend(grey, outline, rng)
    return augment.rescan(grey, rng), outline


def _clicked(pool: list[regions.Region], rng: np.random.Generator) -> Example:
    while True:
        grey, outline = _changed(augment.pick(rng, pool), rng)
        points, pins = _clicks(outline, rng)
        try:
            ring = clicks.ring(geometry.kept_on(points, grey))
        except EchoslideError:  # clicks that the product would refuse too
            continue
        start = clicks.spline(ring)
        crop = hints.first_crop(start, len(ring))
        if rng.random() < _SECOND_LOOK_SHARE:
            rough = simulated_clicks(outline, rng, 10, 0.06)
            crop = hints.crop_round(np.concatenate([rough, ring]), rng.uniform(0.25, 0.7))
        return hints.network_input(grey, crop, start, ring, pins), _truth(crop.to_crop(outline))


def _clicks(outline: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """All the clicks, and the exact ones among them."""
    if rng.random() < _EXTREMES_SHARE:
        points = clicks_at_extremes(outline, rng, int(rng.choice([3, 4])), rng.uniform(0.005, 0.05))
    else:
        count = augment.pick(rng, _CLICK_COUNTS)
        error = rng.uniform(0.025, 0.065) if rng.random() < (0.85 if count < 9 else 0.4) else rng.uniform(0, 0.025)
        points = simulated_clicks(outline, rng, count, error, rng.choice([0, 0, 0.06, 0.2]))
    pins = np.empty((0, 2))
    if rng.random() < 0.15:
        moved = rng.choice(len(points), rng.integers(1, min(len(points), 5)), replace=False)
        pins = points[moved] = outline[geometry.distances(points[moved], outline).argmin(axis=1)]
    return points, pins


def _unprompted(pool: list[regions.Region], rng: np.random.Generator) -> Example:
    grey, outline = _changed(augment.pick(rng, pool), rng)
    whole = Crop.whole(grey.shape, hints.CROP_PX)
    extent = whole.extent * augment.log_uniform(rng, 0.7, 1.4)
    crop = Crop(whole.centre + rng.normal(0, 0.06, 2) * extent, extent, whole.size)
    return hints.unprompted_input(grey, crop), _truth(crop.to_crop(outline))


def _truth(outline: np.ndarray) -> np.ndarray:
    inside = geometry.fill(outline, (hints.CROP_PX, hints.CROP_PX)).astype(np.float32)
    return cv2.resize(inside, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)[..., None]


def loss(truth: layers.Tensor, logit: layers.Tensor) -> layers.Tensor:
    return layers.region_loss(truth[..., 0], logit[..., 0])


RECIPE = Recipe(
    build,
    examples,
    loss,
    steps=20000,
    batch=16,
    learning_rate=1.5e-3,
    initialise=layers.start_from_imagenet,
    keep="best",
)
