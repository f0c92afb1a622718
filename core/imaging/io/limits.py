"""The largest inputs taken. Each is checked before the memory is spent."""

from collections.abc import Callable
from contextvars import ContextVar

from ...errors import EchoslideError

FILE_BYTES = 1000 * 2**20
UPLOAD_BYTES = 2000 * 2**20
SLIDE_BYTES = 50 * 2**30
SPARE_DISK_BYTES = 2**28  # that arriving files leave free, so that cases can still be saved
PIXELS = 100_000_000
DECODED_BYTES = 600 * 2**20  # of one picture, at its own depth
FRAMES = 5000
FRAME_PIXELS = 9_000_000  # 4K fits
SHORTEST_SIDE = 16
DICOM_ITEMS = 200_000
ARCHIVE_FILES = 10_000
ARCHIVE_BYTES = 8000 * 2**20
MOST_SHRINKAGE, ANY_SHRINKAGE_BYTES = 60, 64 * 2**20  # a larger file than this may be packed that many times at most

# Told how many bytes a reader on this thread is about to need. A server with a budget raises from it.
allowance: ContextVar[Callable[[int], None]] = ContextVar("allowance", default=lambda size: None)


def check_bytes(size: int) -> None:
    if size == 0:
        raise EchoslideError("The file is empty. Save or export it again.")
    if size > FILE_BYTES:
        raise EchoslideError(f"The file is over the limit of {FILE_BYTES // 2**20} MB. Export a part of it.")
    allowance.get()(size)


def check_unpacked(packed: int, unpacked: int, way_out: str) -> None:
    """Echoes and tissue are noisy, so no real scan shrinks as far as a file that is made to exhaust memory."""
    check_bytes(unpacked)
    if unpacked > max(ANY_SHRINKAGE_BYTES, MOST_SHRINKAGE * packed):
        raise EchoslideError(f"The file unpacks to over the limit of {MOST_SHRINKAGE} times its size. {way_out}")


def check_dicom_items(count: int) -> None:
    if count > DICOM_ITEMS:
        raise EchoslideError(f"The DICOM file is over the limit of {DICOM_ITEMS} items. Export a shorter clip.")


def check_slide_bytes(size: int) -> None:
    if size > SLIDE_BYTES:
        raise EchoslideError(f"The slide is over the limit of {SLIDE_BYTES // 2**30} GB. Put it in the slide folder.")


def check_size(width: int, height: int, frames: int = 1, bytes_a_pixel: int = 3) -> None:
    """`bytes_a_pixel` is what the decoder gives, before it is made 8-bit RGB."""
    if width * height > PIXELS:
        raise too_many_pixels()
    if width * height * bytes_a_pixel > DECODED_BYTES:
        raise EchoslideError(
            f"The image is over the limit of {DECODED_BYTES // 2**20} MB decoded. Save it as 8-bit TIFF or PNG."
        )
    if min(width, height) < SHORTEST_SIDE:
        raise EchoslideError(f"The image is only {width} x {height} pixels. Export it at full size.")
    if frames > FRAMES:
        raise EchoslideError(f"The clip has more than the limit of {FRAMES} frames. Export a shorter one.")
    if frames > 1 and width * height > FRAME_PIXELS:
        raise EchoslideError(f"Its frames are over the limit of {FRAME_PIXELS // 10**6} million pixels. Export one.")
    allowance.get()(width * height * (bytes_a_pixel + 3 * min(frames, frames_held(width, height)) + 3))


def frames_held(width: int, height: int) -> int:
    """How many frames of a clip are analysed at most, since they are all in memory at once."""
    return min(max(60_000_000 // (width * height), 60), 160)


def check_archive(files: int, unpacked: int) -> None:
    if files > ARCHIVE_FILES or unpacked > ARCHIVE_BYTES:
        limit = f"{ARCHIVE_FILES} files or {ARCHIVE_BYTES // 2**20} MB unpacked"
        raise EchoslideError(f"The ZIP is over the limit of {limit}. Split it.")


def too_many_pixels() -> EchoslideError:
    return EchoslideError(
        f"The image is over the limit of {PIXELS // 10**6} million pixels. Export a part, or a pyramidal TIFF."
    )


def whole_slide() -> EchoslideError:
    return EchoslideError(
        f"This is a whole slide, over the limit of {PIXELS // 10**6} million pixels for a field. Open it under "
        "Whole slides, or give it to the mitosis command. If it is in a ZIP, unpack that first."
    )
