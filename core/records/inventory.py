"""Who is in the records, and what ties each case and draft to them. Erasure works from this."""

import contextlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import sqlalchemy as sa

from ..review.patient import Patient
from . import documents, drafts, inbox, patients, tables
from .drafts import Draft
from .key import Damaged
from .listings import Listing
from .store import Store
from .tombstones import Traces


@dataclass(frozen=True)
class Person:
    patient: Patient
    key: str | None = None  # of their record. Someone who is only in drafts or the inbox has none

    @property
    def handle(self) -> str:
        """Tells them from everyone else."""
        return self.key or self.patient.identity


def people(store: Store, connection: sa.Connection) -> list[Person]:
    """Those on record, and those whom only drafts or the inbox name."""
    found = [Person(record.patient, record.key) for record in patients.on_record(store, connection)]
    known = {person.patient.identity for person in found}
    named = [draft.listing.patient for draft in drafts.everyones(store, connection).values() if draft]
    named += inbox.patients_of(store, connection).values()
    unsaved = {patient.identity: Person(patient) for patient in named if patient.named}
    found += [person for identity, person in unsaved.items() if identity not in known]
    return sorted(found, key=lambda person: person.patient.label.casefold())


class Inventory:
    """Good for as long as its connection's transaction."""

    def __init__(self, store: Store, connection: sa.Connection) -> None:
        self._store, self._connection = store, connection
        self.people = people(store, connection)
        self._handles = {person.patient.identity: person.handle for person in self.people}
        self._drafts = drafts.everyones(store, connection)
        self._filed: dict[str, str | None] = {row.id: row.person for row in connection.execute(sa.select(tables.cases))}
        self._tags: dict[str, set[str]] = defaultdict(set)  # of pictures, by case, draft or study
        for table in (tables.images, tables.draft_images):
            for owner, tag in connection.execute(sa.select(table.c.case, table.c.tag)):
                self._tags[owner].add(tag)
        self._studies = inbox.patients_of(store, connection)
        for study_id, digest in inbox.digests(store, connection):
            self._tags[study_id].add(store.key.tag(digest))

    def pictures(self) -> dict[str, set[str]]:
        """The tags of each person's pictures, enrolled or in a case, a draft or the inbox, by their handle."""
        found: dict[str, set[str]] = defaultdict(set)
        for case_id, key in self._filed.items():
            if key:
                found[key] |= self._tags[case_id]
        for draft_id, draft in self._drafts.items():
            if draft and draft.listing.patient.named:
                found[self._holder(draft)] |= self._tags[draft_id]
        for study_id, patient in self._studies.items():
            if patient.named:
                found[self._handles[patient.identity]] |= self._tags[study_id]
        for key, sealed in self._connection.execute(sa.select(tables.templates.c.person, tables.templates.c.sealed)):
            with contextlib.suppress(Damaged):
                found[key].add(self._store.key.tag(self._store.unseal(sealed)["digest"]))
        return found

    def _holder(self, draft: Draft) -> str:
        patient = draft.listing.patient
        filed = draft.origin and patients.of_case(self._store, self._connection, patient, draft.origin.target.id)
        return filed.key if filed else self._handles[patient.identity]

    def holders_of_scans(self, patient: Patient) -> set[str]:
        """The handles of those with a case or a draft that holds a DICOM file of this patient."""
        found = set()
        documents_by_holder = [
            *((key, _newest(case_id)) for case_id, key in self._filed.items() if key),
            *((self._holder(d), _of_draft(d_id)) for d_id, d in self._drafts.items() if d and d.listing.patient.named),
        ]
        for holder, document in documents_by_holder:
            if any(patient.is_same(header) for header in self._headers(document)):
                found.add(holder)
        return found

    def damaged_under(self, name: str, number: str) -> list[Person]:
        records = patients.damaged_under(self._store, self._connection, name, number)
        return [Person(record.patient, record.key) for record in records]

    def latest_details(self) -> Iterator[tuple[str, Patient]]:
        """Each case's id, and the details that it was last saved with."""
        query = sa.select(tables.cases.c.id, tables.revisions.c.sealed_listing).select_from(tables.latest_revisions)
        for case_id, sealed in self._connection.execute(query):
            if self._store.key.opens(sealed):
                yield case_id, Listing.from_document(self._store.unseal(sealed)).patient

    def spellings(self, person: Person) -> set[Patient]:
        """As they are on record, and as their cases had them before any correction."""
        found, revisions = {person.patient}, tables.revisions
        query = sa.select(revisions.c.sealed_listing).where(revisions.c.person == person.handle)
        for sealed in self._connection.scalars(query):
            with contextlib.suppress(Damaged):
                found.add(Listing.from_document(self._store.unseal(sealed)).patient)
        return {patient for patient in found if self._handles.get(patient.identity, person.handle) == person.handle}

    def cases_of(self, keys: Iterable[str]) -> set[str]:
        """Those that are filed under them, and those that were until the name was cleared."""
        revisions, wanted = tables.revisions, set(keys)
        once = set(self._connection.scalars(sa.select(revisions.c.case).where(revisions.c.person.in_(wanted))))
        return {case_id for case_id, key in self._filed.items() if key in wanted or (not key and case_id in once)}

    def unnamed_cases(self) -> dict[str, Traces]:
        unnamed = (case_id for case_id, key in self._filed.items() if not key)
        return {case_id: self._traces(case_id, Patient(), [case_id], _newest(case_id)) for case_id in unnamed}

    def drafts(self) -> dict[str, Traces]:
        found = {}
        for draft_id, draft in self._drafts.items():
            ids = [draft_id, draft.origin.target.id] if draft and draft.origin else [draft_id]
            found[draft_id] = self._traces(
                draft_id, draft.listing.patient if draft else Patient(), ids, _of_draft(draft_id)
            )
        return found

    def studies(self) -> dict[str, Traces]:
        """Of the inbox."""
        return {
            study_id: Traces(patient, frozenset(), frozenset(self._tags[study_id]), ())
            for study_id, patient in self._studies.items()
        }

    def _traces(self, own_id: str, patient: Patient, ids: list[str], document: sa.Select[bytes]) -> Traces:
        headers = () if patient.named else self._headers(document)
        return Traces(patient, frozenset(ids), frozenset(self._tags[own_id]), headers)

    def _headers(self, document: sa.Select[bytes]) -> tuple[Patient, ...]:
        try:
            return documents.named_by_scans(self._store.unseal(self._connection.scalar(document.limit(1)) or b""))
        except Damaged:
            return ()


def _newest(case_id: str) -> sa.Select[bytes]:
    revisions = tables.revisions
    return sa.select(revisions.c.sealed).where(revisions.c.case == case_id).order_by(revisions.c.number.desc())


def _of_draft(draft_id: str) -> sa.Select[bytes]:
    return sa.select(tables.drafts.c.sealed).where(tables.drafts.c.id == draft_id)
