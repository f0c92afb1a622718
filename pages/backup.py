"""Download a backup."""

import functools
import tempfile
import threading
import weakref
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

import streamlit as st
from starlette.responses import Response, StreamingResponse

from ..core.errors import EchoslideError
from ..core.records import backup, damage, tombstones
from ..core.records.store import Store
from ..core.settings import settings
from .server import records
from .server.access import user
from .viewer import pictures
from .workbench.text import errors_shown, plain

_CHUNK_BYTES = 1 << 20


def panel() -> None:
    st.caption(f"One encrypted file of all records. {backup.KEY_ADVICE}")
    with errors_shown():
        if st.button("Download a backup", icon=":material/download:"):
            download = _Download(records.store())
            pictures.download(f"echoslide-{datetime.now(UTC):%Y%m%d-%H%M}.backup", download.respond)
            if download.taken.damaged:
                st.warning(plain(damage.notice(download.taken.damaged)))


class _Download:
    """It is served once and then dropped, so that no copy waits on the server for erasure to miss."""

    def __init__(self, store: Store) -> None:
        self._store, self._erasures, self._asked = store, tombstones.latest(store), threading.Lock()
        try:
            self.taken = backup.take(store, user(), settings().home)
        except EchoslideError:  # the records' own disk may be full or read-only
            self.taken = backup.take(store, user(), Path(tempfile.gettempdir()))
        weakref.finalize(self, self.taken.file.close)

    def respond(self) -> Response:
        if not self._asked.acquire(blocking=False):
            raise EchoslideError("This backup has been downloaded. Take another.")
        if tombstones.latest(self._store) != self._erasures:
            self.taken.file.close()
            raise EchoslideError("Someone has been erased since this backup was taken. Take another.")
        size = self.taken.file.seek(0, 2)
        return StreamingResponse(
            self._chunks(), headers={"Content-Length": str(size)}, media_type="application/octet-stream"
        )

    def _chunks(self) -> Iterator[bytes]:
        with self.taken.file as file:
            file.seek(0)
            yield from iter(functools.partial(file.read, _CHUNK_BYTES), b"")
