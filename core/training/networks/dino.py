"""DINOv2-small (Oquab et al. 2023) in pure Keras 3, frozen, as a source of features."""

import cv2
import keras
import numpy as np
from keras import layers, ops

from .layers import Tensor, pretrained

_PATCH, _WIDTH, _HEADS = 14, 384, 6


def tokens(given: Tensor) -> list[Tensor]:
    """After each block: the class token, then one token a patch."""
    source, side = pretrained("facebook/dinov2-small"), given.shape[1] // _PATCH

    def loaded(layer: keras.Layer, x: Tensor, name: str, scale: np.ndarray | float = 1) -> Tensor:
        result, weight = layer(x), source[f"{name}.weight"]
        layer.set_weights(
            [(weight.transpose(2, 3, 1, 0) if weight.ndim == 4 else weight.T) * scale, source[f"{name}.bias"] * scale]
        )
        return result

    def by_head(x: Tensor) -> Tensor:
        return ops.transpose(ops.reshape(x, (-1, side * side + 1, _HEADS, _WIDTH // _HEADS)), (0, 2, 1, 3))

    x = loaded(layers.Conv2D(_WIDTH, _PATCH, _PATCH), given, "embeddings.patch_embeddings.projection")
    places = source["embeddings.position_embeddings"][0]
    grid = [
        cv2.resize(plane, (side, side), interpolation=cv2.INTER_CUBIC) for plane in places[1:].T.reshape(_WIDTH, 37, 37)
    ]
    offsets = np.vstack([places[:1] + source["embeddings.cls_token"][0], np.reshape(grid, (_WIDTH, -1)).T])
    x, found = layers.ZeroPadding1D((1, 0))(ops.reshape(x, (-1, side * side, _WIDTH))) + offsets, []
    for name in (f"encoder.layer.{block}" for block in range(12)):
        seen = loaded(layers.LayerNormalization(epsilon=1e-6), x, f"{name}.norm1")
        query, key, value = (
            by_head(loaded(layers.Dense(_WIDTH), seen, f"{name}.attention.attention.{part}"))
            for part in ("query", "key", "value")
        )
        mixed = ops.matmul(ops.softmax(ops.matmul(query, ops.transpose(key, (0, 1, 3, 2))) / 8), value)
        mixed = ops.reshape(ops.transpose(mixed, (0, 2, 1, 3)), (-1, side * side + 1, _WIDTH))
        x += loaded(
            layers.Dense(_WIDTH), mixed, f"{name}.attention.output.dense", source[f"{name}.layer_scale1.lambda1"]
        )
        seen = loaded(layers.LayerNormalization(epsilon=1e-6), x, f"{name}.norm2")
        seen = loaded(layers.Dense(4 * _WIDTH, "gelu"), seen, f"{name}.mlp.fc1")
        x += loaded(layers.Dense(_WIDTH), seen, f"{name}.mlp.fc2", source[f"{name}.layer_scale2.lambda1"])
        found.append(x)
    return found
