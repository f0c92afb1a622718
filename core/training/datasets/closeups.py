"""Close-ups of mitoses and of what is taken for them, from which the detector's later stages learn."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from ...histology.detection.candidates import network_input
from ...histology.detection.closeup import View, window
from ..loop import Draw, Example, Predict
from . import artefacts, augment, data, fields

_DISPUTED_TARGET = 0.35
_HARD_FOR_THE_FIRST_STAGE, _HARD_FOR_ITSELF = 0.35, 0.15
_JITTER_UM = 1.0
_CUT_MITOSES, _CUT_OTHERS = 0.35, 0.1  # shares that are moved to a picture's edge
_COARSE_UM_PER_PX = (0.4, 0.55)
_ZOOMS = (0.62, 1.3)
_COARSE, _RECOLOURED, _TRANSPLANTED, _DIRT_NEARBY = 0.2, 0.15, 0.4, 0.02  # shares of the examples


@dataclass(frozen=True)
class _Kind:
    places: fields.Places
    share: float
    target: float
    dirty: bool = False


def examples(view: View, root: Path, part: data.Part) -> Draw:
    """The negatives are the installed first stage's false alarms."""
    pool = fields.load(root, part)
    return _drawing(view, root, pool, fields.alarms(pool), _HARD_FOR_THE_FIRST_STAGE)


def mined(view: View, root: Path, predict: Predict) -> Draw:
    """The same, with the hard negatives, and the unmarked figures to pass over, chosen by the network in training."""

    def plain_view(alarm: fields.Alarm) -> np.ndarray:
        return network_input(view.cut(alarm.field.pixels, alarm.point, alarm.field.um_per_px))

    pool = fields.load(root, "fit")
    alarms = fields.rescored(fields.alarms(pool), plain_view, lambda views: predict(views)[:, 0])
    return _drawing(view, root, pool, alarms, _HARD_FOR_ITSELF)


def _drawing(view: View, root: Path, pool: list[fields.LabelledField], alarms: list[fields.Alarm], hard: float) -> Draw:
    mitoses = fields.Places([(field, point) for field in pool for point in field.mitoses])
    data.require(mitoses, root, "histology/<set> with boxes.csv")
    if not (easy := fields.false_alarms(alarms)):
        raise data.NoRowsError(f"The sets under {root} have no negatives. Add more fields, or a fully marked set.")
    kinds = [
        _Kind(mitoses, 0.40, 1),
        _Kind(easy, 0.27, 0),
        _Kind(fields.false_alarms(alarms, hard), 0.18, 0),
        _Kind(fields.Places([(field, point) for field in pool for point in field.mimics]), 0.08, 0),
        _Kind(fields.Places([(field, point) for field in pool for point in field.disputed]), 0.04, _DISPUTED_TARGET),
        _Kind(easy, 0.03, 0, dirty=True),
    ]
    kinds = [kind for kind in kinds if kind.places]
    shares = np.cumsum([kind.share for kind in kinds])

    def draw(rng: np.random.Generator) -> Example:
        kind = kinds[np.searchsorted(shares, rng.random() * shares[-1])]
        pixels = _posed(view, kind, rng)
        if rng.random() < _TRANSPLANTED:
            host = _posed(view, kinds[rng.integers(2)], rng)
            pixels = artefacts.transplanted(pixels, host, view.um_per_px, rng)
        if rng.random() < _RECOLOURED:
            field, point = augment.pick(rng, kinds).places.draw(rng)
            pixels = artefacts.in_colours_of(pixels, view.cut(field.pixels, point, field.um_per_px), rng)
        if kind.dirty:
            pixels = artefacts.with_dirt(pixels, view.size / 2 + rng.normal(0, 3, 2), view.um_per_px, rng)
        elif rng.random() < _DIRT_NEARBY:
            corner = rng.choice([0.1, 0.9], 2) * view.size
            pixels = artefacts.with_dirt(pixels, corner, view.um_per_px, rng)
        return network_input(augment.restain(pixels, rng)), np.array([kind.target], np.float32)

    return draw


def _posed(view: View, kind: _Kind, rng: np.random.Generator) -> np.ndarray:
    """One of the kind's places, turned and a little off centre, and at times as a 20x scan would show it."""
    field, centre = kind.places.draw(rng)
    pixels = field.pixels
    if rng.random() < (_CUT_MITOSES if kind.target == 1 else _CUT_OTHERS):
        # A patch's negatives all lie by its mirrored edge. Mitoses must too, or the mirror would be the cue.
        to_edges_um = rng.permutation([rng.uniform(1.5, 8), rng.uniform(2, 32)])
        left, top = np.maximum(centre - to_edges_um / field.um_per_px, 0).astype(int)
        pixels, centre = pixels[top:, left:], centre - (left, top)
    centre = centre + rng.normal(0, _JITTER_UM / field.um_per_px, 2)
    pixels = window(pixels, centre, fields.random_axes(rng, _ZOOMS) * view.um_per_px / field.um_per_px, view.size)
    if field.um_per_px < _COARSE_UM_PER_PX[0] and rng.random() < _COARSE:
        side = round(view.size * view.um_per_px / rng.uniform(*_COARSE_UM_PER_PX))
        pixels = cv2.resize(cv2.resize(pixels, (side, side), interpolation=cv2.INTER_AREA), pixels.shape[:2])
    return pixels
