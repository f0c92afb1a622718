"""Many saved cases as training data, without identifiers."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..errors import EchoslideError
from ..reports.export import File, zipped
from ..reports.formats import training_set
from ..reports.report import Report
from ..reports.tools import report_of
from . import audit, cases, tombstones
from .codec import Unreadable
from .damage import notice
from .key import Damaged
from .listings import Listing, Target
from .store import Store
from .users import User


@dataclass(frozen=True)
class Exported:
    file: File  # a ZIP
    used: int  # cases. The others are damaged or simulated, or hold nothing that was vouched for
    damaged: list[str]  # their names


def export(store: Store, listings: Sequence[Listing], by: User) -> Exported:
    seen, used, damaged = tombstones.latest(store), [], []

    def reviewed() -> Iterator[tuple[Report, str]]:
        for listing in listings:
            try:
                report = report_of(cases.reopen(store, listing.id, by, listing.revision).case)
            except (Damaged, Unreadable):
                damaged.append(f"case {listing.id}")
                continue
            if training_set.offered(report):
                used.append(listing)
                # A keyed hash keeps a patient's cases in one group, in every export, and cannot be read back.
                whose = listing.patient.identity if listing.patient.named else report.views[0].scan.digest
                yield report, store.key.tag(f"group {whose}")[:12]

    parts = training_set.files(reviewed())
    if not parts:
        why = f"None of these is {training_set.NEEDS}."
        raise EchoslideError(f"{why} {notice(damaged)}" if damaged else why)
    name = f"training-{hashlib.sha256(repr(list(parts)).encode()).hexdigest()[:10]}.zip"
    for listing in used:
        audit.exported(store, by, listing.patient, name, False, Target(listing.id, listing.revision), seen)
    return Exported(File(name, zipped(parts)), len(used), damaged)
