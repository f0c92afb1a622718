"""A clip as the viewer plays it."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from ...core.imaging.geometry.shapes import Shape
from ...core.imaging.io.pictures import jpeg
from ...core.review.pictures import CasePicture
from ..server import private


def film(
    picture: CasePicture,
    shapes: Mapping[int, Sequence[Shape]],
    usable: Collection[int],
    modes: Mapping[str, str],
    handles_on: int | None,
) -> dict[str, Any]:
    """`shapes` has each frame that is played, and `usable` those that may be chosen.

    `modes` are the ways to click, each with its hint. The scene's handles show on the frame `handles_on` alone.
    """
    frames = [
        {"frame": frame, "usable": frame in usable, "shapes": [_plain(shape) for shape in own]}
        for frame, own in shapes.items()
    ]
    address = _address(picture, list(shapes))
    return {"address": address, "frames": frames, "chosen": picture.frame, "modes": modes, "handlesOn": handles_on}


def _plain(shape: Shape) -> dict[str, Any]:
    return vars(shape) | {"points": shape.points.round(1).tolist()}


def _address(picture: CasePicture, frames: list[int]) -> str:
    """Gives a frame by `?frame=`."""
    by_name = {str(frame): frame for frame in frames}

    def respond(request: Request) -> Response:
        if (frame := by_name.get(request.query_params.get("frame", ""))) is None:
            return Response(status_code=404)
        return Response(jpeg(picture.in_frame(frame).pixels), media_type="image/jpeg")

    content = repr([picture.pane, *((frame, picture.original.stills[frame].digest) for frame in frames)])
    return private.address(hashlib.sha256(content.encode()).hexdigest(), respond)
