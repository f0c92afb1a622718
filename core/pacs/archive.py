"""Filing a signed case: its Structured Report and its PDF go into the study that its scans came from."""

import io
from typing import Any

import pydicom

from ..errors import EchoslideError
from ..records import clinic, deliveries, inbox
from ..records.deliveries import Delivery
from ..records.open_case import OpenCase
from ..reports.export import written
from ..reports.report import Chart
from ..reports.tools import report_of
from ..review.decisions import now
from . import send
from .addresses import Destination


def file_report(opened: OpenCase[Any], address: str) -> Delivery:
    """To one of the clinic's destinations. A failure on the way is recorded and given back, not raised."""
    store, case, origin, settings = opened.store, opened.case, opened.origin, clinic.read(opened.store)
    if address not in settings.destinations:
        raise EchoslideError("An administrator has removed that destination, so nothing was sent.")
    if not (case.signature and origin and opened.save_state() == "saved" and origin.revision == origin.target.revision):
        raise EchoslideError("Only the latest revision of a case can be sent, once it is signed and saved.")
    if other := inbox.resent_as(store, case):
        raise EchoslideError(
            f"The scanner has since sent these pictures as those of {other.label}, so nothing was sent."
        )
    report, chart = report_of(case), Chart.of(case, settings.heading)
    files = [content for kind in ("sr", "dicom-pdf") for content in written(report, chart, kind, named=True).values()]
    opened.note_export(opened.owner, f"DICOM reports for {address}", named=True)
    warnings, error = [], ""
    try:
        for content in files:
            warnings.append(send.store(Destination.parse(address), pydicom.dcmread(io.BytesIO(content))))
    except EchoslideError as failure:
        error = f"{failure} It stored {len(warnings)} of the {len(files)} files." if warnings else str(failure)
    delivery = Delivery(
        origin.revision, address, now(), opened.owner.name, error, " ".join(dict.fromkeys(warnings)).strip()
    )
    deliveries.record(store, origin.target.id, delivery, opened.owner)
    return delivery
