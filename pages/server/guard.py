"""Turns away foreign and unsigned requests before Streamlit sees them, and gives each browser an identity."""

import re
import secrets
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .access import COOKIE, DEMO_UPLOAD_MB, is_loopback, policy, visitor_of

_FORWARDED = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip", "via")
_POLICY = "default-src 'self' blob: data: 'unsafe-inline' 'unsafe-eval'; frame-ancestors 'none'"
# Streamlit's empty shell, and the stream on which `access.gate` offers the sign-in. They hold no data.
_BEFORE_SIGN_IN = re.compile(r"/([\w.-]*|static/.*|auth/\w+|(\w+/)?_stcore/(health|host-config|stream))")


def _is_ours(connection: HTTPConnection) -> bool:
    """A page elsewhere can aim a browser at this server, by a name of its own (Host) or from its own site (Origin)."""
    headers, rules = connection.headers, policy()
    host = headers.get("host", "")
    if headers.get("origin") not in (None, f"http://{host}", f"https://{host}"):
        return False
    if rules.origin:  # a load balancer asks after each server by its own address
        return host == urlsplit(rules.origin).netloc or connection.scope["path"] == "/_stcore/health"
    if rules.public:
        return True
    try:
        return is_loopback(urlsplit(f"//{host}").hostname) and not any(name in headers for name in _FORWARDED)
    except ValueError:
        return False


def _refusal(connection: HTTPConnection) -> PlainTextResponse | None:
    if not _is_ours(connection):
        return PlainTextResponse("Echoslide does not answer at this address.", 403)
    if not _BEFORE_SIGN_IN.fullmatch(connection.scope["path"]) and not visitor_of(connection.cookies).user:
        return PlainTextResponse("Sign in first.", 401)
    if policy().demo and connection.scope.get("method") in ("PUT", "POST"):
        size = connection.headers.get("content-length", "")
        if not size.isdigit() or int(size) > (DEMO_UPLOAD_MB + 1) * 2**20:
            return PlainTextResponse(f"The demo takes files of up to {DEMO_UPLOAD_MB} MB.", 413)
    return None


def _secured(name: bytes, value: bytes) -> tuple[bytes, bytes]:
    return (name, value + b"; Secure") if name == b"set-cookie" else (name, value)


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
                headers = MutableHeaders(scope=message)
                headers["Content-Security-Policy"] = _POLICY
                if COOKIE not in connection.cookies:
                    headers.append("Set-Cookie", f"{COOKIE}={secrets.token_urlsafe()}; Path=/; HttpOnly; SameSite=Lax")
                if (policy().origin or "").startswith("https"):  # Streamlit leaves its sign-in cookies open to HTTP
                    message["headers"] = [_secured(*header) for header in headers.raw]
            await send(message)

        if (refusal := _refusal(connection)) is None:
            await self._app(scope, receive, send_marked)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await refusal(scope, receive, send)
