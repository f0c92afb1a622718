"""Slides in a scanner maker's own format, read by OpenSlide."""

import functools
import subprocess
import sys
from pathlib import Path

import numpy as np
import openslide

from ...errors import EchoslideError
from ..scale import Box, Scale
from . import tiff_scales
from .jpeg_tiles import JpegTiles
from .pictures import Stated, flatten

_MAKERS = {"leica": "Leica SCN", "ventana": "Ventana BIF", "dicom": "DICOM", "mirax": "MIRAX"}
_WITH_XML = ("leica", "ventana", "philips")  # OpenSlide crashes where that is incomplete


def maker(path: Path) -> str | None:
    """OpenSlide's name for it."""
    vendor: str | None = openslide.OpenSlide.detect_format(path)
    return None if vendor == "generic-tiff" else vendor


class MakersSlide:
    def __init__(self, path: Path, vendor: str) -> None:
        self.vendor, self._path = vendor, path
        if vendor in _WITH_XML:
            _require_no_crash(path, path.stat().st_mtime_ns)
        try:
            self._slide = openslide.OpenSlide(path)
        except openslide.OpenSlideError as error:
            raise EchoslideError(
                f"This {_MAKERS.get(vendor, vendor.capitalize())} slide cannot be opened ({str(error)[:100]}). If the "
                "scanner's own viewer shows it, export it from there as a pyramidal OME-TIFF or SVS. "
                "If not, copy it again."
            ) from error
        self.properties = self._slide.properties
        self.sizes, self.downsamples = list(self._slide.level_dimensions), list(self._slide.level_downsamples)
        canvas = zip(("x", "y", "width", "height"), (0, 0, *self.sizes[0]), strict=True)
        left, top, width, height = (
            int(self.properties.get(f"openslide.bounds-{name}", whole)) for name, whole in canvas
        )
        self.bounds: Box = (left, top, left + width, top + height)  # of what was scanned, on the canvas
        x, y = (float(self.properties.get(f"openslide.mpp-{axis}", 0)) / 1000 for axis in "xy")
        self.stated = Stated(Scale((x, y), "the slide's metadata") if Scale.is_possible((x, y)) else None)
        if vendor == "aperio" and self.stated.scale:
            self.stated = tiff_scales.of_aperio((x, y), self.properties["openslide.comment"], self.sizes[0])
        self._direct: dict[int, JpegTiles | None] = {}

    def direct(self, level: int) -> JpegTiles | None:
        """Other makers' tiles may overlap, or lie in an order of their own."""
        if level not in self._direct:
            self._direct[level] = JpegTiles.of(self._path, self.sizes[level]) if self.vendor == "aperio" else None
        return self._direct[level]

    def painted(self, corner: tuple[int, int], level: int, size: tuple[int, int]) -> np.ndarray:
        """`corner` is in pixels of level 0."""
        return flatten(self._slide.read_region(corner, level, size), "white")


@functools.lru_cache(32)
def _require_no_crash(path: Path, _changed_ns: int) -> None:
    """Another process tries first. It gives 1 for a plain refusal."""
    trial = [sys.executable, "-c", "import openslide, sys; openslide.OpenSlide(sys.argv[1])", str(path)]
    if subprocess.run(trial, capture_output=True, check=False).returncode not in (0, 1):
        raise EchoslideError("The slide's header is damaged or incomplete. Export it again.")
