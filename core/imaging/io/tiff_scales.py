"""The size of a TIFF's pixels: from OME, Aperio or ImageJ metadata, or from its resolution."""

import re

import numpy as np
import tifffile
from tifffile import RESUNIT

from ..scale import Scale
from .pictures import Stated, stated_by_resolution, usual_aspect

_MM_PER_TAG_UNIT = {RESUNIT.INCH: 25.4, RESUNIT.CENTIMETER: 10, RESUNIT.MILLIMETER: 1, RESUNIT.MICROMETER: 1e-3}
_MICRONS = ("μm", "um", "micron", "micrometer", "micrometre", "\\u00b5m")  # the last as ImageJ escapes it
_MM_PER_NAMED_UNIT = {"m": 1000, "cm": 10, "mm": 1, "nm": 1e-6, "å": 1e-7, "in": 25.4, "inch": 25.4}
_MM_PER_NAMED_UNIT |= dict.fromkeys(_MICRONS, 1e-3)
# Converters copy these into a calibration. The last is 1 µm.
_PLACEHOLDER_DPI = (1, 2.54, 25.4, 72, 96, 100, 120, 144, 150, 180, 200, 240, 300, 600, 1200, 2400, 25_400)
_SAME_SIZE = 0.05


def stated(page: tifffile.TiffPage, ome: dict[str, str]) -> Stated:
    if "PhysicalSizeX" in ome:
        x = _ome_mm(ome, "X")
        return _calibrated((x, _ome_mm(ome, "Y") if "PhysicalSizeY" in ome else x), "OME metadata")
    if mpp := re.search(r"\|\s*MPP\s*=\s*(\d+(?:[.,]\d+)?)", page.description):
        mm = float(mpp[1].replace(",", ".")) / 1000
        return of_aperio((mm, mm), page.description, (page.imagewidth, page.imagelength))
    across, down = page.resolution  # pixels a unit
    if "XResolution" not in page.tags or min(across, down) <= 0:
        return Stated()
    imagej = page.parent.imagej_metadata or {}
    if unit_mm := _unit_mm(imagej.get("unit", "")):
        return _calibrated(
            (unit_mm / across, (_unit_mm(imagej.get("yunit", "")) or unit_mm) / down), "ImageJ calibration"
        )
    if (unit_mm := _MM_PER_TAG_UNIT.get(RESUNIT(page.resolutionunit), 0)) == 0:
        return Stated(aspect=usual_aspect(down / across))
    return stated_by_resolution((unit_mm / across, unit_mm / down), "resolution tag")


def _unit_mm(name: object) -> float:
    return _MM_PER_NAMED_UNIT.get(str(name).casefold().removesuffix("s"), 0)


def _ome_mm(ome: dict[str, str], axis: str) -> float:
    return float(ome[f"PhysicalSize{axis}"]) * _unit_mm(ome.get(f"PhysicalSize{axis}Unit", "µm"))


def _calibrated(mm_per_px: tuple[float, float], tag: str) -> Stated:
    if not Scale.is_possible(mm_per_px):
        return Stated(distrusted=f"Its {tag} gives a size or a unit that no scanner or microscope has.")
    scale = Scale(mm_per_px, f"the file's {tag}")
    if np.isclose(25.4 / mm_per_px[0], _PLACEHOLDER_DPI, rtol=0.001).any():
        return Stated(
            distrusted=f"Its {tag} gives {scale.pixel_text} per pixel, which programs write as a placeholder."
        )
    return Stated(scale, mm_per_px[0] / mm_per_px[1])


def of_aperio(mm_per_px: tuple[float, float], description: str, size: tuple[int, int]) -> Stated:
    """The description is copied into extracts, where it is true only of those that were not scaled down."""
    history = description.partition("|")[0]
    sizes = np.array(re.findall(r"(\d+)\s*x\s*(\d+)", re.sub(r"\(\d+x\d+\)", "", history)), float).reshape(-1, 2)
    if "->" in history or (len(sizes) and not np.isclose(sizes, size, rtol=_SAME_SIZE).all(axis=1).any()):
        return Stated(distrusted="Its microns per pixel are those of a slide of another size, which it was made from.")
    return Stated(Scale(mm_per_px, "the slide's metadata")) if Scale.is_possible(mm_per_px) else Stated()
