"""DICOM stills and cines."""

import functools
import io
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pydicom
from pydicom import uid
from pydicom.encaps import generate_fragments, parse_basic_offsets, parse_fragments
from pydicom.multival import MultiValue
from pydicom.pixels import iter_pixels
from pydicom.pixels.utils import get_expected_length

from ...errors import EchoslideError
from ..scan import Scan
from . import damage, dicom_anatomy, dicom_frames, dicom_headers, dicom_jpeg, dicom_scales, limits
from .dicom_greys import displayed
from .pictures import as_rgb

_TISSUE = 1
_SETTINGS = {"ManufacturerModelName": "scanner", "TransducerData": "probe"}
# What a report needs to join the study.
IDENTIFIERS = (
    "PatientID",
    "IssuerOfPatientID",
    "PatientName",
    "PatientBirthDate",
    "PatientSex",
    "AccessionNumber",
    "StudyID",
    "StudyDate",
    "StudyTime",
    "StudyDescription",
    "ReferringPhysicianName",
)
_REFERENCES = ("StudyInstanceUID", "SeriesInstanceUID", "SOPInstanceUID", "SOPClassUID")
# Left to choose, pydicom would try GDCM first wherever that happens to be installed.
_PLUGINS = {
    **dict.fromkeys(uid.UncompressedTransferSyntaxes, ""),
    uid.RLELossless: "pydicom",
    **dict.fromkeys(uid.JPEGTransferSyntaxes, dicom_jpeg.PLUGIN),
    **dict.fromkeys(uid.JPEGLSTransferSyntaxes, "pyjpegls"),
    **dict.fromkeys(set(uid.JPEG2000TransferSyntaxes) - {uid.JPEG2000MC, uid.JPEG2000MCLossless}, "pylibjpeg"),
}
TRANSFER_SYNTAXES = (*_PLUGINS, *uid.MPEGTransferSyntaxes)


def read_dicom(name: str, content: bytes) -> Scan:
    return scan_of(name, dicom_headers.read_whole(content))


def scan_of(name: str, dataset: pydicom.Dataset) -> Scan:
    if "Rows" not in dataset:
        raise EchoslideError("This DICOM file holds no image: it is a report or an index. Choose an image file.")
    if "PixelData" not in dataset:
        raise ValueError("its pixels are missing")
    syntax = dataset.file_meta.TransferSyntaxUID = dicom_frames.syntax_of(dataset)
    found = dicom_scales.calibration(dataset)
    if syntax in uid.MPEGTransferSyntaxes:
        scan = _video(name, dataset)
    elif syntax in _PLUGINS:
        scan = _frame_by_frame(name, dataset)
    else:
        raise EchoslideError(
            f"This DICOM file is compressed as '{syntax.name[:60]}', which Echoslide does not read. "
            "Export it uncompressed."
        )
    header = {keyword: str(dataset.get(keyword) or "") for keyword in IDENTIFIERS + _REFERENCES}
    if side := dicom_anatomy.laterality(dataset):
        header["ImageLaterality"] = side
    if (scan.width, scan.height) != (dataset.Columns, dataset.Rows):
        found = dicom_scales.Calibration(distrusted="Its video is not of the size that its header gives.")
    aspect = dicom_scales.aspect(dataset, found) or scan.aspect
    return replace(scan, settings=_settings(dataset), dicom=header, aspect=aspect, **vars(found))


def _video(name: str, dataset: pydicom.Dataset) -> Scan:
    from .video import read_video  # slow to import

    parse_basic_offsets(packed := io.BytesIO(dataset.PixelData))
    return read_video(name, b"".join(generate_fragments(packed)))


def _frame_by_frame(name: str, dataset: pydicom.Dataset) -> Scan:
    syntax, count = dataset.file_meta.TransferSyntaxUID, int(dataset.get("NumberOfFrames") or 1)
    bytes_a_pixel = dataset.get("SamplesPerPixel", 1) * max(dataset.BitsAllocated // 8, 1)
    if syntax in uid.JPEG2000TransferSyntaxes:
        bytes_a_pixel += 4 * dataset.get("SamplesPerPixel", 1)  # its decoder works in 32 bits
    limits.check_size(dataset.Columns, dataset.Rows, count, bytes_a_pixel)
    dicom_frames.reconcile(dataset)

    @functools.cache
    def table(stored_as: np.dtype) -> np.ndarray:
        """What is shown for each stored value. A negative one counts from the end, as an index does."""
        return displayed(np.arange(256**stored_as.itemsize).astype(stored_as), dataset)

    def decoded(first: int) -> Iterator[np.ndarray]:
        # pydicom finds a frame by counting from the first, so a whole clip is read in one pass.
        indices = range(first, count) if first else None
        for stored in iter_pixels(dataset, indices=indices, decoding_plugin=_PLUGINS[syntax]):
            if stored.ndim == 3 and dataset.BitsStored == 8:
                yield np.ascontiguousarray(stored, np.uint8)
                continue
            shown = table(stored.dtype)[stored] if stored.itemsize <= 2 else displayed(stored, dataset)
            yield shown if shown.ndim == 3 else as_rgb(shown)

    if count == 1:
        return Scan(name, next(decoded(0)))
    if (held := _most_frames(dataset)) < count:
        raise EchoslideError(
            f"The file holds only {held} of the {count} frames that it states. Export or copy it again."
        )
    frames = damage.checked(decoded, count)
    return Scan(name, next(frames(0)), frame_count=count, frames=frames)


def _most_frames(dataset: pydicom.Dataset) -> int:
    """That its pixel data could hold. A compressed frame takes one fragment or more."""
    if not dataset.file_meta.TransferSyntaxUID.is_compressed:
        return len(dataset.PixelData) * int(dataset.NumberOfFrames) // get_expected_length(dataset)
    parse_basic_offsets(packed := io.BytesIO(dataset.PixelData))
    return parse_fragments(packed)[0]


def _settings(dataset: pydicom.Dataset) -> dict[str, str]:
    found = {label: str(_first(dataset.get(keyword))) for keyword, label in _SETTINGS.items() if dataset.get(keyword)}
    for region in dataset.get("SequenceOfUltrasoundRegions") or ():
        if region.get("RegionDataType") == _TISSUE and region.get("TransducerFrequency"):  # Doppler has its own
            return found | {"frequency": str(region.TransducerFrequency)}
    return found


def _first(value: Any) -> Any:
    return value[0] if isinstance(value, MultiValue) else value
