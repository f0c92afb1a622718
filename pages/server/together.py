"""Sends the messages of a quick run together. The browser draws the whole page again for each lot that arrives."""

import asyncio
import contextlib

from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

_LONGEST_HOLD_SECONDS = 0.1  # a slower run shows as it goes


class Together:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._app(scope, receive, _Outbox(send).put if scope["type"] == "websocket" else send)


class _Outbox:
    def __init__(self, send: Send) -> None:
        self._send, self._turn = send, asyncio.Lock()
        self._held: list[Message] = []
        self._hold: asyncio.Task[None] | None = None

    async def put(self, message: Message) -> None:
        told = ForwardMsg.FromString(message.get("bytes") or b"")
        self._held.append(message)
        if told.HasField("new_session"):  # which is how every run begins
            self._hold = self._hold or asyncio.create_task(self._release_later())
        ended = told.HasField("session_status_changed") and not told.session_status_changed.script_is_running
        if self._hold and (ended or message["type"] != "websocket.send"):
            self._hold.cancel()
            self._hold = None
        if not self._hold:
            await self._release()

    async def _release_later(self) -> None:
        await asyncio.sleep(_LONGEST_HOLD_SECONDS)
        self._hold = None
        with contextlib.suppress(OSError, RuntimeError):  # the browser has gone, which Streamlit learns by itself
            await self._release()

    async def _release(self) -> None:
        async with self._turn:
            while self._held:
                await self._send(self._held.pop(0))
