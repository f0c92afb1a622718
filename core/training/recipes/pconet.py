"""PCONet (Hosain, Mehedi and Kabir 2022), trained on real and simulated ovaries together."""

from pathlib import Path

import keras
import numpy as np
from keras import ops

from ...imaging.geometry.crop import Crop
from ...ovary import inputs
from ...samples.ovary import DrawnOvary
from ..datasets import augment, data, ovaries, regions
from ..loop import Draw, Example, Recipe
from ..networks import layers

# The share of the examples that are of each kind or an earlier one. The rest have follicles implanted.
_REAL, _SIMULATED = 0.3, 0.42


def build() -> keras.Model:
    """Two sigmoid outputs: polycystic, and not."""
    given = x = keras.Input((inputs.PCONET_PX, inputs.PCONET_PX, 3))
    for filters in (32, 32, 64, 64, 128):
        x = keras.layers.Conv2D(filters, 3, activation="relu", kernel_initializer="he_normal")(x)
        x = keras.layers.MaxPooling2D(2)(x)
    x = keras.layers.Flatten()(x)
    for units in (128, 256):
        x = keras.layers.Dropout(0.5)(keras.layers.Dense(units, activation="relu")(x))
    return keras.Model(given, keras.layers.Dense(2, activation="sigmoid", dtype="float32")(x))


def labelled(polycystic: bool) -> np.ndarray:
    return np.array([polycystic, not polycystic], np.float32)


def examples(root: Path, part: data.Part) -> Draw:
    normal = ovaries.outlined(root, part, "ovary")
    data.require(normal, root, "ovary/mmotu")
    simulated = ovaries.simulated(300)
    drawn = {
        True: [s for s in simulated if len(s.follicles) >= 11],
        False: [s for s in simulated if len(s.follicles) < 7],
    }
    real = {many: ovaries.pictures_by_group(root, part, many) for many in (True, False)}
    real[False].append([region.grey for region in regions.load(root, "lesion", part, most_a_picture=1)])

    def draw(rng: np.random.Generator) -> Example:
        many, chance = bool(rng.random() < 0.5), rng.random()
        if chance < _REAL and real[many]:
            grey = augment.pick(rng, augment.pick(rng, real[many]))
            section = DrawnOvary(grey, np.array([[0.2, 0.15], [0.8, 0.8]]) * grey.shape[::-1], [])
        elif chance < _SIMULATED:
            section = augment.pick(rng, drawn[many])
        else:  # the same real scans on both sides, so that their source cannot be the cue
            section = ovaries.with_follicles(normal.draw(rng), rng, ovaries.pick_count(rng, many))
        grey, outline = augment.tilt(section.grey, section.ovary, rng, 0.4, 1.2)
        crop = Crop.square_round(outline, augment.log_uniform(rng, 0.1, 1.6), inputs.PCONET_PX)
        crop = Crop(crop.centre + rng.normal(0, 0.04, 2) * crop.extent, crop.extent, crop.size)
        return inputs.pconet_input(augment.rescan(crop.cut(grey), rng)), labelled(many)

    return draw


def loss(truth: layers.Tensor, score: layers.Tensor) -> layers.Tensor:
    return ops.mean(ops.binary_crossentropy(truth, score), -1)


def for_serving(model: keras.Model) -> keras.Model:
    """Gives the score, then a 5 x 5 map: activation times gradient at the last pooling, worked out by hand."""
    first, second, last = (layer for layer in model.layers if isinstance(layer, keras.layers.Dense))
    kernels = [ops.convert_to_numpy(layer.kernel) for layer in (first, second, last)]
    slope = ops.sign(second.output) * (kernels[2][:, 0] - kernels[2][:, 1])
    slope = ops.matmul(ops.matmul(slope, kernels[1].T) * ops.sign(first.output), kernels[0].T)
    cells = ops.relu(ops.sum(ops.reshape(slope * first.input, (-1, 25, 128)), -1))
    return keras.Model(model.input, ops.concatenate([model.output[:, :1], cells], -1))


RECIPE = Recipe(build, examples, loss, steps=3000, batch=16, learning_rate=6e-4, for_serving=for_serving)
