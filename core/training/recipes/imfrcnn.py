"""IMFRCNN on mosaics of small crops. Train `candidates` first: its false alarms are the hard negatives."""

import itertools
from pathlib import Path

import keras
import numpy as np
from keras import ops

from ...histology.detection import candidates, closeup
from ...histology.detection.figures import chromatin_outline
from ...histology.detection.imfrcnn import CONTEXT, MASK, MITOTIC, NON_MITOTIC, TILE, UM_PER_PX
from ...imaging import geometry
from ...imaging.geometry.crop import Crop
from ..datasets import augment, data, fields
from ..loop import Draw, Example, Recipe
from ..networks import layers, rcnn

_PIECE = TILE // 2
_SHARES = (0.42, 0.24, 0.24, 0.07, 0.03)  # mitoses, false alarms, strong ones, mimics, disputed figures
_STRONG_ALARM = 0.35
_COCO_PREFIX = "model.backbone.conv_encoder.model."


def build(plain: bool = False) -> keras.Model:
    """The training graph. A figure is its box, its class, and that box a little off, as a proposal would be."""
    given = [keras.Input(shape) for shape in ((TILE, TILE, 3), (rcnn.MOST_FIGURES, 9), (rcnn.MOST_FIGURES, MASK**2))]
    return keras.Model(tuple(given), rcnn.RegionNetwork(plain, name="detector")(*given))


def start_from_coco(model: keras.Model) -> None:
    """The ResNet-50 of DETR. The 17 blocks that ResNet-101 adds stay identities."""
    weights = layers.pretrained("facebook/detr-resnet-50")
    layers.load_resnet(model.get_layer("detector").trunk, {k.removeprefix(_COCO_PREFIX): v for k, v in weights.items()})


def for_serving(model: keras.Model) -> keras.Model:
    tile = keras.Input((TILE, TILE, 3), batch_size=1)
    return keras.Model(tile, model.get_layer("detector")(tile))


def examples(root: Path, part: data.Part) -> Draw:
    pool = fields.load(root, part, um_per_px=UM_PER_PX)
    mitoses = fields.Places([(field, point) for field in pool for point in field.mitoses]).clear_of_unknowns(TILE / 2)
    data.require(mitoses, root, "histology/<set> with boxes.csv")
    found = fields.alarms(pool)
    alarms, strong = fields.false_alarms(found), fields.false_alarms(found, _STRONG_ALARM)
    mimics = fields.Places([(field, point) for field in pool for point in field.mimics])
    disputed = fields.Places([(field, point) for field in pool for point in field.disputed])
    alarms, strong, mimics = (each.clear_of_unknowns(TILE / 2) for each in (alarms, strong, mimics))
    kinds = (mitoses, alarms, strong or alarms, mimics or alarms, disputed or alarms)

    def draw(rng: np.random.Generator) -> Example:
        tile = np.empty((TILE, TILE, 3), np.uint8)
        figures = np.tile(np.array([-TILE, -TILE, 20, 20, 0, -TILE, -TILE, 20, 20], np.float32), (rcnn.MOST_FIGURES, 1))
        masks, count = np.zeros((rcnn.MOST_FIGURES, MASK**2), np.float32), 0
        cuts = [itertools.pairwise([0, _PIECE + int(rng.integers(-14, 15)), TILE]) for _ in "xy"]
        for (left, right), (top, bottom) in itertools.product(*cuts):
            field, centre = kinds[rng.choice(len(kinds), p=_SHARES)].draw(rng)
            axes, size = fields.random_axes(rng), np.array([right - left, bottom - top])
            centre = centre + rng.uniform(-13, 13, 2)
            view = closeup.window(field.pixels, centre, axes, size.max())
            tile[top:bottom, left:right] = augment.restain(view[: size[1], : size[0]].copy(), rng)
            for points, kind in ((field.mitoses, MITOTIC), (field.lookalikes, NON_MITOTIC)):
                for point in (points - centre) @ np.linalg.inv(axes).T + (size.max() - 1) / 2:
                    if count < rcnn.MOST_FIGURES and (point > 0).all() and (point < size).all():
                        outline = chromatin_outline(view, point, UM_PER_PX) + np.array([left, top])
                        figures[count], masks[count] = _label(outline, kind, rng)
                        count += 1
        return (candidates.network_input(tile), figures, masks), np.zeros(1, np.float32)

    return draw


def _label(outline: np.ndarray, kind: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The sets mark centres only, so boxes and masks come from thresholding the chromatin."""
    centre, size = (outline.min(axis=0) + outline.max(axis=0)) / 2, np.maximum(np.ptp(outline, axis=0), 10)
    region = Crop(centre + rng.normal(0, 0.08, 2) * size, CONTEXT * size * np.exp(rng.normal(0, 0.12, 2)), MASK)
    row = np.concatenate([centre, size, [kind], region.centre, region.extent / CONTEXT])
    return row, geometry.fill(region.to_crop(outline), (MASK, MASK)).ravel()


RECIPE = Recipe(
    build,
    examples,
    lambda _, loss: ops.mean(loss, -1),
    steps=4000,
    batch=32,
    learning_rate=5e-4,
    initialise=start_from_coco,
    for_serving=for_serving,
    precision="int8 weights",
    keep="best",
)
