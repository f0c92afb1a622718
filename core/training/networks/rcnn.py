"""IMFRCNN's layers (Ali Khan and Arputha Rathina 2026), and the plain Faster R-CNN that it is compared with."""

from typing import Any

import keras
import numpy as np
from keras import layers, ops

from ...histology.detection.imfrcnn import CONTEXT, MASK, TILE
from .layers import Tensor, conv, cross_entropy

DILATED = ("layer2.0", "layer2.1", "layer3.0")  # conv3_block1, conv3_block2 and conv4_block1 in Keras's names
PROPOSALS = 16  # a tile
MOST_FIGURES = 6
# The columns of a labelled figure: its box, its class, and that box a little off, as a proposal would be.
_CLASS, _AS_PROPOSED = 4, slice(5, None)
_OBJECTNESS, _OFFSETS, _PEAK = 0, slice(1, 5), 5  # the columns of an anchor's outputs
_LOGITS, _REFINEMENT = slice(0, 3), slice(3, None)  # those of a region's
_WIDTH = 64
_ROI = 7
_ANCHOR_PX = {4: 15, 8: 26, 16: 42}  # by stride: 6, 10 and 17 µm


def resnet101(x: Tensor, dilated: bool) -> list[Tensor]:
    """Stages 2 to 4, at strides 4, 8 and 16. Each block starts as the identity until weights are loaded into it."""
    x = layers.MaxPooling2D(3, 2)(layers.ZeroPadding2D(1)(conv(x, 64, 7, 2, "conv1")))
    stages = []
    for stage, (width, blocks) in enumerate(((64, 3), (128, 4), (256, 23)), 1):
        for block in range(blocks):
            name, stride = f"layer{stage}.{block}", 2 if stage > 1 and block == 0 else 1
            branch = conv(x, width, 1, stride, f"{name}.conv1")
            branch = conv(branch, width, name=f"{name}.conv2", dilation=2 if dilated and name in DILATED else 1)
            branch = conv(branch, 4 * width, 1, name=f"{name}.conv3", relu=False, scale="zeros")
            if block == 0:
                x = conv(x, 4 * width, 1, stride, f"{name}.downsample.0", relu=False)
            x = layers.ReLU()(layers.Add()([x, branch]))
        stages.append(x)
    return stages


