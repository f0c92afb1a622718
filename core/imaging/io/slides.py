"""Whole slides, read a part at a time. Their label and macro images are never read."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
import openslide

from ...errors import EchoslideError
from ..scan import Box, Scale, Scan
from . import limits
from .jpeg_tiles import JpegTiles
from .pictures import LEAST_MEASURED_DPI, flatten

OVERVIEW_PX = 2048
_STRIP_PX = 16_000_000  # holds a whole block of the mitosis search


@dataclass(frozen=True)
class Slide:
    """A slide, or a rectangle of one. Points are in level-0 pixels from its top left."""

    name: str
    path: Path
    stamp: tuple[int, int]  # the file's size and time, so that a replaced file is another slide
    box: Box
    scale: Scale | None
    simulated: bool = False

    @classmethod
    def open(cls, path: Path, name: str | None = None, simulated: bool = False) -> "Slide":
        try:
            path, status = path.resolve(), path.stat()
        except OSError as error:
            raise EchoslideError(f"The slide cannot be opened: {error.strerror}.") from error
        slide = _handle(path, stamp := (status.st_size, status.st_mtime_ns))
        if np.prod(slide.level_dimensions[-1]) > limits.PIXELS:
            raise EchoslideError("This slide has no reduced levels. Save it as a pyramidal TIFF.")
        x, y = (float(slide.properties.get(f"openslide.mpp-{axis}", 0)) / 1000 for axis in "xy")
        coarsest = 25.4 / LEAST_MEASURED_DPI if slide.properties["openslide.vendor"] == "generic-tiff" else np.inf
        scale = Scale((x, y), "the slide's metadata") if 0 < min(x, y) <= max(x, y) <= coarsest else None
        return cls(name or path.name, path, stamp, (0, 0, *slide.dimensions), scale, simulated)

    @property
    def width(self) -> int:
        return self.box[2] - self.box[0]

    @property
    def height(self) -> int:
        return self.box[3] - self.box[1]

    @property
    def digest(self) -> str:
        return f"{self.path} {self.stamp} {self.box}"

    def scaled(self, scale: Scale | None) -> "Slide":
        return replace(self, scale=scale) if scale else self

    def within(self, box: Box) -> "Slide":
        corners = np.reshape(box, (2, 2)).clip(0, (self.width, self.height)) + self.box[:2]
        left, top, right, bottom = corners.ravel().tolist()
        if min(right - left, bottom - top) < 1:
            raise EchoslideError("The region lies outside the slide, or has no area.")
        return replace(self, box=(left, top, right, bottom))

    def read(self, box: Box, shrink: int = 1) -> np.ndarray:
        """RGB pixels, each standing for `shrink` by `shrink` of level 0."""
        part, slide = self.within(box), _handle(self.path, self.stamp)
        level = slide.get_best_level_for_downsample(shrink * 1.01)
        coarse = slide.level_downsamples[level]
        width, height = (max(round(side / shrink), 1) for side in (part.width, part.height))
        rows = max(int(_STRIP_PX / (width * (shrink / coarse) ** 2)), 1)
        strips = []
        for row in range(0, height, rows):
            size = (width, min(rows, height - row))
            across, down = (round(side * shrink / coarse) for side in size)
            pixels = self._region(part.box[0], part.box[1] + row * shrink, level, across, down)
            strips.append(pixels if shrink == 1 else cv2.resize(pixels, size, interpolation=cv2.INTER_AREA))
        return strips[0] if len(strips) == 1 else np.concatenate(strips)

    def _region(self, left: int, top: int, level: int, width: int, height: int) -> np.ndarray:
        slide = _handle(self.path, self.stamp)
        try:
            if tiles := _jpeg_tiles(self.path, self.stamp, level):
                size = np.array(slide.level_dimensions[level])
                low = np.minimum(np.round(np.divide((left, top), slide.level_downsamples[level])).astype(int), size - 1)
                return tiles.read((*low.tolist(), *np.minimum(low + (width, height), size).tolist()))
            return flatten(slide.read_region((left, top), level, (width, height)), "white")
        except (openslide.OpenSlideError, ValueError, OSError) as error:
            close_all()  # a handle that has met an error refuses everything after it
            raise _damaged(error) from error

    def reader(self, box: Box) -> Callable[[], np.ndarray]:
        """`read`, in a form that can be sent to another machine."""
        return functools.partial(self.read, box)

    def overview(self) -> Scan:
        return self.as_scan(overview_shrink(self))

    def as_scan(self, shrink: int = 1) -> Scan:
        if self.width * self.height > limits.PIXELS * shrink**2:
            raise limits.too_many_pixels()
        scale = None
        if self.scale:
            x, y = self.scale.mm_per_px
            scale = Scale((shrink * x, shrink * y), self.scale.source)
        pixels = self.read((0, 0, self.width, self.height), shrink)
        return Scan(self.name, pixels, scale, simulated=self.simulated, on_slide=(*self.box[:2], shrink))


def overview_shrink(picture: Scan | Slide) -> int:
    return math.ceil(max(picture.width, picture.height) / OVERVIEW_PX)


def is_slide(path: Path) -> bool:
    """A tiled TIFF of one level is left to the TIFF reader, which knows more of its bit depths."""
    vendor = openslide.OpenSlide.detect_format(path)
    if vendor != "generic-tiff":
        return vendor is not None
    try:
        with openslide.OpenSlide(path) as slide:
            return slide.level_count > 1
    except openslide.OpenSlideError:
        return False


def slides_in(folder: Path) -> dict[str, Path]:
    """By relative name. A link that leads out of the folder is left out."""
    root = folder.resolve()
    files = (file for file in sorted(root.rglob("*")) if file.is_file() and file.resolve().is_relative_to(root))
    return {str(file.relative_to(root)): file for file in files if openslide.OpenSlide.detect_format(file)}


def close_all() -> None:
    _handle.cache_clear()


@functools.lru_cache(8)
def _handle(path: Path, _stamp: tuple[int, int]) -> openslide.OpenSlide:
    try:
        return openslide.OpenSlide(path)
    except openslide.OpenSlideUnsupportedFormatError as error:
        raise EchoslideError("This is missing, cut short, or not a slide that OpenSlide reads.") from error
    except openslide.OpenSlideError as error:
        raise _damaged(error) from error


@functools.lru_cache(32)
def _jpeg_tiles(path: Path, stamp: tuple[int, int], level: int) -> JpegTiles | None:
    """Other makers' tiles may overlap, or lie in an order of their own."""
    slide = _handle(path, stamp)
    plain = slide.properties["openslide.vendor"] in ("aperio", "generic-tiff")
    return JpegTiles.of(path, slide.level_dimensions[level]) if plain else None


def _damaged(error: Exception) -> EchoslideError:
    return EchoslideError(f"The slide is damaged or cut short ({str(error)[:100]}). Copy it again.")
