"""PCONet by the paper's recipe: 30 epochs of its 1,924 files at batch 16, with Adam at 1e-5."""

import dataclasses
from pathlib import Path

import numpy as np

from ...imaging.geometry.crop import Crop
from ...ovary import inputs
from ..datasets import augment, data, ovaries
from ..loop import Draw, Example
from . import pconet


def examples(root: Path, part: data.Part) -> Draw:
    if part == "validation":
        raise data.NoRowsError("The paper's recipe learns from every training picture.")
    pools = {many: ovaries.pictures_by_group(root, "train", many) for many in (True, False)}
    data.require(all(pools.values()), root, "infected/ and notinfected/", "ovary/kaggle_pconet")

    def draw(rng: np.random.Generator) -> Example:
        many = bool(rng.random() < 0.5)
        grey = augment.pick(rng, augment.pick(rng, pools[many]))
        size = np.array(grey.shape[::-1])
        grey, _ = augment.tilt(grey, size[None] / 2, rng, 0.4, 1.1)
        view = Crop(size * rng.normal(0.5, 0.03, 2), size * rng.uniform(0.8, 1.1), inputs.PCONET_PX).cut(grey)
        return inputs.pconet_input(view), pconet.labelled(many)

    return draw


RECIPE = dataclasses.replace(pconet.RECIPE, examples=examples, steps=30 * 1924 // 16, learning_rate=1e-5, steady=True)
