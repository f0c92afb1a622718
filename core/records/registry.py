"""Enrolling people, searching for them, and removing a scan."""

import dataclasses
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from ..errors import EchoslideError
from ..review.decisions import now
from ..review.patient import Patient, tidy
from ..thyroid.enrolment import Concern, Preview, preview
from ..thyroid.gallery import Gallery
from ..thyroid.identify import Matcher, Search, identify
from ..thyroid.lobe import Lobe
from ..thyroid.template import Capture, Template
from . import audit, enrolled, patients
from .enrolled import Entry, Snapshot
from .key import Damaged
from .store import Store
from .tables import people, templates
from .users import User


@dataclass(frozen=True)
class Enrolment:
    person: str
    scans: int  # that the person now has
    stored: tuple[str, ...]  # the names of those that were added
    warnings: tuple[str, ...]


class Unheeded(EchoslideError):
    """There is a warning that the user has not seen."""

    def __init__(self, concerns: Sequence[Concern]) -> None:
        super().__init__(f"Nothing was stored. {' '.join(concern.text for concern in concerns)}")


class Registry:
    """A `Candidate` points into the snapshot that it was found in, so each search gives that too."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._snapshot = Snapshot(-1, [], Gallery([], []), {})

    def snapshot(self) -> Snapshot:
        with self.store.reading() as connection:
            if enrolled.changes(connection) == (known := self._snapshot).changes:
                return known
            if not enrolled.any_outdated(connection):
                self._snapshot = known = enrolled.read(self.store, connection)
                return known
        with self.store.transaction() as connection:
            known = self._current(connection)
        self._snapshot = known
        return known

    def _current(self, connection: sa.Connection) -> Snapshot:
        """Within a transaction, which may yet be rolled back, so the caller keeps it only afterwards."""
        if enrolled.changes(connection) == (known := self._snapshot).changes:
            return known
        enrolled.rebuild_outdated(self.store, connection)
        return enrolled.read(self.store, connection)

    def preview(self, patient: Patient, scans: Sequence[Template]) -> tuple[Preview, Snapshot]:
        """What enrolling these scans would do. Nothing is stored."""
        _require_named(patient)
        snapshot = self.snapshot()
        with self.store.reading() as connection:
            return preview(snapshot.gallery, self._label(connection, patient), scans), snapshot

    def note_preview(self, patient: Patient, by: User) -> None:
        """It shows other people's names and pictures, as a search does."""
        with self.store.transaction() as connection:
            record = patients.find(self.store, connection, patient)
            audit.record(self.store, connection, by, "compared before enrolling", record.key if record else None)

    def label_of(self, patient: Patient) -> str | None:
        """As the gallery names them, if they are on record."""
        with self.store.reading() as connection:
            record = patients.find(self.store, connection, patient)
        return record.patient.label if record and not record.patient.contradicts(patient) else None

    def _label(self, connection: sa.Connection, patient: Patient) -> str | None:
        record = patients.find(self.store, connection, patient)
        if record:
            record.require_agrees_with(patient)
        return record.patient.label if record else None

    def enrol(
        self, patient: Patient, captures: Sequence[Capture], consent: bool, by: User, seen: Collection[Concern] | None
    ) -> Enrolment:
        """Add scans to a new or a known person, all or none. One that they have already is passed over.

        `seen` are the concerns that the user has read and overruled, and any other stops it. With None, only a grave
        one does.
        """
        if not consent:
            raise EchoslideError("Enrolment needs the person's consent to be recorded.")
        _require_named(patient)
        given = {"at": now(), "recorded_by": by.name}
        rows = [enrolled.columns(self.store, capture, given) for capture in captures]  # slow, so before the lock
        scans = [capture.template for capture in captures]
        self.snapshot()
        with self.store.transaction() as connection:
            before = self._current(connection)
            found = preview(before.gallery, self._label(connection, patient), scans)
            unheeded = [each for each in found.concerns if (each.grave if seen is None else each not in seen)]
            if unheeded and found.new:
                raise Unheeded(unheeded)
            record = patients.enter(self.store, connection, patient)
            before, person, added = self._current(connection), record.patient.label, []
            for index in found.new:
                entry = Entry(enrolled.count_a_change(connection), person, record.key, scans[index].view, given)
                connection.execute(templates.insert().values(id=entry.number, person=entry.key, **rows[index]))
                overruled = ", over a warning" if seen and found.concerns else ""
                audit.record(self.store, connection, by, "enrolled", entry.key, entry.name + overruled)
                added.append(entry)
        if added:
            gallery = before.gallery.plus(person, [scans[index] for index in found.new])
            self._snapshot = Snapshot(added[-1].number, [*before.entries, *added], gallery, before.damaged)
        warnings = [concern.text for concern in found.concerns]
        if len(added) < len(scans):
            warnings.append(f"This same image is already enrolled, for {person}.")
        count = before.gallery.people.count(person) + len(added)
        return Enrolment(person, count, tuple(entry.name for entry in added), tuple(warnings))

    def may_remove(self, entry: Entry, by: User) -> bool:
        return by.administrator or entry.consent["recorded_by"] == by.name

    def remove(self, number: int, by: User) -> None:
        """One enrolled scan, for good. The person, their other scans and their cases stay."""
        if not any(entry.number == number and self.may_remove(entry, by) for entry in self.snapshot().entries):
            audit.require_administrator(self.store, by, "remove a scan that someone else enrolled")
        with self.store.erasing() as connection:
            key = connection.scalar(sa.select(templates.c.person).where(templates.c.id == number))
            if key is None:
                raise EchoslideError(f"There is no scan-{number}. It may have been removed already.")
            enrolled.count_a_change(connection)
            connection.execute(templates.delete().where(templates.c.id == number))
            audit.record(self.store, connection, by, "removed an enrolled scan", key, f"scan-{number}")

    def patient_called(self, text: str) -> Patient:
        """Whom a command means by a name or a number: someone on record, or else a new person of that name."""
        with self.store.reading() as connection:
            return patients.called(self.store, connection, text) or Patient(tidy(text))

    def identify(self, probes: Sequence[Template], by: User, method: Matcher = "best") -> tuple[Search, Snapshot]:
        snapshot = self.snapshot()
        found = identify(snapshot.gallery, probes, method)
        key = snapshot.entries[found.candidates[0].entry].key if found.person else None
        audit.note(self.store, by, "searched", key, found.decision)
        return _mindful(found, snapshot.damaged), snapshot

    def verify(self, patient: Patient, probes: Sequence[Template], by: User) -> tuple[Search, Snapshot]:
        """Are these scans from this person?"""
        snapshot = self.snapshot()
        with self.store.reading() as connection:
            record = patients.find(self.store, connection, patient)
        if record is None:
            raise patients.Unknown
        person = record.patient.label
        theirs = {number: whose for number, whose in snapshot.damaged.items() if whose == person}
        if theirs and person not in snapshot.gallery.people:
            raise Damaged(damaged_scans(theirs))
        if record.patient.contradicts(patient) or person not in snapshot.gallery.people:
            raise patients.Unknown
        found = identify(snapshot.gallery, probes, person=person)
        audit.note(self.store, by, "verified", record.key, found.decision)
        return _mindful(found, theirs), snapshot

    def confirm(self, match: Entry, by: User) -> Patient:
        """A person has compared the pictures, and says that the patient is this scan's."""
        with self.store.transaction() as connection:
            sealed = connection.scalar(sa.select(people.c.sealed).where(people.c.tag == match.key))
            if (
                not sealed
                or (patient := patients.from_row(self.store, match.key, sealed).patient).label != match.person
            ):
                raise EchoslideError("That person's record has changed or gone since the search. Search again.")
            audit.record(self.store, connection, by, "confirmed a match", match.key, match.name)
        return patient

    def lobe(self, entry: Entry) -> Lobe:
        """The stored picture of an enrolled scan."""
        query = sa.select(templates).where(templates.c.id == entry.number, templates.c.person == entry.key)
        with self.store.reading() as connection:
            row = connection.execute(query).first()
        if row is None:
            raise EchoslideError("That scan has been removed.")
        if not self.store.key.opens(row.sealed_lobe):
            raise Damaged(f"The picture of {damaged_scans({entry.number: entry.person})}")
        return enrolled.lobe(self.store, row)


def damaged_scans(damaged: dict[int, str]) -> str:
    return "; ".join(f"scan-{number} of {person}" for number, person in damaged.items())


def _require_named(patient: Patient) -> None:
    if not patient.named:
        raise EchoslideError("Enrolment needs the patient's name or id.")


def _mindful(search: Search, damaged: dict[int, str]) -> Search:
    """Otherwise "no match" would seem to speak for the scans that could not be read."""
    if not damaged:
        return search
    return dataclasses.replace(search, reason=f"{search.reason} Left out as damaged: {damaged_scans(damaged)}.")
