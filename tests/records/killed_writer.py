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
from echoslide.core.review.edits import SetPatient
from echoslide.core.review.patient import Patient
from echoslide.core.thyroid.case import ThyroidCase

if __name__ == "__main__":
    rng, acknowledged = np.random.default_rng(0), []
    case = ThyroidCase().added(Scan("x", rng.integers(0, 256, (48, 48, 1), np.uint8).repeat(3, axis=2)))

    def of_a_new_patient():
        return case.decided(SetPatient(Patient(os.urandom(8).hex())))

    cases.save(store := Store.at(), of_a_new_patient(), User("x"))  # so that no child has anything to import
    store.close()
    for _ in range(int(sys.argv[1])):
        reading, writing = os.pipe()
        if not (child := os.fork()):
            store = Store.at()
            while True:
                os.write(writing, f"{cases.save(store, of_a_new_patient(), User('x')).id}\n".encode())
        os.close(writing)
        with os.fdopen(reading) as lines:
            acknowledged.append(lines.readline().strip())
            time.sleep(rng.uniform(0, 0.015))
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
            acknowledged += lines.read().split()
    print(json.dumps(acknowledged))
