"""A level of a JPEG slide in TIFF, decoded straight into an array.

OpenSlide paints each tile onto a canvas, which takes three times as long as decoding it. At full size the pixels are
the same. On a reduced level a part starts at the nearest whole pixel, where OpenSlide would interpolate.
"""

import itertools
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import simplejpeg
import tifffile
from tifffile import PHOTOMETRIC

from ..scale import Box
from . import codestreams


@dataclass(frozen=True, eq=False)
class JpegTiles:
    path: Path
    tile_px: tuple[int, int]  # width, height
    extents: np.ndarray  # (rows, columns, 2): each tile's offset and length in the file
    tables: bytes  # what all tiles share
    rgb: bool  # as the TIFF's tag says

    @classmethod
    def of(cls, path: Path, size: tuple[int, int]) -> "JpegTiles | None":
        """The level of this size."""
        with tifffile.TiffFile(path) as file:
            pages = (page.aspage() for page in file.pages)
            page = next((page for page in pages if page.is_tiled and page.shape == (*size[::-1], 3)), None)
            return cls.of_page(path, page) if page is not None else None

    @classmethod
    def of_page(cls, path: Path, page: tifffile.TiffPage) -> "JpegTiles | None":
        """If it is in tiles of 8-bit colour JPEG."""
        plain = page.is_tiled and page.shape == (page.imagelength, page.imagewidth, 3) and page.dtype == np.uint8
        if not plain or page.compression != tifffile.COMPRESSION.JPEG:
            return None
        extents = np.column_stack([page.dataoffsets, page.databytecounts]).reshape(*page.chunked[:2], 2)
        rgb = page.photometric == PHOTOMETRIC.RGB
        return cls(path, (page.tilewidth, page.tilelength), extents, page.jpegtables or b"", rgb)

    def read(self, box: Box) -> np.ndarray:
        """A tile that the scanner left out is glass. Raises ValueError at a damaged one."""
        (left, top, right, bottom), (width, height) = box, self.tile_px
        pixels = np.empty((bottom - top, right - left, 3), np.uint8)
        rows, columns = range(top - top % height, bottom, height), range(left - left % width, right, width)
        with self.path.open("rb") as file:
            for y, x in itertools.product(rows, columns):
                offset, length = self.extents[y // height, x // width].tolist()
                wanted = pixels[max(y - top, 0) : y + height - top, max(x - left, 0) : x + width - left]
                if not (offset and length):
                    wanted[:] = 255
                    continue
                file.seek(offset)
                tile = self._decoded(file.read(length))
                wanted[:] = tile[max(top - y, 0) : bottom - y, max(left - x, 0) : right - x]
        return pixels

    def _decoded(self, jpeg: bytes) -> np.ndarray:
        """The TIFF's tag decides the colour space, whatever the tile says, unless only YCbCr is possible."""
        whole = codestreams.stating(jpeg, self.rgb and not codestreams.is_subsampled(jpeg), self.tables)
        # Given the buffer, the decoder refuses a tile that claims to be larger.
        return np.asarray(simplejpeg.decode_jpeg(whole, buffer=np.empty((*self.tile_px[::-1], 3), np.uint8)))
