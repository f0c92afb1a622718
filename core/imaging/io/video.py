"""MP4, MOV and AVI clips."""

import io
import itertools
from collections.abc import Iterator

import av
import numpy as np

from ..scan import Scan
from . import limits


def read_video(name: str, content: bytes, container_format: str) -> Scan:
    def frames(first: int) -> Iterator[np.ndarray]:
        with av.open(io.BytesIO(content), "r", container_format) as clip:
            for frame in itertools.islice(clip.decode(video=0), first, None):
                yield np.ascontiguousarray(np.rot90(frame.to_ndarray(format="rgb24"), frame.rotation // 90))

    with av.open(io.BytesIO(content), "r", container_format) as clip:
        stream = clip.streams.video[0]
        count = sum(1 for packet in clip.demux(stream) if packet.size and not packet.is_discard)
        limits.check_size(stream.width, stream.height, count)
    return Scan(name, next(frames(0)), frame_count=count, frames=frames)
