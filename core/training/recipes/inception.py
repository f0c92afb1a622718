"""The PCONet paper's comparator: InceptionV3 from ImageNet, fine-tuned whole by the same recipe."""

import dataclasses
import re

import keras
import numpy as np

from ...ovary import inputs
from ..networks import layers
from . import pconet_paper

# Within a block, the order in which Keras makes the convolutions that PyTorch names.
_BRANCHES = (
    "branch1x1",
    "branch5x5",
    "branch3x3_",
    "branch3x3.",
    "branch7x7_",
    "branch7x7x3",
    "branch7x7dbl",
    "branch3x3dbl",
    "branch_pool",
)


def build() -> keras.Model:
    given = keras.Input((inputs.PCONET_PX, inputs.PCONET_PX, 3))
    base = keras.applications.InceptionV3(include_top=False, weights=None, input_shape=given.shape[1:])
    for layer in base.layers:
        if isinstance(layer, keras.layers.BatchNormalization):
            layer.momentum = 0.9  # so that a short run's statistics catch up with ultrasound
    x = keras.layers.Flatten()(base(keras.layers.Rescaling(2, -1)(given)))
    x = keras.layers.Dropout(0.5)(keras.layers.Dense(512, activation="relu")(x))
    return keras.Model(given, keras.layers.Dense(2, activation="sigmoid", dtype="float32")(x))


def start_from_imagenet(model: keras.Model) -> None:
    """Keras's batch norm here has no scale, so each one's is folded into its convolution's sign and its statistics."""
    source = layers.pretrained("timm/inception_v3.tv_in1k")
    names = sorted(
        (key.removesuffix(".conv.weight") for key in source if key.endswith(".conv.weight") and "Aux" not in key),
        key=lambda name: (name.split(".")[0], [f"{name}.".count(f".{b}") for b in _BRANCHES[::-1]], name),
    )
    base = model.get_layer("inception_v3")
    convolutions, norms = (
        sorted((layer for layer in base.layers if isinstance(layer, kind)), key=lambda layer: _number(layer.name))
        for kind in (keras.layers.Conv2D, keras.layers.BatchNormalization)
    )
    scales: dict[int, np.ndarray] = {}
    for name, convolution, norm in zip(names, convolutions, norms, strict=True):
        gamma, beta, mean, variance = (
            source[f"{name}.bn.{p}"] for p in ("weight", "bias", "running_mean", "running_var")
        )
        kernel = source[f"{name}.conv.weight"].transpose(2, 3, 1, 0)
        sign, size = np.where(gamma < 0, -1, 1), np.maximum(np.abs(gamma), 1e-3)
        convolution.set_weights([kernel * _carried(convolution.input, scales)[:, None] * sign])
        norm.set_weights([beta / size, mean * sign, variance])
        scales[id(norm)] = size


def _number(name: str) -> int:
    return int((re.findall(r"_(\d+)$", name) or [0])[0])


def _carried(tensor: layers.Tensor, scales: dict[int, np.ndarray]) -> np.ndarray:
    """The scale that each channel of a tensor has lost. It passes unchanged through ReLU and pooling."""
    layer = tensor._keras_history.operation
    if isinstance(layer, keras.layers.InputLayer):
        return np.ones(3)
    if id(layer) in scales:
        return scales[id(layer)]
    return np.concatenate([_carried(part, scales) for part in keras.tree.flatten(layer.input)])


RECIPE = dataclasses.replace(
    pconet_paper.RECIPE,
    build=build,
    initialise=start_from_imagenet,
    for_serving=lambda model: model,
    precision="int8 weights",
)
