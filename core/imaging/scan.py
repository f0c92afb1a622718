"""A picture as the analysis sees it, with its scale and where that came from."""

import functools
import hashlib
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import cv2
import numpy as np

from . import marks
from .scale import Box as Box
from .scale import Region, common_scale, divide, scale_under
from .scale import Scale as Scale

Frames = Callable[[int], Iterator[np.ndarray]]  # RGB frames, from the given index on
Side = Literal["left", "right"]

OTHER_SIDE: dict[Side, Side] = {"left": "right", "right": "left"}
_LATERALITY: dict[str, Side] = {"R": "right", "L": "left"}


@dataclass(frozen=True, eq=False)
class Scan:
    name: str
    pixels: np.ndarray  # (height, width, 3), 8-bit RGB
    scale: Scale | None = None
    settings: dict[str, str] = field(default_factory=dict)  # of the scanner, where the file gives them
    dicom: dict[str, str] = field(default_factory=dict)  # its patient, study and instance, by keyword
    simulated: bool = False
    on_slide: tuple[int, int, int] = (0, 0, 1)  # if cut from a slide: left, top, and its pixels to one here
    frame_count: int = 1
    frames: Frames | None = None
    regions: tuple[Region, ...] = ()  # if their scales differ, the picture as a whole has none
    aspect: float = 1  # a pixel's width over its height, by the file's own scale or else its tags
    distrusted: str = ""  # why a scale that the file gives is not used
    stained: bool = False  # a person has said that it is an H&E section

    @cached_property
    def shape(self) -> tuple[int, ...]:
        return self.pixels.shape

    @property
    def width(self) -> int:
        return self.shape[1]

    @property
    def height(self) -> int:
        return self.shape[0]

    @property
    def divide(self) -> int:
        """The first column of the right pane. Where the scanner does not say, it is the middle."""
        return divide(self.regions, self.width) or self.width // 2

    @property
    def scales_differ(self) -> bool:
        """Between its regions."""
        return bool(self.regions) and common_scale(self.regions) is None

    def under(self, points: np.ndarray) -> "Scan":
        """With the scale for a measurement at these points: one that was given, or else that of their region.

        Outside all of its regions a screen may show anything, such as a trace or another pane, so there is none.
        """
        if not self.regions or (self.scale and all(self.scale != region.scale for region in self.regions)):
            return self
        if (own := scale_under(self.regions, points)) is None:
            return self._without_scale if self.scale else self
        return self if self.scale else self._with(own)

    @cached_property
    def _without_scale(self) -> "Scan":
        why = "The outline lies outside the region that the scanner gave a scale for."
        return replace(self, scale=None, distrusted=why)

    @property
    def laterality(self) -> Side | None:
        """The patient's side, where DICOM gives one."""
        return _LATERALITY.get(self.dicom.get("ImageLaterality", ""))

    @cached_property
    def grey(self) -> np.ndarray:
        """The echoes of an ultrasound scan, with coloured marks painted out."""
        return marks.echoes(self.pixels)

    @cached_property
    def digest(self) -> str:
        """Equal for equal pixels, whatever file they came in."""
        return hashlib.sha256(np.ascontiguousarray(self.pixels).data).hexdigest()

    def read(self, box: Box, shrink: int = 1) -> np.ndarray:
        left, top, right, bottom = box
        return shrunk(self.pixels[top:bottom, left:right], shrink)

    def reader(self, box: Box) -> Callable[[], np.ndarray]:
        """`read`, in a form that can be sent to another machine."""
        return functools.partial(np.asarray, self.read(box))

    @cached_property
    def _derived(self) -> dict[Scale | Side, "Scan"]:
        """The same scale or pane gives the same object, so that what was worked out for it is kept."""
        return {}

    def scaled(self, scale: Scale | None) -> "Scan":
        """With the user's scale in place of the file's, if one is given.

        Where pixels are not square, one number is taken as their height, and their width follows from their shape.
        """
        if scale and scale.mm_per_px[0] == scale.mm_per_px[1] and not math.isclose(self.aspect, 1, rel_tol=0.01):
            scale = Scale((scale.mm_per_px[0] * self.aspect, scale.mm_per_px[1]), scale.source)
        return self._with(scale)

    def _with(self, scale: Scale | None) -> "Scan":
        if scale is None:
            return self
        if scale not in self._derived:
            self._derived[scale] = self._rescaled(scale)
        return self._derived[scale]

    def _rescaled(self, scale: Scale) -> "Scan":
        return replace(self, scale=scale)

    def frame(self, index: int) -> "Scan":
        return replace(self, pixels=next(self.frames(index))) if self.frames else self

    def passing(self, side: Side | None) -> "Scan":
        """The pane, as a scan of its own. What is worked out for it goes with it, so a clip's frames stay small."""
        return replace(self).pane(side)

    def pane(self, side: Side | None) -> "Scan":
        """One pane of a split screen, or with None the whole. The other goes black, so points keep their places."""
        if side is None:
            return self
        if side not in self._derived:
            kept = ((np.arange(self.width) < self.divide) == (side == "left"))[:, None]
            frames = self.frames
            own = [
                each
                for each in self.regions
                if (each.box[0] < self.divide if side == "left" else each.box[2] > self.divide + 1)
            ]
            self._derived[side] = replace(
                self,
                pixels=self.pixels * kept,
                scale=self.scale or common_scale(own),
                frames=(lambda first: (pixels * kept for pixels in frames(first))) if frames else None,
            )
        return self._derived[side]


def shrunk(pixels: np.ndarray, by: float) -> np.ndarray:
    size = [max(round(side / by), 1) for side in pixels.shape[1::-1]]
    return pixels if by == 1 else cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
