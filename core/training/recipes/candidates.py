"""The detector's first stage: a heat map of mitoses at one cell to 4 µm."""

from pathlib import Path

import cv2
import keras
import numpy as np
from keras import ops

from ...histology.detection import candidates, closeup
from ...imaging import geometry
from ..datasets import augment, data, fields
from ..loop import Draw, Example, Predict, Recipe
from ..networks import layers

_SIZE, _MINING_SIZE, _JITTER_PX = 80, 49, 9
_SHARES = (0.34, 0.36, 0.05, 0.12, 0.13)  # mitoses, mined alarms, mimics, dense nuclei, ordinary nuclei
_DENSE_PERCENT, _ORDINARY_PERCENT = 4, 25  # of a field's pixels, darkest first
_HARD, _DISPUTED_HEAT = 0.15, 0.5
# Cells that see the zero padding are left out of the loss, or it would tell the network where mitoses are put.
_MARGIN_CELLS = 2
_CELLS = np.stack(
    np.meshgrid(*[np.arange(0, _SIZE, candidates.STRIDE)[_MARGIN_CELLS + 1 : -_MARGIN_CELLS]] * 2), axis=-1
).reshape(-1, 2)


def build() -> keras.Model:
    given = keras.Input((None, None, 3))
    x = layers.conv(given, 16, 5, 2)
    for filters, stride in ((32, 2), (32, 1), (64, 2), (64, 1)):
        x = layers.conv(x, filters, 3, stride)
    x = layers.conv(x, 64, 1)
    return keras.Model(given, layers.logits(x, 1, bias=-3))


def _nuclei(field: fields.LabelledField, darkest_percent: float) -> np.ndarray:
    """Unmarked nuclei, lymphocytes and debris: where false alarms come from."""
    red = cv2.GaussianBlur(field.pixels[..., 0].astype(np.float32), (0, 0), 3)
    pits = (red == cv2.erode(red, np.ones((13, 13), np.uint8))) & (red < np.percentile(red, darkest_percent))
    points = np.argwhere(pits[4:-4, 4:-4])[:, ::-1] + 4.0
    return points[field.unmarked(points)]


def examples(root: Path, part: data.Part) -> Draw:
    pool = fields.load(root, part, um_per_px=candidates.UM_PER_PX)
    return _drawing(root, pool, fields.Places([]))


def mined(root: Path, predict: Predict) -> Draw:
    """With the nuclei that the network in training takes for mitoses."""

    def plain_view(alarm: fields.Alarm) -> np.ndarray:
        return candidates.network_input(closeup.window(alarm.field.pixels, alarm.point, np.eye(2), _MINING_SIZE))

    middle = _MINING_SIZE // 2 // candidates.STRIDE
    pool = fields.load(root, "fit", um_per_px=candidates.UM_PER_PX)
    nuclei = [fields.Alarm(field, point, 0) for field in pool for point in _nuclei(field, _ORDINARY_PERCENT)]
    alarms = fields.rescored(nuclei, plain_view, lambda views: predict(views)[:, middle, middle, 0])
    return _drawing(root, pool, fields.false_alarms(alarms, _HARD))


def _drawing(root: Path, pool: list[fields.LabelledField], alarms: fields.Places) -> Draw:
    mitoses = fields.Places([(field, point) for field in pool for point in field.mitoses])
    data.require(mitoses, root, "histology/<set> with boxes.csv")
    dense, ordinary = (
        fields.Places([(field, point) for field in pool for point in _nuclei(field, percent)])
        for percent in (_DENSE_PERCENT, _ORDINARY_PERCENT)
    )
    mimics = fields.Places([(field, point) for field in pool for point in field.mimics])
    kinds = (mitoses, alarms or dense, mimics or dense, dense, ordinary)

    def draw(rng: np.random.Generator) -> Example:
        field, centre = kinds[rng.choice(len(kinds), p=_SHARES)].draw(rng)
        centre, axes = centre + rng.uniform(-_JITTER_PX, _JITTER_PX, 2), fields.random_axes(rng)
        view = augment.restain(closeup.window(field.pixels, centre, axes, _SIZE), rng)
        return candidates.network_input(view), _target(field, (_CELLS - (_SIZE - 1) / 2) @ axes.T + centre)

    return draw


def _target(field: fields.LabelledField, cells: np.ndarray) -> np.ndarray:
    """Rows of [heat, weight] for cells at these places in the field."""
    mitosis, disputed = (
        np.minimum(1.4 * np.exp(-(geometry.distances(cells, points).min(axis=1, initial=99) ** 2) / 70), 1)
        for points in (field.mitoses, field.disputed)
    )
    on_field = ((cells >= 0) & (cells < field.pixels.shape[1::-1])).all(axis=1)
    on_slope = (mitosis > 0.05) & (mitosis < 0.75)  # what it is matters more than where
    weight = np.where(on_field & ~field.near(cells, field.unknown), np.where(on_slope, 0.25, 1), 0)
    return np.column_stack([np.maximum(mitosis, _DISPUTED_HEAT * disputed), weight]).astype(np.float32)


def loss(truth: layers.Tensor, logit: layers.Tensor) -> layers.Tensor:
    """Cross-entropy that leans on the cells it gets wrong."""
    heat, weight = truth[..., 0], truth[..., 1]
    inner = slice(_MARGIN_CELLS + 1, -_MARGIN_CELLS)
    logit = ops.reshape(logit[:, inner, inner], (-1, len(_CELLS)))
    miss = ops.stop_gradient(ops.abs(heat - ops.sigmoid(logit)))
    return 10 * ops.mean(weight * (0.05 + miss) * layers.cross_entropy(heat, logit), 1)


RECIPE = Recipe(
    build, examples, loss, steps=18000, batch=64, learning_rate=4e-3, precision="int8", keep="best", mine=mined
)
