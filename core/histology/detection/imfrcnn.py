"""Runs IMFRCNN over a field, a tile at a time."""

import itertools
from collections.abc import Callable, Iterator

import cv2
import numpy as np

from ...imaging import geometry
from ...models.network import network
from .candidates import network_input
from .figures import Figure

UM_PER_PX = 0.4
TILE = 128
MASK = 14
CONTEXT = 1.5  # a region's features and mask cover its box, enlarged by this
_MARGIN = 16
STEP = TILE - 2 * _MARGIN
_SECOND_ZOOM, _SAME_PLACE_UM = 0.8, 5
_FAINTEST = 0.03

# The columns of the network's output, which has a row for each proposal.
CENTRE, SIZE, REGION, CLASSES, MASKS = slice(0, 2), slice(2, 4), slice(4, 8), slice(8, 11), slice(11, None)
_IN_PIXELS, _PLACES = slice(0, 8), [0, 1, 4, 5]  # both boxes, and both boxes' centres
BACKGROUND, MITOTIC, NON_MITOTIC = range(3)
_SCORE = CLASSES.start + MITOTIC


def figures(
    pixels: np.ndarray, um_per_px: float, model: str, wanted: Callable[[np.ndarray], np.ndarray]
) -> list[Figure]:
    """`wanted` says, for rows of [x, y], which places to report."""
    rows = proposals(pixels, um_per_px, model)
    rows = rows[wanted(rows[:, CENTRE]) & (rows[:, _SCORE] >= _FAINTEST)]
    return [Figure(row[CENTRE].astype(float), float(row[_SCORE]), mask_outline(row)) for row in rows]


def proposals(pixels: np.ndarray, um_per_px: float, model: str = "imfrcnn") -> np.ndarray:
    """The network's rows for a whole field, with boxes as [x, y, width, height] in the field's pixels.

    A second look, transposed and smaller, has an equal say in whether each is mitotic.
    """
    rows = _look(pixels, um_per_px / UM_PER_PX, model)
    others = _look(cv2.transpose(pixels), _SECOND_ZOOM * um_per_px / UM_PER_PX, model)
    near = geometry.distances(rows[:, CENTRE], others[:, CENTRE][:, ::-1]) * um_per_px < _SAME_PLACE_UM
    rows[:, _SCORE] = (rows[:, _SCORE] + (near * others[:, _SCORE]).max(axis=1, initial=0)) / 2
    return rows


def _look(pixels: np.ndarray, zoom: float, model: str) -> np.ndarray:
    rows = np.concatenate(list(_tiles(cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA), model)))
    rows[:, _IN_PIXELS] /= zoom
    rows[:, _PLACES] += 0.5 / zoom - 0.5
    return rows[(rows[:, CENTRE] < pixels.shape[1::-1]).all(axis=1)]


def _tiles(pixels: np.ndarray, model: str) -> Iterator[np.ndarray]:
    """A tile answers for its middle only, and a little more, so that a figure on a seam is not lost."""
    padded = cv2.copyMakeBorder(pixels, _MARGIN, TILE, _MARGIN, TILE, cv2.BORDER_REFLECT)
    detector = network(model)
    for y, x in itertools.product(range(0, pixels.shape[0], STEP), range(0, pixels.shape[1], STEP)):
        rows = detector.on_one_core(network_input(padded[y : y + TILE, x : x + TILE])[None])[0]
        in_the_middle = (np.abs(rows[:, CENTRE] - TILE / 2) < STEP / 2 + 2).all(axis=1)
        rows = rows[in_the_middle & (rows[:, CLASSES][:, BACKGROUND] < 1 - _FAINTEST)]
        rows[:, _PLACES] += np.array([x, y, x, y]) - _MARGIN
        yield rows[(rows[:, CENTRE] >= 0).all(axis=1)]


def mask_outline(row: np.ndarray) -> np.ndarray:
    fine = cv2.resize(row[MASKS].reshape(MASK, MASK), None, fx=4, fy=4) > 0
    if not fine.any():
        return geometry.ellipse(row[CENTRE], row[SIZE] / 2, count=32)
    centre, size = row[REGION].reshape(2, 2)
    return ((geometry.resample(geometry.outlines_of(fine)[0], 32) + 0.5) / len(fine) - 0.5) * size * CONTEXT + centre
