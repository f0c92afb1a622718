"""What a DICOM file is, and whose, without its pixels."""

import contextlib
import io
import warnings
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import pydicom
from pydicom import uid
from pydicom.filereader import read_dataset, read_preamble

from ...errors import EchoslideError
from ..read import file_content
from . import damage, kinds, limits

# Scanners bend the standard in harmless ways, and these warnings would quote patients' details into logs.
warnings.filterwarnings("ignore", module="pydicom")

_PREAMBLE = bytes(128)
_LAST_WANTED = 0x00480007  # the size of a slide's level
_STEP_BYTES = 2**20
# By whether the VR is implicit, and whether the bytes are little endian.
_SYNTAXES: dict[tuple[bool | None, bool | None], uid.UID] = {
    (True, True): uid.ImplicitVRLittleEndian,
    (False, True): uid.ExplicitVRLittleEndian,
    (False, False): uid.ExplicitVRBigEndian,
}


@dataclass(frozen=True)
class Belonging:
    study: tuple[str, str] | None = None  # its UID, and the patient's id
    slide: str | None = None  # the UID of the series, if this is a file of a whole slide
    slide_width: int = 0  # of this level; 0 for a label or an overview


def _meta(file: io.BytesIO) -> pydicom.Dataset:
    """Leaves the file at the start of the data set. Empty for a file that has none."""
    read_preamble(file, force=True)
    return read_dataset(file, False, True, stop_when=lambda tag, *_: tag.group != 2)


def _kind(head: bytes) -> uid.UID:
    """Empty where its first bytes do not say."""
    with contextlib.suppress(Exception):  # reading it in full will report the cause
        return uid.UID(_meta(io.BytesIO(head)).MediaStorageSOPClassUID)
    return uid.UID("")


def is_slide(head: bytes) -> bool:
    return _kind(head) == uid.VLWholeSlideMicroscopyImageStorage


def is_other_object(head: bytes) -> bool:
    """Is it an index, a report or some other known object that holds no image?"""
    kind = _kind(head)
    known = bool(kind) and kind.name != kind
    return known and not any(word in kind.name for word in ("Image", "Volume Storage"))


def belonging(file: IO[bytes]) -> Belonging:
    """From the first megabyte, which holds all but the strangest of headers."""
    with contextlib.suppress(Exception):  # reading it in full will report the cause
        head = file.read(_STEP_BYTES)
        if _meta(stream := io.BytesIO(head)).get("TransferSyntaxUID") == uid.DeflatedExplicitVRLittleEndian:
            plain = zlib.decompressobj(-zlib.MAX_WBITS).decompress(stream.read(), _STEP_BYTES)
            header = read_dataset(io.BytesIO(plain), False, True, stop_when=lambda tag, *_: tag > _LAST_WANTED)
        else:
            header = pydicom.filereader.read_partial(io.BytesIO(head), lambda tag, *_: tag > _LAST_WANTED, force=True)
        if is_slide(head):
            width = int(header.get("TotalPixelMatrixColumns", 0)) if "VOLUME" in header.get("ImageType", ()) else 0
            return Belonging(slide=str(header.SeriesInstanceUID), slide_width=width)
        if header.get("StudyInstanceUID"):
            return Belonging((str(header.StudyInstanceUID), str(header.get("PatientID", ""))))
    return Belonging()


def read_whole(content: bytes) -> pydicom.Dataset:
    """With or without a preamble and file meta information."""
    if content.startswith(b"DICM"):
        content = _PREAMBLE + content
    if _meta(stream := io.BytesIO(content)).get("TransferSyntaxUID") == uid.DeflatedExplicitVRLittleEndian:
        _check_inflated(stream, len(content))
    limits.check_dicom_items(_items_in(content))
    dataset = pydicom.dcmread(io.BytesIO(content), force=True)
    if not dataset.file_meta.get("TransferSyntaxUID"):
        dataset.file_meta.TransferSyntaxUID = _SYNTAXES[dataset.original_encoding]
    return dataset


def read_object(path: Path) -> pydicom.Dataset:
    """A DICOM file of any kind, such as a report."""
    content = file_content(path)
    if kinds.kind_of(content[: kinds.HEAD_BYTES]) != "dicom":
        raise EchoslideError("This is not a DICOM file. If it is a ZIP, unpack it first.")
    with damage.explained():
        return read_whole(content)


def _items_in(content: bytes) -> int:
    """Of sequences, in either byte order. Each takes a hundred times its own size once it is parsed."""
    return content.count(b"\xfe\xff\x00\xe0") + content.count(b"\xff\xfe\xe0\x00")


def _check_inflated(stream: IO[bytes], packed: int) -> None:
    """pydicom inflates a file in one go, so its size is first counted a step at a time."""
    inflater, size, items = zlib.decompressobj(-zlib.MAX_WBITS), 1, 0
    while not inflater.eof and (chunk := inflater.unconsumed_tail or stream.read(_STEP_BYTES)):
        part = inflater.decompress(chunk, 16 * _STEP_BYTES)
        size, items = size + len(part), items + _items_in(part)
        limits.check_dicom_items(items)
        limits.check_unpacked(packed, size, "Export it without deflation.")
