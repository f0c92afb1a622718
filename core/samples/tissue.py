"""A simulated H&E field with known mitoses."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..imaging import geometry
from .speckle import lumpy, smooth_noise

UM_PER_PX = 0.25
HAEMATOXYLIN, EOSIN = np.array([0.65, 0.75, 0.29], np.float32), np.array([0.09, 0.85, 0.28], np.float32)
RADII_PX = {"tumour": ((16, 12), (23, 17)), "stroma": ((14, 4), (22, 6))}  # of nuclei: the least, and the most
_CELL_PX = 58


@dataclass(frozen=True, eq=False)
class Tissue:
    pixels: np.ndarray
    mitoses: np.ndarray  # [x, y] rows


def simulate_tissue(rng: np.random.Generator, mitoses: int = 5, shape: tuple[int, int] = (1024, 1400)) -> Tissue:
    """Nests of tumour cells in pink stroma. Each mitosis is a plate of chromosomes in a cell with no nucleus."""
    nests = smooth_noise(shape, rng, 300, 260) > -0.55
    grid = np.mgrid[30 : shape[1] - 30 : _CELL_PX, 30 : shape[0] - 30 : _CELL_PX].reshape(2, -1).T
    cells = (grid + rng.uniform(-13, 13, grid.shape)).astype(int)
    in_nest = nests[cells[:, 1], cells[:, 0]]
    tumour = rng.permutation(cells[in_nest])
    dividing: list[np.ndarray] = []
    for cell in tumour:
        clear = np.all((cell > 80) & (cell < np.array(shape[::-1]) - 80))
        if len(dividing) < mitoses and clear and all(np.hypot(*(cell - other)) > 150 for other in dividing):
            dividing.append(cell)
    centres = np.array(dividing, float).reshape(-1, 2)

    nuclei, chromatin = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
    for cell in tumour[geometry.distances(tumour, centres).min(axis=1, initial=99) > 1]:
        draw_nucleus(nuclei, cell, rng.uniform(*RADII_PX["tumour"]), rng)
    for cell in cells[~in_nest][::2]:
        draw_nucleus(nuclei, cell, rng.uniform(*RADII_PX["stroma"]), rng)
    for centre in centres:
        draw_chromosomes(chromatin, centre, rng)

    fine = smooth_noise(shape, rng, 3, 3)
    cytoplasm = cv2.GaussianBlur(nests.astype(np.float32), (0, 0), 6)
    fibres = 0.42 + 0.17 * smooth_noise(shape, rng, 60, 7)
    eosin = cytoplasm * (0.42 + 0.07 * smooth_noise(shape, rng, 14, 14)) + (1 - cytoplasm) * fibres + 0.04 * fine
    blue = 0.2 * cytoplasm + nuclei * (1 + 0.25 * fine) + chromatin * (1 + 0.12 * fine)
    density = blue[..., None] * HAEMATOXYLIN + eosin[..., None] * EOSIN
    light = cv2.GaussianBlur(246 * np.exp(-density.clip(0)), (0, 0), 1)
    return Tissue(light.astype(np.uint8), centres)


def draw_nucleus(canvas: np.ndarray, centre: np.ndarray, radii: np.ndarray, rng: np.random.Generator) -> None:
    outline = lumpy(geometry.ellipse(centre, radii, rng.uniform(0, np.pi)), rng, 0.04).round().astype(np.int32)
    stain = rng.uniform(0.3, 0.6)
    cv2.fillPoly(canvas, [outline], stain)
    cv2.polylines(canvas, [outline], True, stain + 0.35, 2)
    cv2.circle(canvas, (centre + rng.integers(-4, 5, 2)).tolist(), int(radii[1] / 5), stain + 0.55, -1)


def draw_chromosomes(canvas: np.ndarray, centre: np.ndarray, rng: np.random.Generator) -> None:
    angle = rng.uniform(0, np.pi)
    for along in rng.uniform(-17, 17, 34):
        arm = np.array([[along, rng.normal(0, 2)], [along + rng.normal(0, 3.5), rng.uniform(-12, 12)]])
        ends = (geometry.rotate(arm, angle) + centre).round().astype(np.int32)
        cv2.polylines(canvas, [ends], False, rng.uniform(1.4, 2.2), 2)
