"""What a JPEG, JPEG-LS or JPEG 2000 frame says of its own size and colours. Its container often says otherwise."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

_START, _START_OF_SCAN = b"\xff\xd8", 0xDA
_FRAME_HEADERS = (0xC0, 0xC1, 0xC2)
_JPEG_LS = 0xF7
_ANY_FRAME_HEADER = {*range(0xC0, 0xD0), _JPEG_LS} - {0xC4, 0xC8, 0xCC}
_JFIF, _ADOBE = 0xE0, 0xEE
_SIZE_OF_2000, _CODING_OF_2000 = b"\xff\x4f\xff\x51", b"\xff\x52"


class Claim(NamedTuple):
    width: int
    height: int
    samples: int
    bits: int


def _segments(jpeg: bytes) -> Iterator[tuple[int, int, int]]:
    """The marker, the start and the end of each, up to the compressed data."""
    start = len(_START)
    while start + 4 <= len(jpeg) and jpeg[start] == 0xFF and jpeg[start + 1] != _START_OF_SCAN:
        if jpeg[start + 1] == 0xFF:  # padding
            start += 1
            continue
        end = start + 2 + int.from_bytes(jpeg[start + 2 : start + 4])
        yield jpeg[start + 1], start, end
        start = end


def claim(frame: bytes) -> Claim | None:
    """A decoder takes the memory that this asks for. None for any other kind of data."""
    if frame.startswith(_START):
        for marker, start, _ in _segments(frame):
            if marker in _ANY_FRAME_HEADER and start + 10 <= len(frame):
                bits, height, width, samples = struct.unpack_from(">BHHB", frame, start + 4)
                return Claim(width, height, samples, bits)
    elif 0 <= (start := frame.find(_SIZE_OF_2000)) <= len(frame) - 43:
        right, bottom, left, top, samples, depth = struct.unpack_from(">4I16xHB", frame, start + 8)
        return Claim(right - left, bottom - top, samples, (depth & 0x7F) + 1)
    return None


def require_within(frame: bytes, width: int, height: int) -> None:
    """The size that its container gives is the one that was checked against the limits."""
    if (own := claim(frame)) and (own.width > width or own.height > height or own.samples > 4):
        raise ValueError(f"a frame of {own.width} x {own.height} where its header gives {width} x {height}")


def has_own_colour_transform(frame: bytes) -> bool:
    """Such a JPEG 2000 frame comes out of its decoder as RGB."""
    coding = frame.find(_CODING_OF_2000, max(frame.find(_SIZE_OF_2000), 0))
    return not frame.startswith(_START) and coding > 0 and frame[coding + 8 : coding + 9] == b"\1"


def is_subsampled(jpeg: bytes) -> bool:
    """Only YCbCr ever is."""
    factors = (jpeg[start + 11 : end : 3] for marker, start, end in _segments(jpeg) if marker in _FRAME_HEADERS)
    return len(set(next(factors, b""))) > 1


def stating(jpeg: bytes, rgb: bool, tables: bytes = b"") -> bytes:
    """With Adobe's marker for RGB or for YCbCr in place of its own, and the tables that a TIFF keeps apart."""
    parts, kept_from = [_START, b"\xff\xee\x00\x0eAdobe\x00\x64\x00\x00\x00\x00", bytes([not rgb])], len(_START)
    parts += [tables[start:end] for marker, start, end in _segments(tables) if marker not in (_JFIF, _ADOBE)]
    for marker, start, end in _segments(jpeg):
        if marker in (_JFIF, _ADOBE):
            parts.append(jpeg[kept_from:start])
            kept_from = end
    return b"".join([*parts, jpeg[kept_from:]])


def is_jpeg_ls(frame: bytes) -> bool:
    return frame.startswith(_START) and any(marker == _JPEG_LS for marker, _, _ in _segments(frame))


def is_jpeg(frame: bytes) -> bool:
    return frame.startswith(_START) and not is_jpeg_ls(frame)
