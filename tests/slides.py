"""A simulated slide that is quick to write, since five pieces make all of it."""

import cv2
import numpy as np

from echoslide.core.samples import tissue
from echoslide.core.samples.slide import PIECE, write_slide


def write_simulated(path, rows, columns):
    """An oval of tissue at 20x, busiest at its right. Gives the mitoses as [x, y] rows."""
    rng = np.random.default_rng(3)
    drawn = [tissue.simulate_tissue(rng, count, (2 * PIECE, 2 * PIECE)) for count in (0, 0, 0, 1, 2)]
    y, x = np.mgrid[-1 : 1 : rows * 1j, -1 : 1 : columns * 1j]
    busy = rng.random(x.shape) < 0.03 + 0.6 * np.exp(-((x - 0.45) ** 2 + y**2) / 0.12)
    with_mitoses, without = rng.integers(3, 5, x.shape), rng.integers(0, 3, x.shape)
    glass = x**2 + y**2 > 1.05
    layout = np.where(glass, -1, np.where(busy, with_mitoses, without))
    pieces = [cv2.resize(each.pixels, (PIECE, PIECE), interpolation=cv2.INTER_AREA) for each in drawn]
    write_slide(path, pieces, layout, 2 * tissue.UM_PER_PX)
    mitoses = []
    for row, column in np.argwhere(layout >= 0):
        mitoses.append(drawn[layout[row, column]].mitoses / 2 + (column * PIECE, row * PIECE))
    return np.concatenate(mitoses)
