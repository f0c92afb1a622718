"""Which pages of a TIFF hold its picture, and in which order its colours lie."""

import math
import re
from collections.abc import Sequence
from xml.etree import ElementTree

import numpy as np
import tifffile

from ...errors import EchoslideError

_COLOUR_NAMES = [re.compile(rf"\b({name}|{name[0]})\b", re.IGNORECASE) for name in ("red", "green", "blue")]
_OME_COLOURS = {0xFF0000: "red", 0x00FF00: "green", 0x0000FF: "blue"}


def ome_pixels(file: tifffile.TiffFile) -> dict[str, str]:
    """The attributes of the largest image's Pixels element, with its first page and its channels. Empty if not OME."""
    images = ElementTree.fromstring(file.ome_metadata).findall(".//{*}Pixels") if file.ome_metadata else []
    if not images:
        return {}
    found = max(images, key=lambda each: int(each.get("SizeX", 0)) * int(each.get("SizeY", 0)))
    first_page = min((int(each.get("IFD", 0)) for each in found.iterfind("{*}TiffData")), default=0)
    channels = [
        _OME_COLOURS.get(int(each.get("Color", 0)) >> 8 & 0xFFFFFF) or each.get("Name", "")
        for each in found.iterfind("{*}Channel")
    ]
    return found.attrib | {"IFD": str(first_page), "Channels": "\n".join(channels)}


def planes(file: tifffile.TiffFile, ome: dict[str, str]) -> list[tifffile.TiffPage]:
    """The first page that is no preview or, where three channels are each a grey page, those of red, green and blue."""
    first = (
        int(ome["IFD"]) if ome else next((n for n, page in enumerate(file.pages) if not page.aspage().is_reduced), 0)
    )
    page, imagej = file.pages[first].aspage(), file.imagej_metadata or {}
    order = _order(ome["Channels"].splitlines() if ome else _imagej_channels(imagej))
    channels = ome.get("SizeC") or (3 if order else imagej.get("channels", 1))
    if int(channels) != 3 or page.samplesperpixel != 1:
        return [page]
    faster_axes = ome.get("DimensionOrder", "XYC").removeprefix("XY").partition("C")[0]
    step = math.prod(int(ome[f"Size{axis}"]) for axis in faster_axes)
    if first + 2 * step >= len(file.pages):
        raise EchoslideError("This TIFF has three channels, but not a page for each. Save it as one RGB picture.")
    return [file.pages[first + channel * step].aspage() for channel in order or range(3)]


def three_alike(file: tifffile.TiffFile) -> list[tifffile.TiffPage]:
    """Its pages, if it has just three grey ones of one size. Nothing says whether they are colours or slices."""
    pages = [page.aspage() for page in file.pages[:4]]
    alike = len(pages) == 3 and len({(page.shape, page.dtype) for page in pages}) == 1
    return pages if alike and pages[0].samplesperpixel == 1 else []


def _imagej_channels(imagej: dict[str, list[np.ndarray]]) -> Sequence[str]:
    """By the colour that each is shown in, or else by their labels."""
    brightest = (
        int.from_bytes(bytes(np.asarray(table)[:, -1].tolist()))
        for table in imagej.get("LUTs", ())
        if np.ndim(table) == 2
    )
    colours = [_OME_COLOURS.get(colour, "") for colour in brightest]
    return colours if _order(colours) else list(map(str, imagej.get("Labels", ())))


def _order(names: Sequence[str]) -> list[int]:
    """Where red, green and blue are among three channels. Empty if their names do not say."""
    found = [n for colour in _COLOUR_NAMES for n, name in enumerate(names) if colour.search(name.replace("_", " "))]
    return found if len(names) == 3 and sorted(found) == [0, 1, 2] else []
