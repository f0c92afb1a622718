"""Images and downloads, each at an address of its owner's."""

import hashlib
import html
import secrets
from collections.abc import Callable, Sequence

import numpy as np
import streamlit as st
from starlette.requests import Request
from starlette.responses import Response

from ...core.imaging.io.pictures import jpeg, png
from ...core.imaging.io.slides import OVERVIEW_PX, Slide, overview_shrink
from ...core.imaging.scan import Scan
from ..server import private

_LARGEST_LOSSLESS_PX = 1_000_000
_THUMBNAIL_PX = 240


def _packed(pixels: np.ndarray, lossless: bool) -> Response:
    return (
        Response(png(pixels), media_type="image/png") if lossless else Response(jpeg(pixels), media_type="image/jpeg")
    )


def address(pixels: np.ndarray) -> str:
    return private.address(hashlib.sha256(pixels.tobytes()).hexdigest(), lambda _: _packed(pixels, True))


def tiled_address(picture: Scan | Slide) -> str:
    """Gives the overview or, with `?part=left,top,right,bottom,shrink`, a tile."""
    size = np.array([picture.width, picture.height])

    def respond(request: Request) -> Response:
        try:
            asked = request.query_params.get("part") or f"0,0,{size[0]},{size[1]},{overview_shrink(picture)}"
            *box, shrink = np.array(asked.split(","), np.int32).reshape(5).tolist()
        except (ValueError, OverflowError):
            return Response(status_code=400)
        left, top, right, bottom = np.clip(box, 0, np.tile(size, 2)).tolist()
        if not all(0 < side <= OVERVIEW_PX * shrink for side in (right - left, bottom - top)):
            return Response(status_code=400)
        return _packed(picture.read((left, top, right, bottom), shrink), size.prod() <= _LARGEST_LOSSLESS_PX)

    return private.address(picture.digest, respond)


def thumbnail_address(scan: Scan) -> str:
    shrink = -(-max(scan.width, scan.height) // _THUMBNAIL_PX)
    return f"{tiled_address(scan)}?part=0,0,{scan.width},{scan.height},{shrink}"


def show(pixels: np.ndarray, caption: str, height: str = "") -> None:
    """`height` is in CSS. Without one, the picture takes what its shape needs."""
    text, size = html.escape(caption), f"height:{height}" if height else "max-height:300px"
    st.html(
        f'<figure style="margin:0"><img src="{address(pixels)}" alt="{text}" '
        f'style="width:100%;{size};object-fit:contain;background:#000;border-radius:6px">'
        f'<figcaption style="font-size:0.85rem;opacity:0.75">{text}</figcaption></figure>'
    )


def thumbnails(jpegs: Sequence[bytes], text: str, height_px: int = 72) -> None:
    """Side by side."""

    def image(content: bytes) -> str:
        own = private.address(hashlib.sha256(content).hexdigest(), lambda _: Response(content, media_type="image/jpeg"))
        return f'<img src="{own}" alt="{html.escape(text)}" style="height:{height_px}px;width:{height_px * 4 // 3}px">'

    st.html(f'<div class="thumbnails">{"".join(map(image, jpegs))}</div>', width="content")


def download(name: str, respond: Callable[[], Response]) -> None:
    """Start a download now, and leave a link to it."""
    link = f"download-{secrets.token_hex(4)}"
    st.html(
        f'<a id="{link}" href="{private.address(link, lambda _: respond())}" download="{html.escape(name)}">'
        f'{html.escape(name)}</a><script>document.getElementById("{link}").click()</script>',
        unsafe_allow_javascript=True,
    )
