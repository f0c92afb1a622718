"""Addresses that answer only the visitor they were made for. Streamlit's own media route checks nobody."""

import secrets
import weakref
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from ...core.errors import EchoslideError
from .access import Visitor, visitor, visitor_of


@dataclass(eq=False)
class _Item:
    token: str
    owner: Visitor
    respond: Callable[[Request], Response]


# A session holds its items, so they leave this table when it ends.
_published: weakref.WeakValueDictionary[str, _Item] = weakref.WeakValueDictionary()


def start_run() -> None:
    """An address lasts through the next run, and longer only if that run draws it again. Its picture is then freed."""
    st.session_state.setdefault("published", deque([{}], maxlen=2)).append({})


def address(key: str, respond: Callable[[Request], Response]) -> str:
    """The same for the same key, which must therefore stand for the whole content."""
    before, own = st.session_state["published"]
    if key not in own:
        own[key] = before.get(key) or _Item(secrets.token_urlsafe(), visitor(), respond)
        _published[own[key].token] = own[key]
    return f"/echoslide/private/{own[key].token}"


def _serve(request: Request) -> Response:
    item = _published.get(request.path_params["token"])
    if item is None or not item.owner.browser or item.owner != visitor_of(request.cookies):
        return Response(status_code=404)
    try:
        response = item.respond(request)
    except EchoslideError as error:
        response = PlainTextResponse(str(error), 422)
    response.headers["Cache-Control"] = "no-store"
    return response


ROUTE = Route("/echoslide/private/{token}", _serve)
