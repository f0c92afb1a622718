"""The detector's last stage: ConvNeXt-T on close-ups. Train `candidates` and `screen` first."""

import functools

import keras

from ...histology.detection.closeup import JUDGE, View
from ..datasets import closeups
from ..loop import Recipe
from ..networks import convnext
from . import screen


def build(view: View = JUDGE) -> keras.Model:
    given = keras.Input((view.size, view.size, 3))
    features = keras.layers.LayerNormalization(epsilon=1e-6)(convnext.stages(given))
    return keras.Model(given, screen.logit_of_the_middle(features))


RECIPE = Recipe(
    build,
    functools.partial(closeups.examples, JUDGE),
    screen.loss,
    steps=2000,
    batch=128,
    learning_rate=1e-4,
    initialise=convnext.start_from_imagenet,
    precision="int8 weights",
    keep="best",
    mine=functools.partial(closeups.mined, JUDGE),
)
