"""Forks writers and kills each in mid-flow. Prints the cases whose saves were acknowledged."""

import json
import os
import signal
import sys
import time

import numpy as np

from echoslide.core.imaging.scan import Scan
from echoslide.core.records import cases
from echoslide.core.records.store import Store
from echoslide.core.records.users import User
from echoslide.core.reports.report import Chart
from echoslide.core.thyroid.case import ThyroidCase

if __name__ == "__main__":
    rng, acknowledged = np.random.default_rng(0), []
    case = ThyroidCase(Scan("x", rng.integers(0, 256, (48, 48, 3), np.uint8)))
    cases.save(store := Store.at(), case, Chart("first"), User("x"))  # so that no child has anything to import
    store.close()
    for _ in range(int(sys.argv[1])):
        reading, writing = os.pipe()
        if not (child := os.fork()):
            store = Store.at()
            while True:
                os.write(writing, f"{cases.save(store, case, Chart(os.urandom(8).hex()), User('x')).id}\n".encode())
        os.close(writing)
        with os.fdopen(reading) as lines:
            acknowledged.append(lines.readline().strip())
            time.sleep(rng.uniform(0, 0.015))
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
            acknowledged += lines.read().split()
    print(json.dumps(acknowledged))
