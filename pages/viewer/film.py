"""A clip as the viewer plays it."""

import hashlib
import math
import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from ...core.imaging.geometry.shapes import Shape
from ...core.imaging.io import limits
from ...core.imaging.io.pictures import jpeg
from ...core.imaging.scan import shrunk
from ...core.review.pictures import CasePicture
from ..server import private

_PASSING_PX = 1024  # the longest side of a frame that is only passed through


def film(
    picture: CasePicture,
    shapes: Mapping[int, Sequence[Shape]],
    usable: Collection[int],
    modes: Mapping[str, str],
    handles_on: int | None,
) -> dict[str, Any]:
    """Of a sweep. `shapes` has each frame that is played, and `usable` those that may be chosen.

    `modes` are the ways to click, each with its hint. The scene's handles show on the frame `handles_on` alone.
    """
    frames = [
        {"frame": frame, "usable": frame in usable, "shapes": [_plain(shape) for shape in own]}
        for frame, own in shapes.items()
    ]
    return _of_stills(picture, list(shapes)) | {
        "frames": frames,
        "chosen": picture.frame,
        "modes": modes,
        "handlesOn": handles_on,
        "swept": True,
    }


def plain_film(picture: CasePicture, name: str) -> dict[str, Any] | None:
    """Of any other clip. The scene shows on the chosen frame alone.

    `name` stands for this one clip, since two may begin with the same frame.
    """
    if len(at_hand := picture.original.frames_at_hand) < 2:
        return None
    return (_of_clip(picture, name) if picture.original.scan.frames else _of_stills(picture, list(at_hand))) | {
        "frames": [{"frame": frame} for frame in at_hand],
        "chosen": picture.frame,
        "modes": {},
        "handlesOn": picture.frame,
        "swept": False,
    }


def _plain(shape: Shape) -> dict[str, Any]:
    return vars(shape) | {"points": shape.points.round(1).tolist()}


def _of_stills(picture: CasePicture, frames: list[int]) -> dict[str, Any]:
    content = [picture.pane, *((frame, picture.original.stills[frame].digest) for frame in frames)]
    return {"address": _address(content, frames, lambda frame: jpeg(picture.in_frame(frame).pixels)), "fetched": frames}


def _of_clip(picture: CasePicture, name: str) -> dict[str, Any]:
    """A video can only be decoded in order, so that is done once, as far as the browser has asked."""
    clip = picture.original.scan.pane(picture.pane)
    assert clip.frames
    step = math.ceil(clip.frame_count / limits.frames_held(clip.width, clip.height))
    shrink = max(clip.width, clip.height, _PASSING_PX) / _PASSING_PX
    coming, turn, packed = enumerate(clip.frames(0)), threading.Lock(), dict[int, bytes]()

    def content_of(frame: int) -> bytes | None:
        if frame % step:
            return jpeg(shrunk(clip.frame(frame).pixels, shrink))
        with turn:
            while frame not in packed and (following := next(coming, None)):
                index, pixels = following
                if index % step == 0:
                    packed[index] = jpeg(shrunk(pixels, shrink))
            return packed.get(frame)

    frames = list(range(clip.frame_count))
    return {"address": _address([name, picture.pane], frames, content_of), "fetched": frames[::step]}


def _address(content: Sequence[object], frames: list[int], content_of: Callable[[int], bytes | None]) -> str:
    """`content` stands for all of the pixels. The address gives a frame by `?frame=`."""
    by_name = {str(frame): frame for frame in frames}

    def respond(request: Request) -> Response:
        frame = by_name.get(request.query_params.get("frame", ""))
        packed = None if frame is None else content_of(frame)
        return Response(packed, media_type="image/jpeg") if packed else Response(status_code=404)

    return private.address(hashlib.sha256(repr(content).encode()).hexdigest(), respond)
