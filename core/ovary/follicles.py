"""Finds and outlines follicles."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import cv2
import numpy as np

from ..contour.measure import diameters
from ..imaging import geometry
from ..imaging.geometry.crop import Crop
from ..imaging.scan import Scale
from ..models.network import network, sigmoid
from . import inputs

_FLUID_FROM = 0.5
_CORE_FROM = 0.45
_SURE_FROM = 0.7  # the peak of a core
_SMALLEST = 0.04  # of the ovary's length: 1.4 mm in one of 35 mm
_SMALLEST_PX = 4.5  # anything less is a grain of speckle
_WALL_LEVELS = (0.2, 0.37, 0.5)  # of the way from a follicle's grey to the stroma's
_STEADY_WALL = 1.45  # the most by which its diameter may grow over those
_LEAST_SOLID, _LEAST_CONTRAST = 0.88, 0.2
_MOST_ELONGATED, _OFF_CENTRE = 1.8, 0.3  # a patch beyond either has run into a neighbour
_RIM = 0.015  # a centre this far outside the outline, as a share of its length, is still inside


@dataclass(frozen=True, eq=False)
class Follicle:
    outline: np.ndarray
    added: bool = False  # by the physician

    measured: ClassVar[bool] = True

    @cached_property
    def centre(self) -> np.ndarray:
        return self.outline.mean(axis=0)

    @cached_property
    def diameter_px(self) -> float:
        """The mean of two diameters at right angles."""
        return sum(diameters(self.outline)) / 2

    def diameter_mm(self, scale: Scale | None) -> float | None:
        return sum(diameters(scale.in_mm(self.outline))) / 2 if scale and self.measured else None


class Guess(Follicle):
    """Added where no wall could be traced. Its outline only marks the place, and it has no size until she sets one."""

    measured = False


def find_follicles(grey: np.ndarray, ovary: np.ndarray, clip_view: Crop | None = None) -> tuple[Follicle, ...]:
    """The follicles inside the outline `ovary` on an 8-bit grey scan, largest first.

    A frame of a clip is seen through `clip_view`, and not in the mirror too, since its neighbours check it.
    """
    crop, finder = clip_view or inputs.follicle_crop(ovary), network("follicles")
    given = inputs.one_channel(crop.cut(grey))
    fluid, core = sigmoid(finder(given[None])[0] if clip_view else finder.both_ways(given)).transpose(2, 0, 1)
    regions = _parted(fluid, core)
    length, found = np.ptp(ovary, axis=0).max(), []
    for label in np.unique(regions[core >= _SURE_FROM]):
        own = regions == label
        row, column = np.unravel_index(np.where(own, core, 0).argmax(), core.shape)
        follicle = _part_at(own, np.array([column, row]), crop)
        if (
            follicle.diameter_px >= max(_SMALLEST * length, _SMALLEST_PX)
            and geometry.depth_inside(ovary, follicle.centre) > -_RIM * length
        ):
            found.append(follicle)
    return tuple(sorted(found, key=lambda follicle: -follicle.diameter_px))


def _parted(fluid: np.ndarray, core: np.ndarray) -> np.ndarray:
    """Labels from the network's two maps of chance. Fluid goes to its nearest core, which parts follicles that touch.

    scikit-image's watershed gives the same counts, but importing it adds half to the time of the `pcos` command.
    """
    in_core = core > _CORE_FROM
    _, nearest = cv2.distanceTransformWithLabels((~in_core).astype(np.uint8), cv2.DIST_L2, 5)
    return np.where(in_core | (fluid > _FLUID_FROM), nearest, 0)


def follicle_at(grey: np.ndarray, ovary: np.ndarray, point: np.ndarray, others: tuple[Follicle, ...]) -> Follicle:
    """The dark patch under a click or, where it has no clear wall, a `Guess`."""
    crop = inputs.follicle_crop(ovary)
    smooth = cv2.GaussianBlur(crop.cut(grey).astype(np.float32), (0, 0), 1.5)
    x, y = at = crop.to_crop(point).round().clip(0, crop.size - 1).astype(int)
    stroma = geometry.fill(crop.to_crop(ovary), smooth.shape)
    for other in others:
        stroma &= ~geometry.fill(crop.to_crop(other.outline), smooth.shape)
    if stroma[y, x] and (contrast := np.percentile(smooth[stroma], 60) - smooth[y, x]) > _LEAST_CONTRAST * smooth[y, x]:
        inner, wall, outer = (_part_at(smooth <= smooth[y, x] + level * contrast, at, crop) for level in _WALL_LEVELS)
        solid = geometry.area(wall.outline) > _LEAST_SOLID * geometry.area(geometry.hull(wall.outline))
        long, short = diameters(wall.outline)
        round_the_click = long < _MOST_ELONGATED * short and np.hypot(*(wall.centre - point)) < _OFF_CENTRE * long
        if solid and round_the_click and _SMALLEST_PX <= outer.diameter_px < _STEADY_WALL * inner.diameter_px:
            return Follicle(wall.outline, added=True)
    return guess_at(point, ovary)


def guess_at(point: np.ndarray, ovary: np.ndarray) -> Guess:
    return Guess(geometry.ellipse(point, np.full(2, 0.05 * np.ptp(ovary, axis=0).max()), count=32), added=True)


def _part_at(mask: np.ndarray, point: np.ndarray, crop: Crop) -> Follicle:
    _, parts = cv2.connectedComponents(mask.astype(np.uint8), connectivity=4)
    edge = geometry.outlines_of(parts == parts[point[1], point[0]])[0]
    return Follicle(crop.to_image(geometry.smoothed(geometry.resample(edge, 32), 1)))
