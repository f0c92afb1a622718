"""Clips, in files of their own or inside DICOM."""

import io
import itertools
from collections.abc import Iterator

import av
import numpy as np

from ...errors import EchoslideError
from ..scan import Scan
from . import damage, limits

# FFmpeg knows formats too that would open other files or addresses.
_OPTIONS = {"format_whitelist": "mov,avi,matroska,asf,mpeg,mpegts,mpegvideo,h264,hevc"}


def _opened(content: bytes) -> av.container.InputContainer:
    return av.open(io.BytesIO(content), "r", container_options=_OPTIONS, metadata_errors="ignore")


def read_video(name: str, content: bytes) -> Scan:
    def decoded(first: int) -> Iterator[np.ndarray]:
        with _opened(content) as clip:
            clip.streams.video[0].codec_context.options = {"max_pixels": str(limits.FRAME_PIXELS)}
            for frame in itertools.islice(clip.decode(video=0), first, None):
                yield _as_shown(frame)

    with _opened(content) as clip:
        if not clip.streams.video:
            raise EchoslideError("This file has no video in it. Export the clip again.")
        stream = clip.streams.video[0]
        if stream.codec_context is None:
            raise EchoslideError("This clip's codec is not one that Echoslide reads. Export it as MP4 with H.264.")
        count = sum(1 for packet in clip.demux(stream) if packet.size and not packet.is_discard)
        limits.check_size(stream.width, stream.height, count)
        aspect = float(stream.sample_aspect_ratio or 1)
    if not count:
        raise EchoslideError("This clip has no frames. Export it again.")
    frames = damage.checked(decoded, count)
    pixels = next(frames(0))
    if aspect != 1:
        with _opened(content) as clip:
            aspect = 1 / aspect if _turn(next(clip.decode(video=0)))[0] else aspect
    return Scan(name, pixels, frame_count=count, frames=frames, aspect=aspect)


def _turn(frame: av.VideoFrame) -> tuple[bool, tuple[int, ...]]:
    """Whether a player swaps its rows and columns, and which axes it then mirrors."""
    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is None:
        return False, ()
    (a, b, _), (c, d, _), _ = np.frombuffer(bytes(matrix), np.int32).reshape(3, 3).tolist()
    sideways = abs(b) > abs(a)
    return sideways, tuple(axis for axis, sign in enumerate((b, c) if sideways else (d, a)) if sign < 0)


def _as_shown(frame: av.VideoFrame) -> np.ndarray:
    pixels, (sideways, mirrored) = frame.to_ndarray(format="rgb24"), _turn(frame)
    return np.ascontiguousarray(np.flip(pixels.swapaxes(0, 1) if sideways else pixels, mirrored))
