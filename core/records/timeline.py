"""A patient's saved cases in the order of their examinations, and which of them a case follows."""

import contextlib
from dataclasses import replace
from datetime import date

import sqlalchemy as sa

from ..reports.tools import report_of
from ..review.follow_up import CompareWith, Earlier, mark_of
from ..review.patient import Patient
from ..review.study import Study
from . import patients
from .cases import Saved, latest_revision
from .key import Damaged
from .listings import Listing
from .store import Store
from .tables import cases, latest_revisions, revisions


def of(store: Store, patient: Patient, case_id: str | None = None) -> list[Listing]:
    """Newest first. `case_id` is of a saved case with these details, which stays theirs when their record is corrected.

    Details that contradict the record may be a mistyped id, and give none.
    """
    if not patient.named:
        return []
    found = []
    with store.reading() as connection:
        filed = patients.of_case(store, connection, patient, case_id) if case_id else None
        record = filed or patients.find(store, connection, patient)
        if record is None or (not filed and record.patient.contradicts(patient)):
            return []
        query = sa.select(revisions.c.sealed_listing).select_from(latest_revisions).where(cases.c.person == record.key)
        for sealed in connection.scalars(query):
            with contextlib.suppress(Damaged):
                found.append(replace(Listing.from_document(store.unseal(sealed)), patient=record.patient))
    return sorted(found, key=lambda listing: (day_of(listing), listing.saved_at), reverse=True)


def day_of(listing: Listing) -> date:
    """Of the examination or, where that is not stated, of saving."""
    return listing.examined or date.fromisoformat(listing.saved_at[:10])


def before(case: Study, case_id: str | None, listings: list[Listing]) -> list[Listing]:
    """Those that it can be compared with: of its own tool, and not known to be of the same day or later."""
    return [
        listing
        for listing in listings
        if listing.tool == case.tool
        and listing.id != case_id
        and not set(listing.studies) & set(case.studies)
        and not (listing.examined and case.exam_date and listing.examined >= case.exam_date)
    ]


def compares_with_someone_else(store: Store, case: Study, case_id: str | None) -> bool:
    """Whether its earlier case has since been moved to another patient. One that was only deleted is still theirs."""
    if case.earlier is None or latest_revision(store, case.earlier.case_id) is None:
        return False
    return all(listing.id != case.earlier.case_id for listing in of(store, case.patient, case_id))


def due(case: Study, earlier: list[Listing]) -> Listing | None:
    """The one that a new case should now be compared with unasked, if it is not already.

    A name or an id alone may be someone else's, and an undated case may not be earlier. A person's own choice stays.
    """
    chosen = any(case.comparison in decision.edits and not decision.opening for decision in case.standing)
    if chosen or case.signature or sum(map(bool, vars(case.patient).values())) < 2:
        return None
    dated = [each for each in earlier if each.examined and each.examined < (case.exam_date or date.today())]
    last = max(dated, key=lambda each: (day_of(each), bool(each.signed_by)), default=None)
    if last and case.earlier and (case.earlier.case_id, case.earlier.revision) == (last.id, last.revision):
        return None
    return last


def compare_with(patient: Patient, saved: Saved | None) -> CompareWith:
    if saved is None:
        return CompareWith(mark_of(patient), None)
    case, listing = saved.case, saved.listing
    parts = tuple(part for part in report_of(case).parts if part.organ != "follicle")
    return CompareWith(
        mark_of(patient), Earlier(listing.id, listing.revision, case.exam_date, bool(case.signature), parts)
    )
