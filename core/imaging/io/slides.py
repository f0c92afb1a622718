"""Whole slides, read a part at a time. Their label and macro images are never read."""

import contextlib
import functools
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import tifffile

from ...errors import EchoslideError
from ..scan import Box, Scale, Scan
from . import damage, kinds, limits, slide_files
from .makers_slides import MakersSlide, maker
from .slide_files import Stamp
from .tiff_pyramid import TiffPyramid, levels_of

OVERVIEW_PX = 2048
_STRIP_PX = 16_000_000  # holds a whole block of the mitosis search


@dataclass(frozen=True)
class Slide:
    """A slide, or a rectangle of one. Points are in level-0 pixels from its top left.

    A slide is the part of its file's canvas that was scanned, as in QuPath. In MRXS and SCN files the canvas is larger.
    """

    name: str
    path: Path
    stamps: tuple[Stamp, ...]  # of its files, so that a replaced file is another slide
    box: Box  # on the whole slide
    scale: Scale | None
    simulated: bool = False
    distrusted: str = ""  # these two are as a `Scan` has them
    stained: bool = False

    @classmethod
    def open(cls, path: Path, name: str | None = None, simulated: bool = False) -> "Slide":
        try:
            own = slide_files.stamp(path := path.resolve())
            slide = _open(path)
            parts = slide_files.other_parts(path, slide.properties) if isinstance(slide, MakersSlide) else []
            stamps = (own, *map(slide_files.stamp, parts))
        except OSError as error:
            raise EchoslideError(f"The slide cannot be opened: {error.strerror}.") from error
        if math.prod(slide.sizes[-1]) > limits.PIXELS:
            raise EchoslideError("This slide has no reduced levels. Save it as a pyramidal TIFF.")
        left, top, right, bottom = slide.bounds
        box, stated = (0, 0, right - left, bottom - top), slide.stated
        return cls(name or path.name, path, stamps, box, stated.scale, simulated, stated.distrusted)

    @property
    def width(self) -> int:
        return self.box[2] - self.box[0]

    @property
    def height(self) -> int:
        return self.box[3] - self.box[1]

    @property
    def digest(self) -> str:
        return f"{self.stamps} {self.box}"

    def scaled(self, scale: Scale | None) -> "Slide":
        return replace(self, scale=scale) if scale else self

    def within(self, box: Box) -> "Slide":
        corners = np.reshape(box, (2, 2)).clip(0, (self.width, self.height)) + self.box[:2]
        left, top, right, bottom = corners.ravel().tolist()
        if min(right - left, bottom - top) < 1:
            raise EchoslideError("The region lies outside the slide, or has no area.")
        return replace(self, box=(left, top, right, bottom))

    def require_unchanged(self) -> None:
        try:
            if all(slide_files.stamp(each.path) == each for each in self.stamps):
                return
            message = "The slide's file has changed since it was opened. Open it again once it is fully copied."
        except OSError as error:
            message = f"The slide's file has been removed, or is out of reach ({error.strerror})."
        close_all()  # a handle may hold parts of the other file
        raise EchoslideError(message)

    def read(self, box: Box, shrink: int = 1) -> np.ndarray:
        """RGB pixels, each standing for `shrink` by `shrink` of level 0, and all from the files as they were opened."""
        try:
            return self._read(box, shrink)
        finally:  # afterwards, to catch a change midway, which is also the true cause of any other error
            self.require_unchanged()

    def _read(self, box: Box, shrink: int) -> np.ndarray:
        part, slide = self.within(box), _handle(self.stamps)
        left, top = np.add(slide.bounds[:2], part.box[:2]).tolist()
        level = max(number for number, each in enumerate(slide.downsamples) if each <= shrink * 1.01 or not number)
        coarse = slide.downsamples[level]
        width, height = (max(round(side / shrink), 1) for side in (part.width, part.height))
        rows = max(int(_STRIP_PX / (width * (shrink / coarse) ** 2)), 1)
        strips = []
        for row in range(0, height, rows):
            size = (width, min(rows, height - row))
            across, down = (round(side * shrink / coarse) for side in size)
            pixels = self._region(left, top + row * shrink, level, across, down)
            strips.append(pixels if shrink == 1 else cv2.resize(pixels, size, interpolation=cv2.INTER_AREA))
        return strips[0] if len(strips) == 1 else np.concatenate(strips)

    def _region(self, left: int, top: int, level: int, width: int, height: int) -> np.ndarray:
        slide = _handle(self.stamps)
        size = np.array(slide.sizes[level])
        low = np.minimum(np.round(np.divide((left, top), slide.downsamples[level])).astype(int), size - 1)
        box = (*low.tolist(), *np.minimum(low + (width, height), size).tolist())
        try:
            with damage.explained("The slide"):
                if isinstance(slide, TiffPyramid):
                    return slide.read(level, box)
                tiles = slide.direct(level)
                return tiles.read(box) if tiles else slide.painted((left, top), level, (width, height))
        except EchoslideError:
            close_all()  # one of OpenSlide's handles that has met an error refuses everything after it
            raise

    def reader(self, box: Box) -> Callable[[], np.ndarray]:
        """`read`, in a form that can be sent to another machine."""
        return functools.partial(self.read, box)

    def overview(self) -> Scan:
        return self.as_scan(overview_shrink(self))

    def as_scan(self, shrink: int = 1) -> Scan:
        if self.width * self.height > limits.PIXELS * shrink**2:
            raise limits.whole_slide()
        limits.allowance.get()(9 * self.width * self.height // shrink**2)
        scale = None
        if self.scale:
            x, y = self.scale.mm_per_px
            scale = Scale((shrink * x, shrink * y), self.scale.source)
        pixels = self.read((0, 0, self.width, self.height), shrink)
        facts: dict[str, Any] = {"simulated": self.simulated, "distrusted": self.distrusted, "stained": self.stained}
        return Scan(self.name, pixels, scale, on_slide=(*self.box[:2], shrink), **facts)


def overview_shrink(picture: Scan | Slide) -> int:
    return math.ceil(max(picture.width, picture.height) / OVERVIEW_PX)


def is_slide(path: Path) -> bool:
    """A maker's own format, or any TIFF with reduced levels. False for a file that cannot be read."""
    with contextlib.suppress(Exception):  # reading it as a picture will report the cause
        if maker(path):
            return True
        with tifffile.TiffFile(path) as file:
            return not kinds.index_fault(path.name) and len(levels_of(file)) > 1
    return False


def parts_beside(index: Path) -> list[Path]:
    """The other files of a slide. None if it does not open."""
    with contextlib.suppress(EchoslideError):
        return [index.with_name(stamp.path.name) for stamp in Slide.open(index).stamps[1:]]
    return []


def close_all() -> None:
    _handle.cache_clear()


@functools.lru_cache(8)
def _handle(stamps: tuple[Stamp, ...]) -> MakersSlide | TiffPyramid:
    return _open(stamps[0].path)


def _open(path: Path) -> MakersSlide | TiffPyramid:
    if vendor := maker(path):
        return MakersSlide(path, vendor)
    if not is_slide(path):
        raise EchoslideError(
            kinds.index_fault(path.name)
            or "This is not a whole slide with reduced levels, or is cut short. One field goes to Histopathology."
        )
    with damage.explained("The slide"):
        return TiffPyramid(path)
