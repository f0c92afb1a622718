"""A level of a JPEG slide in TIFF, decoded straight into an array.

OpenSlide paints each tile onto a canvas, which takes three times as long as decoding it. At full size the pixels are
the same. On a reduced level a part starts at the nearest whole pixel, where OpenSlide would interpolate.
"""

import itertools
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import simplejpeg

from ..scan import Box

_START = b"\xff\xd8"
# Adobe's marker for "these are red, green and blue". A TIFF says so in a tag, which the decoder does not see.
_IS_RGB = b"\xff\xee\x00\x0eAdobe\x00\x64\x00\x00\x00\x00\x00"


@dataclass(frozen=True, eq=False)
class JpegTiles:
    path: Path
    tile_px: tuple[int, int]  # width, height
    extents: np.ndarray  # (rows, columns, 2): each tile's offset and length in the file
    head: bytes  # what all tiles share

    @classmethod
    def of(cls, path: Path, size: tuple[int, int]) -> "JpegTiles | None":
        """The level of this size, if it is in colour and has every tile."""
        import tifffile  # slow to import, and only slides need it

        with tifffile.TiffFile(path) as file:
            pages = (page.aspage() for page in file.pages)
            page = next((page for page in pages if page.is_tiled and page.shape == (*size[::-1], 3)), None)
            if page is None or page.compression != tifffile.COMPRESSION.JPEG:
                return None
            if page.dtype != np.uint8 or not all(page.databytecounts):
                return None
            extents = np.column_stack([page.dataoffsets, page.databytecounts]).reshape(*page.chunked[:2], 2)
            colour_marker = _IS_RGB if page.photometric == tifffile.PHOTOMETRIC.RGB else b""
            tables = (page.jpegtables or b"")[2:-2]  # less their own start and end markers
            head = _START + colour_marker + tables
            return cls(path, (page.tilewidth, page.tilelength), extents, head)

    def read(self, box: Box) -> np.ndarray:
        """Raises ValueError at a damaged tile."""
        (left, top, right, bottom), (width, height) = box, self.tile_px
        pixels = np.empty((bottom - top, right - left, 3), np.uint8)
        rows, columns = range(top - top % height, bottom, height), range(left - left % width, right, width)
        with self.path.open("rb") as file:
            for y, x in itertools.product(rows, columns):
                offset, length = self.extents[y // height, x // width].tolist()
                file.seek(offset)
                tile = simplejpeg.decode_jpeg(self.head + file.read(length)[2:])
                wanted = pixels[max(y - top, 0) : y + height - top, max(x - left, 0) : x + width - left]
                wanted[:] = tile[max(top - y, 0) : bottom - y, max(left - x, 0) : right - x]
        return pixels
