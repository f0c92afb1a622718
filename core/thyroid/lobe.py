"""The part of a scan that identification may look at: the gland and a narrow band round it."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..imaging import geometry, marks

BAND_PX = 16


@dataclass(frozen=True, eq=False)
class Lobe:
    pixels: np.ndarray  # RGB, black beyond the band
    outline: np.ndarray  # on `pixels`
    corner: np.ndarray  # where `pixels` starts in the scan
    grey: np.ndarray  # with calipers and colour painted out
    depth: np.ndarray  # pixels inside the outline; negative in the band
    marked: np.ndarray  # under calipers, lettering or colour

    @classmethod
    def cut(cls, pixels: np.ndarray, outline: np.ndarray) -> "Lobe":
        corner = np.floor(outline.min(axis=0)).astype(int) - BAND_PX
        width, height = np.ceil(outline.max(axis=0)).astype(int) + BAND_PX + 1 - corner
        shift = np.array([[1.0, 0, -corner[0]], [0, 1, -corner[1]]])
        part = cv2.warpAffine(pixels, shift, (width, height), flags=cv2.INTER_NEAREST)
        depth = geometry.depth_map(outline - corner, part.shape)
        part[depth < -BAND_PX] = 0
        grey = cv2.cvtColor(part, cv2.COLOR_RGB2GRAY)
        marked = marks.coloured_marks(part) | marks.white_marks(grey)
        return cls(part, outline - corner, corner, marks.paint_out(grey, marked), depth, marked)
