"""A real Dask scheduler and worker processes, on loopback."""

import contextlib
import subprocess
import sys

from distributed import Client

from echoslide.core.histology.slides import workers

from .browser.driver import ROOT, free_port


@contextlib.contextmanager
def dask_cluster(count, port=None):
    """Gives the address and the processes: the workers', then the scheduler's."""
    port = port or free_port()
    address, dask = f"tcp://127.0.0.1:{port}", [sys.executable, "-m", "dask"]
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    commands = [[*dask, "scheduler", "--port", str(port), *local]]
    commands += [[*dask, "worker", address, "--nthreads", "1", "--no-nanny", *local]] * count
    processes = [subprocess.Popen(command, cwd=ROOT, stderr=subprocess.DEVNULL) for command in commands]
    try:
        with Client(address, timeout=60) as client:
            client.wait_for_workers(count, timeout=60)
        yield address, processes[::-1]
    finally:
        workers._cluster_at(address).shutdown()
        for process in processes:
            process.kill()
            process.wait()
