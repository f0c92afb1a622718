"""DICOM stills and cines."""

import io
import warnings
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

import numpy as np
import pydicom
from pydicom.filereader import read_partial
from pydicom.multival import MultiValue
from pydicom.pixels import apply_color_lut, apply_modality_lut, apply_voi_lut, iter_pixels

from ...errors import EchoslideError
from ..scan import Box, Panes, Scale, Scan
from . import dicom_jpeg, limits
from .pictures import as_rgb, to_bytes

# Scanners bend the standard in harmless ways, and these warnings would quote patients' details into logs.
warnings.filterwarnings("ignore", module="pydicom")

_TWO_DIMENSIONAL, _TISSUE, _CENTIMETRES = 1, 1, 3
_GREY_AND_COLOUR_BARS = (13, 14)
_CORNERS = ("MinX0", "MinY0", "MaxX1", "MaxY1")
_SETTINGS = {"ManufacturerModelName": "scanner", "TransducerData": "probe"}
# What a report needs to join the study.
IDENTIFIERS = (
    "PatientID",
    "PatientName",
    "PatientBirthDate",
    "PatientSex",
    "AccessionNumber",
    "StudyID",
    "StudyDate",
    "StudyTime",
)
_REFERENCES = ("StudyInstanceUID", "SeriesInstanceUID", "SOPInstanceUID", "SOPClassUID", "NumberOfFrames")
# Left to choose, pydicom would try GDCM first wherever that happens to be installed.
_PLUGINS = {
    **dict.fromkeys(pydicom.uid.JPEGTransferSyntaxes, dicom_jpeg.PLUGIN),
    **dict.fromkeys(pydicom.uid.JPEGLSTransferSyntaxes, "pyjpegls"),
    **dict.fromkeys(pydicom.uid.JPEG2000TransferSyntaxes, "pylibjpeg"),
}


class _Region(NamedTuple):
    columns: range
    box: Box
    scale: Scale


def read_header(content: bytes) -> pydicom.Dataset:
    return pydicom.dcmread(io.BytesIO(content), stop_before_pixels=True)


def study_of(file: IO[bytes]) -> tuple[str, str] | None:
    """The study's UID and the patient's id, read without the pixels. None for any other kind of file."""
    try:
        header = pydicom.dcmread(file, stop_before_pixels=True, specific_tags=["StudyInstanceUID", "PatientID"])
        return (str(header.StudyInstanceUID), str(header.get("PatientID", ""))) if header.StudyInstanceUID else None
    except Exception:  # reading it in full will report the cause
        return None


def is_other_object(head: bytes) -> bool:
    """From a file's first bytes: is it an index, a report or some other known object that holds no image?"""
    try:
        kind = read_partial(io.BytesIO(head), stop_when=lambda *_: True).file_meta.MediaStorageSOPClassUID
    except Exception:  # reading it in full will report the cause
        return False
    return not kind.is_private and "Image" not in kind.name


def is_slide(header: pydicom.Dataset) -> bool:
    return bool(header.get("SOPClassUID") == pydicom.uid.VLWholeSlideMicroscopyImageStorage)


def read_dicom(name: str, content: bytes) -> Scan:
    dataset = pydicom.dcmread(io.BytesIO(content))
    if "Rows" not in dataset:
        raise EchoslideError("This DICOM file holds no image: it is a report or an index. Choose an image file.")
    count = int(dataset.get("NumberOfFrames") or 1)
    limits.check_size(dataset.Columns, dataset.Rows, count)
    plugin = _PLUGINS.get(dataset.file_meta.TransferSyntaxUID, "")

    def frames(first: int) -> Iterator[np.ndarray]:
        for stored in iter_pixels(dataset, indices=range(first, count), decoding_plugin=plugin):
            yield _displayed(stored, dataset)

    header = {keyword: str(dataset.get(keyword) or "") for keyword in IDENTIFIERS + _REFERENCES}
    if side := dataset.get("ImageLaterality") or dataset.get("Laterality"):
        header["ImageLaterality"] = str(side)
    regions = _regions(dataset)
    return Scan(
        name,
        next(frames(0)),
        _scale(dataset, [region.scale for region in regions]),
        _settings(dataset),
        header,
        frame_count=count,
        frames=frames if count > 1 else None,
        panes=_panes(regions),
        regions=tuple(region.box for region in regions),
    )


