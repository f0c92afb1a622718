"""Whole slides, streamed to disk. A browser has one at a time, and it is removed after a day."""

import contextlib
import hashlib
import secrets
import shutil
import threading
import time
from pathlib import Path

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from ...core.errors import EchoslideError
from ...core.imaging.io import limits, slides
from ...core.imaging.io.kinds import HEAD_BYTES, index_fault
from ...core.imaging.read import may_be_slide
from ...core.settings import settings
from .access import Visitor, visitor_of
from .policy import policy

_KEPT_SECONDS = 24 * 3600


def _folder(owner: Visitor) -> Path:
    return settings().home / "uploads" / hashlib.sha256(f"{owner.browser} {owner.account}".encode()).hexdigest()


def uploaded(owner: Visitor) -> dict[str, Path]:
    """By the name that it came with."""
    name = _folder(owner) / "name"
    return {name.read_text(encoding="utf-8"): name.with_name("slide")} if name.exists() else {}


def remove(owner: Visitor) -> None:
    _remove(_folder(owner))


def _remove(folder: Path) -> None:
    slides.close_all()
    shutil.rmtree(folder, ignore_errors=True)


def remove_old() -> None:
    for folder in (settings().home / "uploads").glob("*"):
        with contextlib.suppress(FileNotFoundError):  # an upload has just ended
            if time.time() - folder.stat().st_mtime > _KEPT_SECONDS:
                _remove(folder)


def keep_clean() -> None:
    def hourly() -> None:
        while True:
            remove_old()
            time.sleep(3600)

    threading.Thread(target=hourly, daemon=True).start()


async def _receive(request: Request) -> Response:
    owner, size = visitor_of(request.cookies), request.headers.get("content-length", "")
    if policy().demo or not owner.browser or not size.isdigit():
        return PlainTextResponse("Slides cannot be uploaded here.", 403)
    folder = _folder(owner)
    # A folder of its own, so that the slide before it stays until this one has proved readable.
    arriving = folder.with_name(f"arriving-{secrets.token_hex(8)}")
    try:
        limits.check_slide_bytes(int(size))
        settings().home.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.parent.mkdir(mode=0o700, exist_ok=True)
        arriving.mkdir()
        if int(size) + limits.SPARE_DISK_BYTES > shutil.disk_usage(arriving).free:
            advice = " Remove your last upload, and try again." if uploaded(owner) else ""
            raise EchoslideError(f"The server's disk has no room for this slide.{advice}")
        with (arriving / "slide").open("wb") as file:
            async for chunk in request.stream():
                await run_in_threadpool(file.write, chunk)
        if fault := index_fault(request.query_params.get("name", "")):
            raise EchoslideError(fault)
        await run_in_threadpool(_require_slide, arriving / "slide")
        (arriving / "name").write_text(request.query_params.get("name", "")[:200] or "slide", encoding="utf-8")
        _remove(folder)
        arriving.rename(folder)
    except (EchoslideError, OSError, ClientDisconnect) as error:
        return PlainTextResponse(getattr(error, "strerror", None) or str(error), 422)
    finally:
        _remove(arriving)
    return Response(status_code=204)


def _require_slide(path: Path) -> None:
    with path.open("rb") as file:
        # Formats of several files name their other parts, and could name files outside this folder.
        if not may_be_slide(file.read(HEAD_BYTES)):
            raise EchoslideError("This is not a slide of one file, such as SVS, NDPI or pyramidal TIFF.")
    slides.Slide.open(path).overview()


ROUTE = Route("/echoslide/slide", _receive, methods=["PUT"])
