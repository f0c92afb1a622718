"""The detector's second stage: ResNet-18 on close-ups. Train `candidates` first."""

import functools

import keras
from keras import ops

from ...histology.detection.closeup import SCREEN, View
from ..datasets import closeups
from ..loop import Recipe
from ..networks import layers

_SMOOTHING = 0.02


def build(view: View = SCREEN) -> keras.Model:
    given = keras.Input((view.size, view.size, 3))
    return keras.Model(given, logit_of_the_middle(layers.resnet18(given)[-1]))


def logit_of_the_middle(features: layers.Tensor) -> layers.Tensor:
    """The rim is left out, so that a mitosis next door does not count."""
    pooled = keras.layers.GlobalAveragePooling2D()(keras.layers.Cropping2D(1)(features))
    return keras.layers.Dense(1, dtype="float32")(keras.layers.Dropout(0.2)(pooled))


def loss(truth: layers.Tensor, logit: layers.Tensor) -> layers.Tensor:
    return ops.mean(layers.cross_entropy(_SMOOTHING + (1 - 2 * _SMOOTHING) * truth, logit), -1)


RECIPE = Recipe(
    build,
    functools.partial(closeups.examples, SCREEN),
    loss,
    steps=2400,
    batch=128,
    learning_rate=2e-3,
    initialise=layers.start_from_imagenet,
    precision="int8 weights",
    keep="best",
    mine=functools.partial(closeups.mined, SCREEN),
)
