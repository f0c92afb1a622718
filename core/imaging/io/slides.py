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
from . import limits, slide_files
from .jpeg_tiles import JpegTiles
from .pictures import LEAST_MEASURED_DPI, flatten
from .slide_files import Stamp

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

    @classmethod
    def open(cls, path: Path, name: str | None = None, simulated: bool = False) -> "Slide":
        try:
            own = slide_files.stamp(path := path.resolve())
            slide = _open(path)
            stamps = (own, *map(slide_files.stamp, slide_files.other_parts(path, slide.properties)))
        except OSError as error:
            raise EchoslideError(f"The slide cannot be opened: {error.strerror}.") from error
        if np.prod(slide.level_dimensions[-1]) > limits.PIXELS:
            raise EchoslideError("This slide has no reduced levels. Save it as a pyramidal TIFF.")
        x, y = (float(slide.properties.get(f"openslide.mpp-{axis}", 0)) / 1000 for axis in "xy")
        coarsest = 25.4 / LEAST_MEASURED_DPI if slide.properties["openslide.vendor"] == "generic-tiff" else np.inf
        scale = Scale((x, y), "the slide's metadata") if 0 < min(x, y) <= max(x, y) <= coarsest else None
        _, _, width, height = _bounds(slide)
        return cls(name or path.name, path, stamps, (0, 0, width, height), scale, simulated)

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
        left, top = np.add(_bounds(slide)[:2], part.box[:2]).tolist()
        level = slide.get_best_level_for_downsample(shrink * 1.01)
        coarse = slide.level_downsamples[level]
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
        try:
            if tiles := _jpeg_tiles(self.stamps, level):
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
    _jpeg_tiles.cache_clear()


@functools.lru_cache(8)
def _handle(stamps: tuple[Stamp, ...]) -> openslide.OpenSlide:
    return _open(stamps[0].path)


def _open(path: Path) -> openslide.OpenSlide:
    try:
        return openslide.OpenSlide(path)
    except openslide.OpenSlideUnsupportedFormatError as error:
        raise EchoslideError("This is missing, cut short, or not a slide that OpenSlide reads.") from error
    except openslide.OpenSlideError as error:
        raise _damaged(error) from error


def _bounds(slide: openslide.OpenSlide) -> list[int]:
    """The left, top, width and height of what was scanned, in level-0 pixels of the canvas."""
    canvas = zip(("x", "y", "width", "height"), (0, 0, *slide.dimensions), strict=True)
    return [int(slide.properties.get(f"openslide.bounds-{name}", whole)) for name, whole in canvas]


@functools.lru_cache(32)
def _jpeg_tiles(stamps: tuple[Stamp, ...], level: int) -> JpegTiles | None:
    """Other makers' tiles may overlap, or lie in an order of their own."""
    slide = _handle(stamps)
    plain = slide.properties["openslide.vendor"] in ("aperio", "generic-tiff")
    return JpegTiles.of(stamps[0].path, slide.level_dimensions[level]) if plain else None


def _damaged(error: Exception) -> EchoslideError:
    return EchoslideError(f"The slide is damaged or cut short ({str(error)[:100]}). Copy it again.")
