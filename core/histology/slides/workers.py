"""Where blocks are examined: on this computer's cores, or on a Dask cluster."""

import functools
import os
import sys
import threading
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from typing import TypeVar

from ...errors import EchoslideError
from ...models.network import CORES
from .cluster import Cluster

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


_cluster_at = functools.cache(Cluster)


def cluster(address: str) -> Cluster:
    """Raises unless it can take work now."""
    executor = _cluster_at(address)
    executor.connect()
    return executor


def queue_length(executor: Executor) -> int:
    """Enough blocks to keep the workers fed."""
    return CORES + 1 if isinstance(executor, ThreadPoolExecutor) else 256


def result(executor: Executor, future: Future[_Result]) -> _Result:
    try:
        return future.result()
    except MemoryError as error:
        raise EchoslideError("The analysis ran out of memory. Close other programs, and run it again.") from error
    except CancelledError as error:
        raise EchoslideError(
            "The cluster lost its scheduler or every worker. Once they are back, run again to go on from here."
        ) from error
    except Exception as error:  # a cluster fails in many ways, such as by a block that kills each worker
        if isinstance(error, EchoslideError) or isinstance(executor, ThreadPoolExecutor):
            raise
        raise EchoslideError(f"The cluster failed ({type(error).__name__}). Run again to go on from here.") from error
