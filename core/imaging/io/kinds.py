"""What kind of file some bytes are, by how they start."""

import re
from pathlib import PurePath
from typing import Literal

from ...errors import EchoslideError

Kind = Literal["dicom", "tiff", "heif", "video", "zip", "picture"]

FORMATS = "PNG, JPEG, TIFF, BMP, WebP, HEIC, DICOM, SVS, MP4 or AVI"
HEAD_BYTES = 4096

_STARTS: tuple[tuple[bytes, Kind], ...] = (
    (rb".{128}DICM|DICM", "dicom"),
    (rb"II[*+]\0|MM\0[*+]", "tiff"),
    (rb"\x02\0[\0-\x02]\0|\x08\0[\0-\x20]\0|\0\x08\0[\0-\x20]", "dicom"),  # no preamble, so its first element's tag
    (rb".{4}ftyp(hei|hev|mif|msf)", "heif"),
    (rb"\x89PNG|\xff\xd8\xff|BM|RIFF.{4}WEBP|GIF8|.{4}ftypavif|.{4}jP  ", "picture"),
    (rb"RIFF.{4}AVI |.{4}(ftyp|moov|mdat|wide)|\x1a\x45\xdf\xa3|\x30\x26\xb2\x75|\0\0\x01[\xb3\xba]", "video"),
    (rb"(.{4})?G(.{187}|.{191})G(.{187}|.{191})G", "video"),  # a transport stream's packets
    (rb"PK(\x03\x04|\x05\x06)", "zip"),
)
_AS_A_PYRAMID = "Export it as a pyramidal OME-TIFF or SVS."
_NOT_READ = (
    (rb"%PDF", "This is a PDF. Export the image itself from the scanner or the viewer."),
    (rb"Rar!|7z\xbc\xaf|\x1f\x8b|.{257}ustar", "This is an archive, but not a ZIP. Unpack it first."),
    (rb"ZISRAWFILE", f"This is a Zeiss CZI file, which Echoslide does not read. {_AS_A_PYRAMID}"),
    (rb'<DataObject ObjectType="DPUfsImport"', f"This is a Philips iSyntax slide. {_AS_A_PYRAMID}"),
    (rb"KRETZFILE", "This is a GE volume in its own format. Export it from the scanner as DICOM."),
)
# A slide's index holds a preview that looks like any picture, so only its name gives it away.
_IN_PARTS = (
    "Keep it beside its folder and its other files, unpacked, in the server's slide folder or on the command line."
)
INDEXES = {
    ".mrxs": f"This is only the index of a MIRAX slide, whose pixels lie in a folder of the same name. {_IN_PARTS}",
    ".vms": f"This is only the index of a Hamamatsu slide. {_IN_PARTS}",
    ".vmu": f"This is only the index of a Hamamatsu slide. {_IN_PARTS}",
    ".vsi": "This is only the index of an Olympus VSI slide, whose pixels lie in a folder beside it, in a format "
    f"that Echoslide does not read. {_AS_A_PYRAMID}",
}


def kind_of(head: bytes) -> Kind | None:
    return next((kind for start, kind in _STARTS if re.match(start, head, re.DOTALL)), None)


def not_an_image(head: bytes) -> EchoslideError:
    known = (message for start, message in _NOT_READ if re.match(start, head, re.DOTALL))
    return EchoslideError(next(known, f"This is not an image that Echoslide reads. Save it as {FORMATS}."))


def index_fault(name: str) -> str | None:
    """What to say of a file of this name that did not open as a slide."""
    return INDEXES.get(PurePath(name).suffix.lower())
