"""A pyramidal TIFF of no maker that OpenSlide knows, read a tile at a time with tifffile."""

import itertools
import re
import threading
from pathlib import Path

import numpy as np
import tifffile

from ..scale import Box
from . import tiff, tiff_pages, tiff_scales
from .jpeg_tiles import JpegTiles

Level = list[tifffile.TiffPage]  # one page, or three that are its colours

_SAME_SHAPE = 0.02
_DEPTH_SAMPLE_PX = 4096
_NOT_A_LEVEL = re.compile("label|macro", re.IGNORECASE)


def levels_of(file: tifffile.TiffFile) -> list[Level]:
    """From the finest. Reduced levels are SubIFDs, or later tiled pages of the same shape."""
    planes = tiff_pages.planes(file, tiff_pages.ome_pixels(file))
    if not planes[0].is_tiled:
        return []
    found = [planes]
    if planes[0].subifds:
        reduced = [
            [page.aspage() for page in level] for level in zip(*(each.pages or () for each in planes), strict=True)
        ]
    else:
        reduced = [[page.aspage()] for page in file.pages[planes[0].index + 1 :]] if len(planes) == 1 else []
    for level in reduced:
        page, last = level[0], found[-1][0]
        across, down = page.imagewidth / planes[0].imagewidth, page.imagelength / planes[0].imagelength
        same_shape = abs(across - down) <= _SAME_SHAPE * across + 1 / min(planes[0].imagewidth, planes[0].imagelength)
        smaller = page.imagewidth < last.imagewidth and page.samplesperpixel == last.samplesperpixel
        if (
            same_shape
            and smaller
            and (page.is_tiled or planes[0].subifds)
            and not _NOT_A_LEVEL.search(page.description)
        ):
            found.append(level)
    return found


class TiffPyramid:
    vendor = "tiff"

    def __init__(self, path: Path) -> None:
        self._file, self._turn = tifffile.TiffFile(path), threading.Lock()
        self._levels, self._ome = levels_of(self._file), tiff_pages.ome_pixels(self._file)
        for page in itertools.chain(*self._levels):
            tiff.prepare(page)
        self.sizes = [(level[0].imagewidth, level[0].imagelength) for level in self._levels]
        self.downsamples = [float(np.mean(np.divide(self.sizes[0], size))) for size in self.sizes]
        self.bounds = (0, 0, *self.sizes[0])
        self.stated = tiff_scales.stated(self._levels[0][0], self._ome)
        self._direct = [JpegTiles.of_page(path, level[0]) for level in self._levels]
        self._top: int | None = None
        if self._levels[0][0].bitspersample > 8:  # every part must be given the same depth
            width, height = (min(side, _DEPTH_SAMPLE_PX) for side in self.sizes[-1])
            self._top = int(self._samples(-1, (0, 0, width, height))[0].max())

    def __del__(self) -> None:
        if hasattr(self, "_file"):
            self._file.close()

    def read(self, level: int, box: Box) -> np.ndarray:
        """RGB. `box` is in that level's pixels, and within it."""
        if direct := self._direct[level]:
            return direct.read(box)
        samples, scanned = self._samples(level, box)
        pixels = tiff.as_colours(samples, self._levels[level], self._ome, self._top, "white")
        return pixels if scanned.all() else np.where(scanned[..., None], pixels, np.uint8(255))

    def _samples(self, level: int, box: Box) -> tuple[np.ndarray, np.ndarray]:
        """(height, width, samples), and where there was a tile. A scanner leaves out those of bare glass."""
        (left, top, right, bottom), pages = box, self._levels[level]
        first = pages[0]
        width, height = (
            (first.tilewidth, first.tilelength) if first.is_tiled else (first.imagewidth, first.rowsperstrip)
        )
        columns, rows = -(-first.imagewidth // width), -(-first.imagelength // height)
        planes, _, _, _, together = first.shaped
        samples = np.zeros((bottom - top, right - left, len(pages), planes, together), first.dtype)
        scanned = np.zeros(samples.shape[:2], bool)
        places = itertools.product(range(top - top % height, bottom, height), range(left - left % width, right, width))
        for (y, x), (number, page), plane in itertools.product(places, enumerate(pages), range(planes)):
            if (tile := self._tile(page, (plane * rows + y // height) * columns + x // width)) is not None:
                into = np.s_[max(y - top, 0) : y + height - top, max(x - left, 0) : x + width - left]
                samples[into][:, :, number, plane] = tile[max(top - y, 0) : bottom - y, max(left - x, 0) : right - x]
                scanned[into] = True
        return samples.reshape(*scanned.shape, -1), scanned

    def _tile(self, page: tifffile.TiffPage, index: int) -> np.ndarray | None:
        offset, length = page.dataoffsets[index], page.databytecounts[index]
        if not (offset and length):
            return None
        with self._turn:
            self._file.filehandle.seek(offset)
            packed = self._file.filehandle.read(length)
        if len(packed) < length:
            raise ValueError("its last tiles are missing")
        tiff.require_as_tagged(packed, page)
        decoded = page.decode(packed, index, jpegtables=page.jpegtables)[0]
        return None if decoded is None else np.asarray(decoded[0])
