"""Brings a DICOM header into line with its pixel data, where the data itself says what it is."""

import contextlib
from collections.abc import Iterator

import pydicom
from pydicom import uid
from pydicom.encaps import generate_frames

from . import codestreams

_PROGRESSIVE_JPEG = ("1.2.840.10008.1.2.4.53", "1.2.840.10008.1.2.4.55")  # retired, and unknown to pydicom


def syntax_of(dataset: pydicom.Dataset) -> uid.UID:
    """A file with no meta information does not name its compression, but its first frame does."""
    stated: uid.UID = dataset.file_meta.TransferSyntaxUID
    if stated in _PROGRESSIVE_JPEG:
        return uid.JPEGExtended12Bit
    if stated not in uid.UncompressedTransferSyntaxes or not dataset["PixelData"].is_undefined_length:
        return stated
    first = next(_frames(dataset), b"")
    if codestreams.is_jpeg_ls(first):
        return uid.JPEGLSNearLossless
    if codestreams.is_jpeg(first):
        return uid.JPEGExtended12Bit
    return uid.JPEG2000 if codestreams.claim(first) else uid.RLELossless


def reconcile(dataset: pydicom.Dataset) -> None:
    syntax, colours = dataset.file_meta.TransferSyntaxUID, dataset.PhotometricInterpretation
    if not syntax.is_compressed:
        full_bytes = 3 * dataset.Rows * dataset.Columns * int(dataset.get("NumberOfFrames") or 1)
        if colours == "YBR_FULL_422" and len(dataset.PixelData) >= full_bytes:  # as left by some decompressors
            dataset.PhotometricInterpretation = "YBR_FULL"
        return
    dataset.PlanarConfiguration = 0  # each codec has an order of its own, whatever the header says
    if syntax == uid.RLELossless:
        return
    for frame in _frames(dataset):
        codestreams.require_within(frame, dataset.Columns, dataset.Rows)
    first = next(_frames(dataset), b"")
    if (own := codestreams.claim(first)) and {own.samples, dataset.SamplesPerPixel} == {1, 3}:
        dataset.SamplesPerPixel = own.samples
        dataset.PhotometricInterpretation = "MONOCHROME2" if own.samples == 1 else "YBR_FULL"
    if codestreams.has_own_colour_transform(first):
        dataset.PhotometricInterpretation = "RGB"


def _frames(dataset: pydicom.Dataset) -> Iterator[bytes]:
    with contextlib.suppress(ValueError):  # decoding will say which frame it is
        yield from generate_frames(dataset.PixelData, number_of_frames=int(dataset.get("NumberOfFrames") or 1))
