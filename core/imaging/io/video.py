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
                yield np.ascontiguousarray(np.rot90(frame.to_ndarray(format="rgb24"), frame.rotation // 90))

    with _opened(content) as clip:
        if not clip.streams.video:
            raise EchoslideError("This file has no video in it. Export the clip again.")
        stream = clip.streams.video[0]
        if stream.codec_context is None:
            raise EchoslideError("This clip's codec is not one that Echoslide reads. Export it as MP4 with H.264.")
        count = sum(1 for packet in clip.demux(stream) if packet.size and not packet.is_discard)
        limits.check_size(stream.width, stream.height, count)
        aspect, stored = float(stream.sample_aspect_ratio or 1), (stream.height, stream.width)
    if not count:
        raise EchoslideError("This clip has no frames. Export it again.")
    frames = damage.checked(decoded, count)
    pixels = next(frames(0))
    return Scan(
        name, pixels, frame_count=count, frames=frames, aspect=aspect if pixels.shape[:2] == stored else 1 / aspect
    )
