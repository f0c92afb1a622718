"""Turns away foreign and unsigned requests before Streamlit sees them, and gives each browser an identity."""

import contextlib
import re
import secrets
import threading
from urllib.parse import urlsplit

from cachetools import TTLCache, cached
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ...core.errors import EchoslideError
from . import access, owner
from .policy import DEMO_UPLOAD_MB, is_loopback, policy

SIGN_IN_FAILURES = {
    "unreachable": "The sign-in provider does not answer. Try again in a moment, or tell your administrator.",
    "denied": "The provider denied the sign-in, or it was cancelled. Try again, or ask your administrator.",
    "failed": "The sign-in could not be completed with the provider. Try again, or tell your administrator.",
}

_FORWARDED = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip", "via")
_CONTENT_POLICY = "default-src 'self' blob: data: 'unsafe-inline' 'unsafe-eval'; frame-ancestors 'none'"
# Streamlit's empty shell, and the stream on which the gate offers the sign-in. They hold no data.
_BEFORE_SIGN_IN = re.compile(r"/([\w.-]*|static/.*|auth/\w+|(\w+/)?_stcore/(health|host-config|stream))")
_FOR_ANY_ACCOUNT = re.compile(r"/static/.*|/_stcore/health")
_NOT_THE_OWNER = (
    "This Echoslide lets in only the account that started it. If that was you, open the link that it printed then. "
    "Otherwise start your own, with the command echoslide."
)
_USER_COOKIE = re.compile(rb'_streamlit_user="?[^";]')


def _is_ours(connection: HTTPConnection) -> bool:
    """A page elsewhere can aim a browser at this server, by a name of its own (Host) or from its own site (Origin)."""
    headers, rules = connection.headers, policy()
    host = headers.get("host", "")
    if headers.get("origin") not in (None, f"http://{host}", f"https://{host}"):
        return False
    try:
        if rules.department:  # a load balancer asks after each server by its own address
            return connection.scope["path"] == "/_stcore/health" or rules.department.is_served_at(host)
        if rules.public:
            return True
        return is_loopback(urlsplit(f"//{host}").hostname) and not any(name in headers for name in _FORWARDED)
    except ValueError:
        return False


def _own_answer(connection: HTTPConnection) -> Response | None:
    """For a request that is not to reach Streamlit."""
    rules, path = policy(), connection.scope["path"]
    if not _is_ours(connection):
        return PlainTextResponse("Echoslide does not answer at this address.", 403)
    if rules.owner_only:
        return None if _FOR_ANY_ACCOUNT.fullmatch(path) else _for_the_owner(connection)
    if rules.department and path == "/auth/logout":
        with contextlib.suppress(EchoslideError):  # while the records are out of reach, nobody is let in
            access.sign_out(connection.cookies)
    if not _BEFORE_SIGN_IN.fullmatch(path) and not access.visitor_of(connection.cookies).user:
        return PlainTextResponse("Sign in first.", 401)
    if rules.demo and connection.scope.get("method") in ("PUT", "POST"):
        size = connection.headers.get("content-length", "")
        if not size.isdigit() or int(size) > (DEMO_UPLOAD_MB + 1) * 2**20:
            return PlainTextResponse(f"The demo takes files of up to {DEMO_UPLOAD_MB} MB.", 413)
    return None


def _for_the_owner(connection: HTTPConnection) -> Response | None:
    if connection.scope["type"] == "http" and owner.is_secret(connection.query_params.get(owner.PARAMETER)):
        onwards = RedirectResponse("/", 303)
        onwards.set_cookie(owner.cookie_name(connection), owner.SECRET, httponly=True, samesite="lax")
        return onwards
    if owner.is_owner(connection):
        return None
    _note_refusal("another account on this computer", "It is not the account that started the server.")
    return PlainTextResponse(_NOT_THE_OWNER, 403)


@cached(TTLCache(16, 60), lock=threading.Lock())
def _note_refusal(who: str, why: str) -> None:
    """Once a minute at most, so that nobody who is shut out can fill the disk."""
    with contextlib.suppress(EchoslideError):
        access.note_refusal(who, why)


def _sign_in_failure(connection: HTTPConnection, start: Message) -> str | None:
    """Streamlit answers a failed sign-in with a bare error, or with the first page and not a word."""
    path = connection.scope["path"]
    if path == "/auth/login" and start["status"] >= 400:
        return "unreachable"
    if path != "/oauth2callback":
        return None
    if "error" in connection.query_params:
        return "denied"
    signed_in = any(name == b"set-cookie" and _USER_COOKIE.match(value) for name, value in start["headers"])
    return None if signed_in else "failed"


def _mark(connection: HTTPConnection, start: Message) -> None:
    headers, department = MutableHeaders(scope=start), policy().department
    headers["Content-Security-Policy"] = _CONTENT_POLICY
    if access.COOKIE not in connection.cookies:
        headers.append("Set-Cookie", f"{access.COOKIE}={secrets.token_urlsafe()}; Path=/; HttpOnly; SameSite=Lax")
    if department and department.tls:  # Streamlit leaves its sign-in cookies open to HTTP
        start["headers"] = [(k, v + b"; Secure") if k == b"set-cookie" else (k, v) for k, v in headers.raw]


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        connection = HTTPConnection(scope)

        async def send_marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                if policy().department and (failure := _sign_in_failure(connection, message)):
                    message["status"] = 303
                    MutableHeaders(scope=message)["Location"] = f"/?sign_in={failure}"
                    if failure == "denied":
                        await run_in_threadpool(_note_refusal, "an unknown account", "The provider denied the sign-in.")
                _mark(connection, message)
            await send(message)

        if (answer := await run_in_threadpool(_own_answer, connection)) is None:
            await self._app(scope, receive, send_marked)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await answer(scope, receive, send)
