"""The detector's first stage: a heat map of mitoses at one cell to 4 µm.

The installed first stage supplies hard negatives, so each training builds on the mistakes of the one before.
"""

from pathlib import Path

import cv2
import keras
import numpy as np
from keras import ops

from ...histology.detection import candidates, closeup
from ...imaging import geometry
from ..datasets import augment, data, fields
from ..loop import Draw, Example, Recipe
from ..networks import layers

_SIZE = 80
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
    """Nuclei, lymphocytes and debris: where false alarms come from."""
    red = cv2.GaussianBlur(field.pixels[..., 0].astype(np.float32), (0, 0), 3)
    pits = (red == cv2.erode(red, np.ones((17, 17), np.uint8))) & (red < np.percentile(red, darkest_percent))
    points = np.argwhere(pits[4:-4, 4:-4])[:, ::-1] + 4.0
    return points[geometry.distances(points, field.mitoses).min(axis=1, initial=np.inf) > 18]


def examples(root: Path) -> Draw:
    pool = fields.load(root, "fit", um_per_px=candidates.UM_PER_PX)
    mitoses = fields.Places([(field, point) for field in pool for point in field.mitoses])
    data.require(mitoses, root, "histology/<set> with boxes.csv")
    dense, ordinary = (fields.Places([(f, point) for f in pool for point in _nuclei(f, share)]) for share in (4, 25))
    alarms = fields.Places([(field, alarm[:2]) for field in pool for alarm in fields.false_alarms(field)]) or dense
    kinds = (mitoses, alarms, dense, ordinary)

    def draw(rng: np.random.Generator) -> Example:
        field, centre = kinds[np.searchsorted((0.34, 0.76, 0.88), rng.random())].draw(rng)
        centre, axes = centre + rng.uniform(-9, 9, 2), fields.random_axes(rng)
        view = augment.restain(closeup.window(field.pixels, centre, axes, _SIZE), rng)
        cells = (_CELLS - (_SIZE - 1) / 2) @ axes.T + centre
        mitosis, lookalike = (
            np.minimum(1.4 * np.exp(-(geometry.distances(cells, points).min(axis=1, initial=99) ** 2) / 70), 1)
            for points in (field.mitoses, field.lookalikes)
        )
        real = ((cells >= 0) & (cells < field.pixels.shape[1::-1])).all(axis=1)
        weight = real * np.where((mitosis > 0.05) & (mitosis < 0.75), 0.25, 1)  # what it is matters more than where
        target = np.column_stack([np.maximum(mitosis, 0.3 * lookalike), weight])
        return candidates.network_input(view), target.astype(np.float32)

    return draw


def loss(truth: layers.Tensor, logit: layers.Tensor) -> layers.Tensor:
    """Cross-entropy that leans on the cells it gets wrong."""
    inner = slice(_MARGIN_CELLS + 1, -_MARGIN_CELLS)
    logit = ops.reshape(logit[:, inner, inner], (-1, len(_CELLS)))
    miss = ops.stop_gradient(ops.abs(truth[..., 0] - ops.sigmoid(logit)))
    return 10 * ops.mean(truth[..., 1] * (0.05 + miss) * layers.cross_entropy(truth[..., 0], logit), 1)


RECIPE = Recipe(build, examples, loss, 18000, 64, 4e-3, precision="int8")