def _settings(dataset: pydicom.Dataset) -> dict[str, str]:
    found = {label: str(_first(dataset.get(keyword))) for keyword, label in _SETTINGS.items() if dataset.get(keyword)}
    for region in dataset.get("SequenceOfUltrasoundRegions") or ():
        if region.get("RegionDataType") == _TISSUE and region.get("TransducerFrequency"):  # Doppler has its own
            return found | {"frequency": str(region.TransducerFrequency)}
    return found


def _first(value: Any) -> Any:
    return value[0] if isinstance(value, MultiValue) else value


def _displayed(stored: np.ndarray, dataset: pydicom.Dataset) -> np.ndarray:
    if dataset.PhotometricInterpretation == "PALETTE COLOR":
        return _palette(dataset, stored.dtype).take(stored, axis=0)
    if stored.ndim == 3:
        return stored if dataset.BitsStored == 8 else to_bytes(stored / (2**dataset.BitsStored - 1))
    shares = _windowed(stored, dataset)
    return as_rgb(to_bytes(1 - shares if dataset.PhotometricInterpretation == "MONOCHROME1" else shares))


def _palette(dataset: pydicom.Dataset, stored_as: np.dtype) -> np.ndarray:
    """8-bit RGB for each stored value. Some scanners put 8-bit colours in 16-bit entries."""
    colours = apply_color_lut(np.arange(2**dataset.BitsStored).astype(stored_as), dataset)[:, :3]
    return colours.astype(np.uint8) if colours.max() < 256 else (colours >> 8).astype(np.uint8)


def _windowed(stored: np.ndarray, dataset: pydicom.Dataset) -> np.ndarray:
    """Grey from 0 to 1. With no window the whole stored range is shown, since grey level is evidence."""
    if dataset.get("WindowCenter") is not None and dataset.get("WindowWidth"):
        dataset.VOILUTFunction = dataset.get("VOILUTFunction") or "LINEAR"  # pydicom refuses an empty one
        black, white = apply_voi_lut(np.array([-np.inf, np.inf]), dataset, prefer_lut=False)
        shown = apply_voi_lut(apply_modality_lut(stored, dataset), dataset, prefer_lut=False)
        return (shown - black) / (white - black)
    if dataset.get("VOILUTSequence"):
        _entries, _first_mapped, bits = dataset.VOILUTSequence[0].LUTDescriptor
        return apply_voi_lut(apply_modality_lut(stored, dataset).astype(int), dataset) / (2**bits - 1)
    lowest = -(2 ** (dataset.BitsStored - 1)) if dataset.PixelRepresentation else 0
    return (stored.astype(np.float32) - lowest) / (2**dataset.BitsStored - 1)


def _scale(dataset: pydicom.Dataset, scales: list[Scale]) -> Scale | None:
    """One scale for the picture, or none: regions that disagree give a scale only to their own panes."""
    if "SequenceOfUltrasoundRegions" not in dataset:
        spacing = dataset.get("PixelSpacing")
        if not isinstance(spacing, MultiValue) or min(spacing) <= 0 or list(spacing) == [1, 1]:
            return None
        between_rows, between_columns = spacing[:2]
        return Scale((float(between_columns), float(between_rows)), "DICOM pixel spacing")
    agree = scales and np.allclose([scale.mm_per_px for scale in scales], scales[0].mm_per_px, rtol=0.01)
    return scales[0] if agree else None


def _regions(dataset: pydicom.Dataset) -> list[_Region]:
    """The columns and scale of each 2D region, from the left. If one overruns the image, none can be trusted."""
    found = []
    for region in dataset.get("SequenceOfUltrasoundRegions") or ():
        if (
            region.get("RegionSpatialFormat") != _TWO_DIMENSIONAL
            or region.get("RegionDataType") in _GREY_AND_COLOUR_BARS
            or {region.get(f"PhysicalUnits{axis}Direction") for axis in "XY"} != {_CENTIMETRES}
        ):
            continue
        left, top, right, bottom = (region.get(f"RegionLocation{corner}") or 0 for corner in _CORNERS)
        x, y = (10 * abs(region.get(f"PhysicalDelta{axis}") or 0) for axis in "XY")
        if right > dataset.Columns or bottom > dataset.Rows or x == 0 or y == 0:
            return []
        box = (left, top, right + 1, bottom + 1 if bottom else dataset.Rows)
        found.append(_Region(range(left, right), box, Scale((x, y), "DICOM ultrasound region")))
    return sorted(found, key=lambda region: region.columns.start)


def _panes(regions: list[_Region]) -> Panes | None:
    """Two regions side by side. Others, such as a colour box, lie within one of them."""
    for region in regions:
        if region.columns.start >= regions[0].columns.stop:
            return Panes(region.columns.start, regions[0].scale, region.scale)
    return None
