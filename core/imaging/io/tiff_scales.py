"""The size of a TIFF's pixels: from OME, Aperio or ImageJ metadata, or from its resolution."""

import re

import tifffile
from tifffile import RESUNIT

from ..scale import Scale
from .pictures import Stated, stated_by_resolution

_MM_PER_TAG_UNIT = {RESUNIT.INCH: 25.4, RESUNIT.CENTIMETER: 10, RESUNIT.MILLIMETER: 1, RESUNIT.MICROMETER: 1e-3}
# ImageJ's inches and centimetres are left out: it copies those from a placeholder resolution.
_MM_PER_NAMED_UNIT = {"mm": 1, "nm": 1e-6} | dict.fromkeys(("µm", "μm", "um", "micron", "microns", "\\u00B5m"), 1e-3)
_MM_PER_OME_UNIT = _MM_PER_NAMED_UNIT | {"cm": 10, "m": 1000}


def stated(file: tifffile.TiffFile, ome: dict[str, str]) -> Stated:
    page = file.pages.first
    if "PhysicalSizeX" in ome:
        x = _ome_mm(ome, "X")
        return stated_by_resolution((x, _ome_mm(ome, "Y") if "PhysicalSizeY" in ome else x), "OME metadata")
    if mpp := re.search(r"\|\s*MPP\s*=\s*(\d+(?:[.,]\d+)?)", page.description):
        return _aperio(float(mpp[1].replace(",", ".")) / 1000, page)
    across, down = page.resolution  # pixels a unit
    if "XResolution" not in page.tags or min(across, down) <= 0:
        return Stated()
    unit_mm = _MM_PER_NAMED_UNIT.get((file.imagej_metadata or {}).get("unit", ""), 0)
    if Scale.is_possible(size := (unit_mm / across, unit_mm / down)):
        return Stated(Scale(size, "the file's ImageJ calibration"), down / across)
    if (unit_mm := _MM_PER_TAG_UNIT.get(RESUNIT(page.resolutionunit), 0)) == 0:
        return Stated()
    return stated_by_resolution((unit_mm / across, unit_mm / down), "resolution tag")


def _ome_mm(ome: dict[str, str], axis: str) -> float:
    return float(ome[f"PhysicalSize{axis}"]) * _MM_PER_OME_UNIT.get(ome.get(f"PhysicalSize{axis}Unit", "µm"), 0)


def _aperio(mm: float, page: tifffile.TiffPage) -> Stated:
    """The description is copied into extracts, where it is true only of those that were not scaled down."""
    sizes = re.findall(r"(\d+)\s*x\s*(\d+)", re.sub(r"\(\d+x\d+\)", "", page.description.partition("|")[0]))
    scaled_down = "->" in page.description.partition("|")[0]
    if scaled_down or (sizes and (str(page.imagewidth), str(page.imagelength)) not in sizes):
        return Stated(distrusted="Its microns per pixel are those of a slide of another size, which it was made from.")
    return Stated(Scale.square(mm, "the slide's metadata")) if Scale.is_possible((mm, mm)) else Stated()