def trunk(plain: bool) -> tuple[keras.Model, np.ndarray]:
    """Gives the finest feature map and, for each anchor, objectness, box offsets and whether it is a local peak."""
    given = keras.Input((TILE, TILE, 3))
    stages = resnet101(given, dilated=not plain)
    levels = {16: conv(stages[2], _WIDTH, 1)}
    for stride, stage in () if plain else ((8, stages[1]), (4, stages[0])):
        above = layers.UpSampling2D(interpolation="bilinear")(levels[2 * stride])
        levels[stride] = conv(layers.Add()([above, conv(stage, _WIDTH, 1, relu=False)]), _WIDTH)
    rows, anchors = [], []
    for stride, level in levels.items():
        prior = keras.initializers.Constant([-3, 0, 0, 0, 0])
        found = layers.Conv2D(5, 1, dtype="float32", kernel_initializer="zeros", bias_initializer=prior)(
            conv(level, _WIDTH)
        )
        peak = layers.MaxPooling2D(3, 1, "same", dtype="float32")(found[..., :1])
        rows.append(ops.reshape(ops.concatenate([found, peak], -1), (-1, (TILE // stride) ** 2, 6)))
        y, x = np.mgrid[0:TILE:stride, 0:TILE:stride].reshape(2, -1)
        side = np.full(x.shape, _ANCHOR_PX[8 if plain else stride])
        anchors.append(np.column_stack([x, y, side, side]))
    return keras.Model(given, [levels[min(levels)], ops.concatenate(rows, 1)]), np.concatenate(anchors).astype(
        "float32"
    )


def heads() -> keras.Model:
    """From one region's 7 x 7 features: three class logits, four box offsets and the mask."""
    given = keras.Input((_ROI, _ROI, _WIDTH))
    x = layers.Flatten()(given)
    for _ in range(2):
        x = layers.Dense(256, activation="relu")(x)
    mask = layers.UpSampling2D(interpolation="bilinear")(layers.Conv2D(32, 3, padding="same", activation="relu")(given))
    mask = layers.Conv2D(1, 1, dtype="float32")(layers.Conv2D(16, 3, padding="same", activation="relu")(mask))
    found = layers.Dense(7, dtype="float32", kernel_initializer="zeros")(x)
    return keras.Model(given, [found, ops.reshape(mask, (-1, MASK * MASK))])


def _shifted(boxes: Tensor, offsets: Tensor) -> Tensor:
    centre, size = boxes[..., :2], boxes[..., 2:]
    return ops.concatenate(
        [centre + offsets[..., :2] * size, size * ops.exp(ops.clip(offsets[..., 2:], -1.5, 1.5))], -1
    )


def _offsets(boxes: Tensor, truth: Tensor) -> Tensor:
    size = boxes[..., 2:]
    return ops.concatenate([(truth[..., :2] - boxes[..., :2]) / size, ops.log(truth[..., 2:4] / size)], -1)


def _pooled(features: Tensor, boxes: Tensor) -> Tensor:
    """RoIAlign as two matrix products: bilinear weights along the rows, then along the columns."""
    side, count = features.shape[1], boxes.shape[1]
    places = ((np.arange(_ROI) + 0.5) / _ROI - 0.5).astype("float32") * CONTEXT

    def weights(axis: int) -> Tensor:
        at = (boxes[..., axis : axis + 1] + boxes[..., axis + 2 : axis + 3] * places) * (side / TILE)
        return ops.relu(1 - ops.abs(ops.expand_dims(at, -1) - np.arange(side, dtype="float32")))

    rows = ops.matmul(
        ops.reshape(weights(1), (-1, count * _ROI, side)), ops.reshape(features, (-1, side, side * _WIDTH))
    )
    rows = ops.transpose(ops.reshape(rows, (-1, _ROI, side, _WIDTH)), (0, 2, 1, 3))
    cells = ops.matmul(ops.reshape(weights(0), (-1, _ROI, side)), ops.reshape(rows, (-1, side, _ROI * _WIDTH)))
    return ops.transpose(ops.reshape(cells, (-1, _ROI, _ROI, _WIDTH)), (0, 2, 1, 3))


def _nearest(boxes: Tensor, figures: Tensor) -> tuple[Tensor, Tensor]:
    """For each box, the nearest labelled figure and the distance between their centres."""
    apart = ops.norm(ops.expand_dims(boxes[..., :2], 2) - ops.expand_dims(figures[..., :2], 1), axis=-1)
    return ops.matmul(ops.one_hot(ops.argmin(apart, -1), MOST_FIGURES), figures), ops.min(apart, -1)


def _mean_where(values: Tensor, chosen: Tensor) -> Tensor:
    chosen = ops.cast(chosen, "float32")
    return ops.sum(values * chosen) / (ops.sum(chosen) + 1)


class RegionNetwork(keras.Layer):
    """Called on tiles, gives a row for each proposal. Called with their labels too, gives the training loss."""

    def __init__(self, plain: bool, **options: Any) -> None:
        super().__init__(dtype="float32", **options)
        self.trunk, anchors = trunk(plain)
        self.heads, self.plain = heads(), plain
        self.anchors = anchors[None]
        self.built = True

    def _judge(self, features: Tensor, regions: Tensor) -> list[Tensor]:
        outputs = self.heads(_pooled(ops.cast(features, "float32"), regions))
        return [ops.reshape(output, (-1, regions.shape[1], output.shape[-1])) for output in outputs]

    def call(self, tiles: Tensor, figures: Tensor = None, masks: Tensor = None, training: bool = False) -> Tensor:
        features, found = self.trunk(tiles, training=training)
        objectness, anchors = found[..., _OBJECTNESS], ops.convert_to_tensor(self.anchors)
        _, best = ops.top_k(objectness - 100 * ops.sign(found[..., _PEAK] - objectness), PROPOSALS)
        regions = ops.matmul(ops.one_hot(best, self.anchors.shape[1]), _shifted(anchors, found[..., _OFFSETS]))
        if figures is None:
            judged, mask = self._judge(features, regions)
            return ops.concatenate(
                [_shifted(regions, judged[..., _REFINEMENT]), regions, ops.softmax(judged[..., _LOGITS]), mask], -1
            )
        regions = ops.concatenate([figures[..., _AS_PROPOSED], ops.stop_gradient(regions)], 1)
        judged, mask = self._judge(features, regions)
        loss = self._proposal_loss(anchors, found, figures) + _region_loss(regions, judged, figures)
        if not self.plain:
            loss += _mean_where(ops.mean(cross_entropy(masks, mask[:, :MOST_FIGURES]), -1), figures[..., _CLASS] > 0)
        return loss + ops.zeros_like(objectness[:, :1])  # Keras wants one loss for each tile

    def _proposal_loss(self, anchors: Tensor, found: Tensor, figures: Tensor) -> Tensor:
        """Labels are centres, so an anchor is matched by distance and size, not by overlap."""
        truth, apart = _nearest(anchors, figures)
        offsets = _offsets(anchors, truth)
        fits = ops.abs(ops.mean(offsets[..., 2:], -1)) < (9 if self.plain else 0.5)
        positive = ops.logical_and(apart < (11.5 if self.plain else 0.27 * anchors[..., 2]), fits)
        known = ops.cast(ops.logical_or(positive, apart > 12), "float32")
        target = ops.cast(positive, "float32")
        focus = ops.stop_gradient(ops.abs(target - ops.sigmoid(found[..., _OBJECTNESS]))) + 0.02
        missed = ops.sum(known * focus * cross_entropy(target, found[..., _OBJECTNESS])) / (ops.sum(target) + 1)
        return missed + _mean_where(ops.mean(ops.abs(offsets - found[..., _OFFSETS]), -1), positive)


def _region_loss(regions: Tensor, judged: Tensor, figures: Tensor) -> Tensor:
    truth, apart = _nearest(regions, figures)
    on_tile = regions[..., 0] > -TILE / 2
    positive = ops.logical_and(apart < 9, on_tile)
    classes = ops.one_hot(ops.cast(ops.where(positive, truth[..., _CLASS], 0), "int32"), 3)
    wrong = ops.categorical_crossentropy(classes, judged[..., _LOGITS], from_logits=True)
    misplaced = ops.mean(ops.abs(_offsets(regions, truth) - judged[..., _REFINEMENT]), -1)
    return 3 * _mean_where(wrong, ops.logical_or(positive, apart > 16)) + _mean_where(misplaced, positive)
