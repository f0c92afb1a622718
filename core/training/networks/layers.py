"""Building blocks shared by the networks, in pure Keras 3."""

from typing import Any

import keras
import numpy as np
from huggingface_hub import hf_hub_download
from keras import layers, ops
from safetensors.numpy import load_file

Tensor = Any


def conv(
    x: Tensor,
    filters: int,
    size: int = 3,
    stride: int = 1,
    name: str | None = None,
    *,
    relu: bool = True,
    dilation: int = 1,
    scale: str = "ones",
) -> Tensor:
    """Convolution and batch norm, padded evenly as the pretrained weights expect."""
    if stride > 1 and size > 1:
        x = layers.ZeroPadding2D(size // 2)(x)
    padding = "same" if stride == 1 else "valid"
    x = layers.Conv2D(filters, size, stride, padding, dilation_rate=dilation, use_bias=False, name=name)(x)
    x = layers.BatchNormalization(momentum=0.95, epsilon=1e-5, gamma_initializer=scale, name=name and f"{name}_norm")(x)
    return layers.ReLU()(x) if relu else x


def resnet18(x: Tensor) -> list[Tensor]:
    """ResNet-18 without its last stage: features at strides 2, 4, 8 and 16."""
    features = [conv(x, 64, 7, 2, "conv1")]
    x = layers.MaxPooling2D(3, 2)(layers.ZeroPadding2D(1)(features[0]))
    for stage, filters in enumerate((64, 128, 256), 1):
        for block in range(2):
            name, stride = f"layer{stage}.{block}", 2 if stage > 1 and block == 0 else 1
            branch = conv(conv(x, filters, 3, stride, f"{name}.conv1"), filters, name=f"{name}.conv2", relu=False)
            if stride > 1:
                x = conv(x, filters, 1, stride, f"{name}.downsample.0", relu=False)
            x = layers.ReLU()(layers.Add()([x, branch]))
        features.append(x)
    return features


def pretrained(repository: str) -> dict[str, np.ndarray]:
    return load_file(hf_hub_download(repository, "model.safetensors"))


def start_from_imagenet(model: keras.Model) -> None:
    load_resnet(model, pretrained("timm/resnet18.a1_in1k"))


def load_resnet(model: keras.Model, source: dict[str, np.ndarray]) -> None:
    """Load PyTorch weights into the layers of the same names. Unless the input is RGB, its first channel is grey."""
    for layer in model.layers:
        if f"{layer.name}.weight" not in source:
            continue
        kernel = source[f"{layer.name}.weight"].transpose(2, 3, 1, 0)
        channels = layer.kernel.shape[2]
        if channels != kernel.shape[2]:
            grey = kernel.sum(axis=2, keepdims=True)
            others = np.random.default_rng(0).normal(0, 0.3 * grey.std(), (7, 7, channels - 1, 64))
            kernel = np.concatenate([grey, others], axis=2)
        layer.set_weights([kernel])
        norm = layer.name.replace("conv", "bn").replace("downsample.0", "downsample.1")
        parts = ("weight", "bias", "running_mean", "running_var")
        model.get_layer(f"{layer.name}_norm").set_weights([source[f"{norm}.{part}"] for part in parts])


def decode(x: Tensor, skips: list[Tensor], widths: tuple[int, ...]) -> Tensor:
    """The rising half of a U-Net: double the size and add a skip, once for each width."""
    for skip, width in zip(skips, widths, strict=True):
        risen = layers.UpSampling2D(interpolation="bilinear")(conv(x, width, 1, relu=False))
        x = conv(layers.ReLU()(layers.Add()([risen, conv(skip, width, 1, relu=False)])), width)
    return x


def logits(x: Tensor, channels: int, bias: float = 0) -> Tensor:
    return layers.Conv2D(channels, 1, dtype="float32", bias_initializer=keras.initializers.Constant(bias))(x)


def cross_entropy(truth: Tensor, logit: Tensor) -> Tensor:
    return ops.binary_crossentropy(truth, logit, from_logits=True)


def region_loss(truth: Tensor, logit: Tensor, weight: Tensor = 1.0) -> Tensor:
    """Cross-entropy plus soft Dice of (n, height, width) maps, an image at a time."""
    found = ops.sigmoid(logit) * weight
    overlap = 2 * ops.sum(found * truth, (1, 2)) + 1
    total = ops.sum(found + truth * weight, (1, 2)) + 1
    return ops.mean(cross_entropy(truth, logit) * weight, (1, 2)) + 1 - overlap / total
