"""ConvNeXt (Liu et al. 2022) without its last stage, in pure Keras 3."""

from collections.abc import Sequence

import keras
from keras import layers

from .layers import Tensor, pretrained

TINY_WIDTHS, TINY_DEPTHS = (96, 192, 384), (3, 3, 9)


def stages(x: Tensor, widths: Sequence[int] = TINY_WIDTHS, depths: Sequence[int] = TINY_DEPTHS) -> Tensor:
    """Features at stride 16. Layers have the names of the pretrained weights."""
    x = _norm(layers.Conv2D(widths[0], 4, 4, name="stem.0")(x), "stem.1")
    for stage, (width, depth) in enumerate(zip(widths, depths, strict=True)):
        if stage > 0:
            x = _norm(x, f"stages.{stage}.downsample.0")
            x = layers.Conv2D(width, 2, 2, name=f"stages.{stage}.downsample.1")(x)
        for block in range(depth):
            x = _block(x, width, f"stages.{stage}.blocks.{block}")
    return x


def _norm(x: Tensor, name: str) -> Tensor:
    return layers.LayerNormalization(epsilon=1e-6, name=name)(x)


def _block(x: Tensor, width: int, name: str) -> Tensor:
    branch = _norm(layers.DepthwiseConv2D(7, padding="same", name=f"{name}.conv_dw")(x), f"{name}.norm")
    branch = layers.Dense(4 * width, "gelu", name=f"{name}.mlp.fc1")(branch)
    return x + _ChannelScale(name=f"{name}.gamma")(layers.Dense(width, name=f"{name}.mlp.fc2")(branch))


class _ChannelScale(keras.Layer):
    def build(self, shape: tuple[int, ...]) -> None:
        self.gamma = self.add_weight(shape=shape[-1:], initializer="ones")

    def call(self, x: Tensor) -> Tensor:
        return x * self.gamma


def start_from_imagenet(model: keras.Model, repository: str = "timm/convnext_tiny.fb_in22k") -> None:
    """Load PyTorch weights into the layers of the same names."""
    source = pretrained(repository)
    for layer in model.layers:
        if layer.name in source:
            layer.set_weights([source[layer.name]])
        elif f"{layer.name}.weight" in source:
            kernel = source[f"{layer.name}.weight"]
            kernel = kernel.transpose(2, 3, 1, 0) if kernel.ndim == 4 else kernel.T
            layer.set_weights([kernel.reshape(layer.weights[0].shape), source[f"{layer.name}.bias"]])
