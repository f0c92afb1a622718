"""The size of a DICOM image's pixels: by ultrasound region, or by spacing."""

from dataclasses import dataclass

import pydicom
from pydicom.multival import MultiValue

from ..scale import Region, Scale, common_scale
from .dicom_greys import in_functional_groups

_TWO_DIMENSIONAL, _CENTIMETRES = 1, 3
_TISSUE, _FLOW = 1, 2
_GREY_AND_COLOUR_BARS = (13, 14)
_CORNERS = ("MinX0", "MinY0", "MaxX1", "MaxY1")


@dataclass(frozen=True)
class Calibration:
    scale: Scale | None = None  # where one holds for the whole picture
    regions: tuple[Region, ...] = ()
    distrusted: str = ""  # why a scale that the file gives is not used


def calibration(dataset: pydicom.Dataset) -> Calibration:
    """Pixel Spacing beside calibrated regions is at best a copy of one of them, so the regions go first."""
    regions = _regions(dataset)
    if any(region.box[2] > dataset.Columns + 1 or region.box[3] > dataset.Rows + 1 for region in regions):
        return Calibration(distrusted="Its ultrasound region overruns the picture, which may have been resized.")
    if any(region.scale for region in regions):
        return Calibration(common_scale(regions), tuple(regions))
    if (spacing := _spacing(dataset)) is None:
        return Calibration()
    if spacing == (1, 1) or not Scale.is_possible(spacing):
        return Calibration(distrusted=f"Its pixel spacing, {spacing[0]:g} by {spacing[1]:g} mm, is a placeholder.")
    return Calibration(Scale(spacing, "DICOM pixel spacing"))


def aspect(dataset: pydicom.Dataset, found: Calibration) -> float | None:
    """A pixel's width over its height. A scale knows it better than the tag does."""
    for scale in (found.scale, *(region.scale for region in found.regions)):
        if scale:
            return scale.mm_per_px[0] / scale.mm_per_px[1]
    ratio = dataset.get("PixelAspectRatio")
    return float(ratio[1] / ratio[0]) if isinstance(ratio, MultiValue) and min(ratio) > 0 else None


def _regions(dataset: pydicom.Dataset) -> list[Region]:
    """Those of high priority first. A colour box with no scale of its own has that of the tissue under it."""
    items = sorted(
        dataset.get("SequenceOfUltrasoundRegions") or (), key=lambda item: (item.get("RegionFlags") or 0) & 1
    )
    found = [(region, item.get("RegionDataType")) for item in items if (region := _region(item, dataset))]
    scaled = [region for region, _ in found if region.scale]
    return [
        region
        for region, kind in found
        if region.scale or kind != _FLOW or not any(other.contains(region) for other in scaled)
    ]


def _region(item: pydicom.Dataset, dataset: pydicom.Dataset) -> Region | None:
    """None for a trace, a bar or graphics. Echoes that are not calibrated are a region with no scale."""
    if item.get("RegionSpatialFormat") != _TWO_DIMENSIONAL or item.get("RegionDataType") in _GREY_AND_COLOUR_BARS:
        return None
    left, top, right, bottom = (item.get(f"RegionLocation{corner}") or 0 for corner in _CORNERS)
    x, y = (10 * abs(item.get(f"PhysicalDelta{axis}") or 0) for axis in "XY")
    in_centimetres = {item.get(f"PhysicalUnits{axis}Direction") for axis in "XY"} == {_CENTIMETRES}
    scale = Scale((x, y), "DICOM ultrasound region") if in_centimetres and Scale.is_possible((x, y)) else None
    if scale is None and item.get("RegionDataType") not in (_TISSUE, _FLOW):
        return None
    return Region((left, top, right + 1 if right else dataset.Columns, bottom + 1 if bottom else dataset.Rows), scale)


def _spacing(dataset: pydicom.Dataset) -> tuple[float, float] | None:
    """Across, then down. An enhanced image keeps it in a functional group."""
    for holder in (dataset, *in_functional_groups(dataset, "PixelMeasuresSequence")):
        if isinstance(spacing := holder.get("PixelSpacing"), MultiValue):
            between_rows, between_columns = spacing[:2]
            return float(between_columns), float(between_rows)
    return None
