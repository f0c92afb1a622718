"""A throw-away registry of simulated people, kept apart from real records."""

import functools

from ..contour.fit import as_hints, fit_contour
from ..review.patient import Patient
from ..samples import demo
from ..thyroid.template import Capture, capture
from .registry import Registry
from .store import Store
from .users import User


def demo_registry() -> Registry:
    registry = Registry(Store.in_memory())
    for name in demo.ENROLLED:
        registry.enrol(Patient(name), [_first_visit(name)], True, User("the simulator"), seen=None)
    return registry


@functools.cache
def _first_visit(name: str) -> Capture:
    scan, clicks = demo.neck_scan(name, demo.ENROLLED[name], 0)
    return capture(scan, fit_contour(scan.grey, as_hints(clicks)).outline)
