"""Writes today's format of the records to `fixtures/`, from simulated cases. Run it once for each new format."""

from pathlib import Path

from echoslide.core.records import cases, microscopes
from echoslide.core.records.key import Key
from echoslide.core.records.registry import Registry
from echoslide.core.records.store import REVISION, Store
from echoslide.core.records.users import User, now
from echoslide.core.reports.report import Chart, Correction

from .. import examples

if __name__ == "__main__":
    path, by = Path(__file__).parents[1] / "fixtures" / f"{REVISION}.backup", User("first")
    path.touch(exist_ok=False)
    store = Store.in_file(path, lambda new: Key(bytes(32)))
    Registry(store).enrol("Simulated person", *examples.thyroid().captured, True, by)
    microscopes.calibrate(store, "Room 2", 0.21)
    chart = Chart("Simulated person", "A note", by.name, ((0, 0, 9, 9),), (Correction(now(), by.name, "A change"),))
    for make in examples.EACH:
        cases.save(store, make(), chart, by)
