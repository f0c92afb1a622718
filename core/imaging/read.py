"""The one way in for every image. A file is known by its content, never by its name."""

import tempfile
from pathlib import Path

from PIL import UnidentifiedImageError

from ..errors import EchoslideError
from .io import limits
from .io.pictures import read_heic, read_picture
from .scan import Scan

FORMATS = "PNG, JPEG, TIFF, BMP, WebP, HEIC, DICOM, SVS, MP4 or AVI"
_TIFF = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_STILL_BRANDS = (b"hei", b"hev", b"mif", b"msf", b"avi")  # HEIF and AVIF stills, in the same container as MP4


def read_file(path: Path | str) -> Scan:
    path = Path(path)
    try:
        limits.check_bytes(path.stat().st_size)
        content = path.read_bytes()
    except OSError as error:
        raise EchoslideError(f"The file cannot be opened: {error.strerror}. Check its path.") from error
    return read_bytes(path.name, content, path)


def read_bytes(name: str, content: bytes, path: Path | None = None) -> Scan:
    limits.check_bytes(len(content))
    try:
        return _decode(name, content, path)
    except EchoslideError:
        raise
    except UnidentifiedImageError as error:
        raise EchoslideError(f"This is not an image that Echoslide reads. Save it as {FORMATS}.") from error
    except Exception as error:  # decoders meet bad bytes with every type of exception
        cause = str(error).partition("\n")[0][:100] or type(error).__name__
        raise EchoslideError(f"The file is damaged or cut short ({cause}). Export or copy it again.") from error


def may_be_slide(head: bytes) -> bool:
    """Of the slide formats that are one file."""
    return head[128:132] == b"DICM" or head[:4] in _TIFF


def _decode(name: str, content: bytes, path: Path | None) -> Scan:
    # Each heavy decoder is imported by the first file that needs it, which keeps start-up short.
    if content[128:132] == b"DICM":
        from .io import dicom

        if not dicom.is_slide(dicom.read_header(content)):
            return dicom.read_dicom(name, content)
    if may_be_slide(content) and (slide := _slide(name, content, path)):
        return slide
    if content[:4] in _TIFF:
        from .io.tiff import read_tiff

        return read_tiff(name, content)
    avi, iso_media = content[8:12] == b"AVI ", content[4:8] == b"ftyp"
    if iso_media and content[8:12].startswith(_STILL_BRANDS):
        return read_heic(name, content)
    if avi or iso_media:
        from .io.video import read_video

        return read_video(name, content, "avi" if avi else "mov")
    return read_picture(name, content)


def _slide(name: str, content: bytes, path: Path | None) -> Scan | None:
    from .io import slides

    if path:
        return slides.Slide.open(path, name).as_scan() if slides.is_slide(path) else None
    with tempfile.TemporaryDirectory() as folder:  # OpenSlide reads only from disk
        copy = Path(folder, "upload")
        copy.write_bytes(content)
        try:
            return _slide(name, content, copy)
        finally:
            slides.close_all()
