"""Where blocks are examined: on this computer's cores, or on a Dask cluster."""

import functools
import os
import sys
import threading
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import TypeVar

from ...errors import EchoslideError
from ...models.network import CORES

_Result = TypeVar("_Result")


@functools.cache
def local() -> Executor:
    """Threads suffice: decoding and the networks run outside Python's lock."""
    return ThreadPoolExecutor(CORES, "blocks")


@functools.cache
def background() -> Executor:
    """For slides in the web app, which must give way to other users' clicks."""
    return ThreadPoolExecutor(CORES, "slides", _give_way)


def _give_way() -> None:
    if sys.platform == "linux":  # elsewhere a thread has no priority of its own
        os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), 19)


@functools.cache
def cluster(address: str) -> Executor:
    try:
        from distributed import Client
    except ModuleNotFoundError as error:
        raise EchoslideError('A cluster needs Dask. In a checkout, run `pip install ".[cluster]"`.') from error
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise EchoslideError(f"No Dask scheduler answers at {address}. Check that it is running.") from error
    if not client.nthreads():
        client.close()
        raise EchoslideError(f"The scheduler at {address} has no worker. Start one with `dask worker`.")
    return client.get_executor(pure=False)


def queue_length(executor: Executor) -> int:
    """Enough blocks to keep the workers fed."""
    return CORES + 1 if isinstance(executor, ThreadPoolExecutor) else 256


def result(executor: Executor, future: Future[_Result]) -> _Result:
    try:
        return future.result()
    except Exception as error:  # a cluster fails in many ways: a lost scheduler, a block that kills each worker
        if isinstance(error, EchoslideError) or isinstance(executor, ThreadPoolExecutor):
            raise
        raise EchoslideError(f"The cluster failed ({type(error).__name__}). Run again to go on from here.") from error
