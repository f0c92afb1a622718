"""What a JPEG's own header says of its colours. The container round it often says otherwise."""

from collections.abc import Iterator

_START, _START_OF_SCAN = b"\xff\xd8", 0xDA
_FRAME_HEADERS = (0xC0, 0xC1, 0xC2)
_JFIF, _ADOBE = 0xE0, 0xEE


def _segments(jpeg: bytes) -> Iterator[tuple[int, int, int]]:
    """The marker, the start and the end of each, up to the compressed data."""
    start = len(_START)
    while start + 4 <= len(jpeg) and jpeg[start] == 0xFF and jpeg[start + 1] != _START_OF_SCAN:
        end = start + 2 + int.from_bytes(jpeg[start + 2 : start + 4])
        yield jpeg[start + 1], start, end
        start = end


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
