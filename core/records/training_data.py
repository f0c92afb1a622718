"""Many saved cases as training data, without identifiers."""

import hashlib
from collections.abc import Iterator, Sequence

from ..errors import EchoslideError
from ..reports.export import File, zipped
from ..reports.formats import training_set
from ..reports.report import Report
from ..reports.tools import report_of
from . import audit, cases, tombstones
from .listings import Listing, Target
from .store import Store
from .users import User


def export(store: Store, listings: Sequence[Listing], by: User) -> tuple[File, int]:
    """A ZIP, and how many of the cases are in it. The others are simulated, or hold nothing that was vouched for."""
    seen, used = tombstones.latest(store), []

    def reviewed() -> Iterator[tuple[Report, str]]:
        for listing in listings:
            report = report_of(cases.reopen(store, listing.id, by, listing.revision).case)
            if training_set.offered(report) and not report.simulated:
                used.append(listing)
                # A keyed hash keeps a patient's cases in one group, in every export, and cannot be read back.
                whose = listing.patient.identity if listing.patient.named else report.views[0].scan.digest
                yield report.for_export(named=False), store.key.tag(f"group {whose}")[:12]

    parts = training_set.files(reviewed())
    if not parts:
        raise EchoslideError("None of these is a real case with a decided mitosis, or a signed ultrasound case.")
    name = f"training-{hashlib.sha256(repr(list(parts)).encode()).hexdigest()[:10]}.zip"
    for listing in used:
        audit.exported(store, by, listing.patient, name, False, Target(listing.id, listing.revision), seen)
    return File(name, zipped(parts)), len(used)
