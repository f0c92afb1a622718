"""The largest inputs taken. Each is checked before the memory is spent."""

from ...errors import EchoslideError

FILE_BYTES = 1000 * 2**20
UPLOAD_BYTES = 2000 * 2**20
SLIDE_BYTES = 50 * 2**30
PIXELS = 100_000_000
FRAMES = 5000
SHORTEST_SIDE = 16
ARCHIVE_FILES = 10_000
ARCHIVE_BYTES = 8000 * 2**20


def check_bytes(size: int) -> None:
    if size == 0:
        raise EchoslideError("The file is empty. Save or export it again.")
    if size > FILE_BYTES:
        raise EchoslideError(f"The file is over the limit of {FILE_BYTES // 2**20} MB. Export a part of it.")


def check_slide_bytes(size: int) -> None:
    if size > SLIDE_BYTES:
        raise EchoslideError(f"The slide is over the limit of {SLIDE_BYTES // 2**30} GB. Put it in the slide folder.")


def check_size(width: int, height: int, frames: int = 1) -> None:
    if width * height > PIXELS:
        raise too_many_pixels()
    if min(width, height) < SHORTEST_SIDE:
        raise EchoslideError(f"The image is only {width} x {height} pixels. Export it at full size.")
    if frames > FRAMES:
        raise EchoslideError(f"The clip has more than the limit of {FRAMES} frames. Export a shorter one.")


def check_archive(files: int, unpacked: int) -> None:
    if files > ARCHIVE_FILES or unpacked > ARCHIVE_BYTES:
        limit = f"{ARCHIVE_FILES} files or {ARCHIVE_BYTES // 2**20} MB unpacked"
        raise EchoslideError(f"The ZIP is over the limit of {limit}. Split it.")


def too_many_pixels() -> EchoslideError:
    return EchoslideError(
        f"The image is over the limit of {PIXELS // 10**6} million pixels. Export a part, or open it as a slide."
    )
