"""Simulated scans of one thyroid lobe, from simulated people."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..imaging import geometry
from .speckle import b_mode, lumpy, smooth_noise, soft_fill

MM_PER_PX = 0.1
_SHAPE = (340, 440)
# A lobe as it wraps the trachea, which lies to its right, about a centre at 0, 0 with a half width of 1.
_LOBE = np.array(
    [
        (-1, -0.2),
        (-0.6, -0.62),
        (0.1, -0.8),
        (0.8, -0.9),
        (1.15, -0.72),
        (0.78, -0.3),
        (0.58, 0.3),
        (0.3, 0.85),
        (-0.3, 0.8),
        (-0.7, 0.35),
    ]
)


@dataclass(frozen=True, eq=False)
class Neck:
    grey: np.ndarray
    lobe: np.ndarray  # outline


def simulate_neck(person: int, visit: int, left: bool = False) -> Neck:
    """A person's echo level and texture hold for both lobes. Each visit has its own speckle, pose and gain."""
    body = np.random.default_rng([person, 0])
    side = np.random.default_rng([person, 1, left])
    scan = np.random.default_rng([person, 2, left, visit])
    level, mottle, coarseness = body.uniform(-17, -10), body.uniform(0.3, 2.4), body.uniform(4, 16)
    radii = body.uniform((72, 58), (108, 92)) * side.normal(1, 0.05, 2)
    centre = np.array([215, 178])
    lobe = lumpy(geometry.smoothed(geometry.resample(_LOBE, 96), 3) * radii + centre, side, 0.035)

    decibels = body.uniform(-23, -18) + 3 * smooth_noise(_SHAPE, side, 45, 7)
    decibels[:45] += 7
    trachea = geometry.ellipse(centre + radii * (1.55, 0.45), radii * (0.95, 1.05))
    carotid = geometry.ellipse(centre + radii * (-1.3, 0.35), (34, 32))
    muscle = geometry.ellipse(centre + radii * (-0.3, -1.05), radii * (1.6, 0.36), -0.15)
    gland = level + mottle * smooth_noise(_SHAPE, side, 1.6 * coarseness, coarseness)
    for outline, inside, wall in ((muscle, decibels - 6, 9), (trachea, -38, 22), (carotid, -48, 24), (lobe, gland, 8)):
        weight = soft_fill(outline, _SHAPE, 1.8)
        decibels = decibels + weight * (inside - decibels) + 4 * wall * weight * (1 - weight)
    decibels -= np.linspace(0, body.uniform(2, 9), _SHAPE[0])[:, None] - scan.normal(2, 0.3)

    pose = cv2.getRotationMatrix2D(centre.tolist(), scan.normal(0, 2.5), scan.normal(1, 0.015)).astype(float)
    pose[:, 2] += scan.normal(0, 7, 2)
    if left:
        pose[0] = (0, 0, _SHAPE[1] - 1) - pose[0]
    decibels = cv2.warpAffine(decibels.astype(np.float32), pose, _SHAPE[::-1], borderMode=cv2.BORDER_REFLECT)
    lobe = lobe @ pose[:, :2].T + pose[:, 2]
    return Neck(b_mode(decibels, scan, (1.7, 0.7), looks=3), lobe[::-1] if left else lobe)


@dataclass(frozen=True, eq=False)
class Section(Neck):
    nodule: np.ndarray | None  # its outline


def simulate_section(
    person: int, left: bool, along: bool, nodule_mm: tuple[float, float, float] | None = None
) -> Section:
    """A lobe across or `along` its length, as deep in both. A dark nodule has this length, width and depth."""
    across = simulate_neck(person, 0, left)
    rng = np.random.default_rng([person, 3, left, along])
    grey, lobe = across.grey, across.lobe
    if along:
        shape, radii = (_SHAPE[0], 560), np.array([rng.uniform(195, 225), np.ptp(lobe[:, 1]) / 2])
        lobe = lumpy(geometry.ellipse((280, 175), radii, rng.normal(0, 0.04), 96), rng, 0.02)
        decibels = -21 + 3 * smooth_noise(shape, rng, 70, 5)
        decibels[:45] += 7
        weight = soft_fill(lobe, shape, 1.8)
        decibels += weight * (-13 + smooth_noise(shape, rng, 14, 9) - decibels) + 32 * weight * (1 - weight)
        grey = b_mode(decibels.astype(np.float32) - np.linspace(-2, 3, shape[0])[:, None], rng, (1.7, 0.7), looks=3)
    if nodule_mm is None:
        return Section(grey, lobe, None)
    length, width, depth = nodule_mm
    nodule = geometry.ellipse(lobe.mean(axis=0), np.array([length if along else width, depth]) / (2 * MM_PER_PX))
    return Section((grey * (1 - 0.55 * soft_fill(nodule, grey.shape, 1.2))).astype(np.uint8), lobe, nodule)
