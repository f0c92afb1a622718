"""Addresses that answer only the visitor they were made for. Streamlit's own media route checks nobody."""

import secrets
import weakref
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from ...core.errors import EchoslideError
from .access import Visitor, visitor, visitor_of


@dataclass(eq=False)
class _Item:
    token: str
    owner: Visitor
    respond: Callable[[Request], Response]
    most_bytes: int | None = None  # that it takes by POST; None for one that only gives


# A session holds its items, so they leave this table when it ends.
_published: weakref.WeakValueDictionary[str, _Item] = weakref.WeakValueDictionary()


def start_run() -> None:
    """An address lasts through the next run, and longer only if that run draws it again. Its picture is then freed."""
    st.session_state.setdefault("published", deque([{}], maxlen=2)).append({})


def address(key: str, respond: Callable[[Request], Response], most_bytes: int | None = None) -> str:
    """The same for the same key, which must therefore stand for the whole content."""
    before, own = st.session_state["published"]
    if key not in own:
        own[key] = before.get(key) or _Item(secrets.token_urlsafe(), visitor(), respond, most_bytes)
        _published[own[key].token] = own[key]
    return f"/echoslide/private/{own[key].token}"


def receiving(key: str, take: Callable[[bytes], None], most_bytes: int) -> str:
    """An address to post to. A transfer that has begun ends there even if the page no longer shows it."""

    def respond(request: Request) -> Response:
        take(request.state.body)
        return Response(status_code=204)

    return address(key, respond, most_bytes)


async def _serve(request: Request) -> Response:
    item, posted = _published.get(request.path_params["token"]), request.method == "POST"
    if item is None or not item.owner.browser or posted != (item.most_bytes is not None):
        return Response(status_code=404)
    if item.owner != await run_in_threadpool(visitor_of, request.cookies):
        return Response(status_code=404)
    if item.most_bytes is not None:
        size = request.headers.get("content-length", "")
        if not size.isdigit() or int(size) > item.most_bytes:
            return PlainTextResponse("It is too large.", 413)
        try:
            request.state.body = await request.body()
        except ClientDisconnect:
            return Response(status_code=400)
    try:
        response = await run_in_threadpool(item.respond, request)
    except EchoslideError as error:
        response = PlainTextResponse(str(error), 422)
    response.headers["Cache-Control"] = "no-store"
    return response


ROUTE = Route("/echoslide/private/{token}", _serve, methods=["GET", "POST"])
