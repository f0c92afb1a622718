"""The one way in for every image. A file is known by its content."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, TYPE_CHECKING

from ..errors import EchoslideError
from .io import damage, kinds, limits
from .io.pictures import read_heic, read_picture
from .scan import Scan

if TYPE_CHECKING:
    from .io.slides import Slide


def read_file(path: Path | str) -> Scan:
    if slide := slide_at(path := Path(path)):
        return slide.as_scan()
    return _decode(path.name, file_content(path))


def file_content(path: Path) -> bytes:
    with damage.explained(), _opened(path) as file:
        limits.check_bytes(path.stat().st_size)
        return file.read()


def read_bytes(name: str, content: bytes) -> Scan:
    limits.check_bytes(len(content))
    if may_be_slide(content[: kinds.HEAD_BYTES]) and not kinds.index_fault(name):
        from .io import slides

        with tempfile.TemporaryDirectory() as folder:  # OpenSlide reads only from disk
            (copy := Path(folder, "upload")).write_bytes(content)
            try:
                if slides.is_slide(copy):
                    return slides.Slide.open(copy, name).as_scan()
            finally:
                slides.close_all()
    return _decode(name, content)


def slide_at(path: Path) -> "Slide | None":
    """None for any other kind of file."""
    with _opened(path) as file:
        head = file.read(kinds.HEAD_BYTES)
    if not (may_be_slide(head) or kinds.index_fault(path.name)):
        return None
    from .io import slides

    return slides.Slide.open(path, path.name) if slides.is_slide(path) else None


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    try:
        with path.open("rb") as file:
            yield file
    except (OSError, ValueError) as error:  # the latter for a NUL in the path
        cause = getattr(error, "strerror", None) or "no file can have that name"
        raise EchoslideError(f"The file cannot be opened: {cause}. Check its path.") from error


def may_be_slide(head: bytes) -> bool:
    """Of the slide formats that are one file."""
    if (kind := kinds.kind_of(head)) == "dicom":
        from .io import dicom_headers

        return dicom_headers.is_slide(head)
    return kind == "tiff"


def _decode(name: str, content: bytes) -> Scan:
    """Each heavy decoder is imported by the first file that needs it, which keeps start-up short."""
    if fault := kinds.index_fault(name):
        raise EchoslideError(fault)
    with damage.explained():
        match kinds.kind_of(head := content[: kinds.HEAD_BYTES]):
            case "picture":
                return read_picture(name, content)
            case "heif":
                return read_heic(name, content)
            case "dicom":
                from .io.dicom import read_dicom

                return read_dicom(name, content)
            case "tiff":
                from .io.tiff import read_tiff

                return read_tiff(name, content)
            case "video":
                from .io.video import read_video

                return read_video(name, content)
            case "zip":
                raise EchoslideError("This is a ZIP, where one image is wanted. Unpack it first.")
    raise kinds.not_an_image(head)
