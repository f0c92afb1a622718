"""The detector's second stage, trained on the first stage's false alarms. Train `candidates` first."""

from pathlib import Path

import cv2
import keras
import numpy as np
from keras import ops

from ...histology.detection import candidates, closeup
from ..datasets import augment, data, fields
from ..loop import Draw, Example, Recipe
from ..networks import layers

_PATCH_PX = 128


def build() -> keras.Model:
    given = keras.Input((closeup.SIZE, closeup.SIZE, 3))
    middle = keras.layers.Cropping2D(1)(layers.resnet18(given)[-1])
    pooled = keras.layers.Dropout(0.2)(keras.layers.GlobalAveragePooling2D()(middle))
    return keras.Model(given, keras.layers.Dense(1, dtype="float32")(pooled))


def examples(root: Path) -> Draw:
    pool = fields.load(root, "fit", um_per_px=closeup.UM_PER_PX)
    mitoses = fields.Places([(field, point) for field in pool for point in field.mitoses])
    data.require(mitoses, root, "histology/<set> with boxes.csv")
    alarms = [(field, alarm) for field in pool for alarm in fields.false_alarms(field)]
    easy = fields.Places([(field, alarm[:2]) for field, alarm in alarms])
    hard = fields.Places([(field, alarm[:2]) for field, alarm in alarms if alarm[2] > 0.35]) or easy
    lookalikes = fields.Places([(field, point) for field in pool for point in field.lookalikes]) or hard
    kinds = (mitoses, easy, hard, lookalikes)

    def draw(rng: np.random.Generator) -> Example:
        places = kinds[rng.choice(4, p=(0.42, 0.22, 0.26, 0.10))]
        field, centre = places.draw(rng)
        pixels = field.pixels
        if places is mitoses and rng.random() < 0.35:
            pixels, centre = _near_an_edge(pixels, centre, rng)
        view = closeup.window(pixels, centre + rng.normal(0, 4.5, 2), fields.random_axes(rng), closeup.SIZE)
        if rng.random() < 0.15:
            coarse = cv2.resize(view, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            view = cv2.resize(coarse, view.shape[:2])
        return candidates.network_input(augment.restain(view, rng)), np.array([places is mitoses], np.float32)

    return draw


def _near_an_edge(pixels: np.ndarray, centre: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """A patch's negatives all lie by its mirrored edge. Mitoses must too, or the mirror would be the cue."""
    corner = np.maximum(centre - rng.permutation([rng.uniform(4, 32), rng.uniform(8, _PATCH_PX)]), 0).astype(int)
    return pixels[corner[1] :, corner[0] :], centre - corner


def loss(truth: layers.Tensor, logit: layers.Tensor) -> layers.Tensor:
    return ops.mean(layers.cross_entropy(0.02 + 0.96 * truth, logit), -1)


RECIPE = Recipe(build, examples, loss, 11000, 32, 1e-3, layers.start_from_imagenet, precision="int8 weights")
