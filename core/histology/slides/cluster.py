"""A Dask cluster that outlasts a restart of its scheduler."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Executor, Future
from typing import TYPE_CHECKING, Any, TypeVar

from ...errors import EchoslideError

if TYPE_CHECKING:
    from distributed import Client

_Result = TypeVar("_Result")
_CONNECT_SECONDS = 10
PATIENCE_SECONDS = 60  # for a worker to come back


class Cluster(Executor):
    """Dask's client closes for good once it has lost its scheduler, so a new one then takes its place."""

    def __init__(self, address: str) -> None:
        self.address = address
        self._client: Client | None = None
        self._lock = threading.RLock()

    def connect(self) -> "Client":
        """Raises unless the scheduler answers and has a worker."""
        with self._lock:
            if self._client is None or not _has_worker(self._client):
                self.shutdown()
                self._client = _new_client(self.address)
                threading.Thread(target=self._watch, args=(self._client,), daemon=True).start()
            return self._client

    def submit(self, fn: Callable[..., _Result], /, *args: Any, **kwargs: Any) -> Future[_Result]:
        with self._lock:
            client = self._client if self._client and self._client.status == "running" else self.connect()
            future: Future[_Result] = client.get_executor(pure=False).submit(fn, *args, **kwargs)
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Cancels whatever is waiting. The next task connects again."""
        with self._lock:
            if self._client:
                self._client.close()
            self._client = None

    def _watch(self, client: "Client") -> None:
        """Dask would wait for a worker for ever, and an analysis that waits with it can neither end nor be resumed."""
        seen = time.monotonic()
        while self._client is client and time.monotonic() - seen < PATIENCE_SECONDS:
            time.sleep(PATIENCE_SECONDS / 6)
            if _has_worker(client):
                seen = time.monotonic()
        with self._lock:
            if self._client is client:
                self.shutdown()


def _new_client(address: str) -> "Client":
    try:
        from distributed import Client
    except ModuleNotFoundError as error:
        raise EchoslideError('A cluster needs Dask. In a checkout, run `pip install ".[cluster]"`.') from error
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise EchoslideError(f"No Dask scheduler answers at {address}. Check that it is running.") from error
    if not _has_worker(client):
        client.close()
        raise EchoslideError(f"The scheduler at {address} has no worker. Start one with `dask worker`.")
    return client


def _has_worker(client: "Client") -> bool:
    try:
        return client.status == "running" and bool(client.nthreads())
    except Exception:  # a connection that is lost midway fails in many ways
        return False
