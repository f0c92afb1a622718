"""Enrolled people and their thyroid templates."""

import dataclasses
from dataclasses import dataclass
from typing import Any

import numpy as np
import sqlalchemy as sa

from ..errors import EchoslideError
from ..imaging.io.pictures import png, read_picture
from ..review.decisions import now
from ..review.patient import Patient, tidy
from ..thyroid.identify import Gallery, Matcher, Search, identify
from ..thyroid.lobe import Lobe
from ..thyroid.template import FEATURE_VERSION, Acquisition, Template
from . import audit, patients
from .store import Store
from .tables import people, state, templates
from .users import User


@dataclass(frozen=True)
class Entry:
    """One enrolled scan."""

    person: str  # the label of their record
    key: str
    view: Acquisition
    consent: dict[str, str]  # "at" and "recorded_by"


@dataclass(frozen=True)
class Enrolment:
    person: str
    scans: int  # that the person now has
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class Snapshot:
    changes: int
    entries: list[Entry]
    gallery: Gallery  # in the order of `entries`

    def key_of(self, person: str) -> str:
        for entry in self.entries:
            if entry.person == person:
                return entry.key
        raise patients.unknown()


class Registry:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._snapshot = Snapshot(-1, [], Gallery([], []))

    def enrol(self, patient: Patient, lobe: Lobe, template: Template, consent: bool, by: User) -> Enrolment:
        """Add a scan to a new or a known person."""
        if not consent:
            raise EchoslideError("Enrolment needs the person's consent to be recorded.")
        if not patient.named:
            raise EchoslideError("Enrolment needs the patient's name or id.")
        given = {"at": now(), "recorded_by": by.name}
        record = _features(template) | {
            "view": dataclasses.asdict(template.view),
            "digest": template.digest,
            "outline": lobe.outline.tolist(),
            "consent": given,
        }
        with self.store.transaction() as connection:
            entered = patients.enter(self.store, connection, patient)
            before, person = self._current(connection), entered.patient.label
            warnings = _warnings(before.gallery, person, template)
            row = {"person": entered.key, "feature_version": FEATURE_VERSION, "sealed": self.store.seal(record)}
            connection.execute(templates.insert().values(**row, sealed_lobe=self.store.key.seal(png(lobe.pixels))))
            connection.execute(state.update().values(changes=before.changes + 1))
            audit.record(self.store, connection, by, "enrolled", entered.key)
        gallery = Gallery([*before.gallery.people, person], [*before.gallery.templates, template])
        entries = [*before.entries, Entry(person, entered.key, template.view, given)]
        self._snapshot = Snapshot(before.changes + 1, entries, gallery)
        return Enrolment(person, gallery.people.count(person), warnings)

    def snapshot(self) -> Snapshot:
        with self.store.transaction() as connection:
            return self._current(connection)

    def patient_called(self, text: str) -> Patient:
        """Whom a command means by a name or a number: someone on record, or else a new person of that name."""
        with self.store.transaction() as connection:
            record = patients.called(self.store, connection, text)
        return record.patient if record else Patient(tidy(text))

    def identify(self, probe: Template, by: User, method: Matcher = "best") -> Search:
        snapshot = self.snapshot()
        found = identify(snapshot.gallery, probe, method)
        audit.note(self.store, by, "searched", found.person and snapshot.key_of(found.person), found.decision)
        return found

    def verify(self, patient: Patient, probe: Template, by: User) -> Search:
        """Is this scan from this person?"""
        with self.store.transaction() as connection:
            record, gallery = patients.find(self.store, connection, patient), self._current(connection).gallery
        if record is None or record.patient.contradicts(patient) or record.patient.label not in gallery.people:
            raise patients.unknown()
        found = identify(gallery.only(record.patient.label), probe)
        audit.note(self.store, by, "verified", record.key, found.decision)
        return found

    def lobe(self, person: str, digest: str) -> Lobe:
        """The stored picture of one of a person's scans."""
        query = sa.select(templates).where(templates.c.person == self.snapshot().key_of(person))
        with self.store.transaction() as connection:
            rows = connection.execute(query).all()
        for row in rows:
            if (record := self.store.unseal(row.sealed))["digest"] == digest:
                return self._lobe(row.sealed_lobe, record)
        raise patients.unknown()

    def _lobe(self, sealed: bytes, record: dict[str, Any]) -> Lobe:
        return Lobe.cut(read_picture("lobe", self.store.key.open(sealed)).pixels, np.array(record["outline"]))

    def _current(self, connection: sa.Connection) -> Snapshot:
        """The registry in memory, read again only if this or another process has changed it."""
        changes = connection.execute(sa.select(state.c.changes)).scalar_one()
        if changes == (known := self._snapshot).changes:
            return known
        self._rebuild_outdated(connection)
        entries, found = [], []
        query = sa.select(templates.c.sealed, people.c.tag, people.c.sealed).join(people).order_by(templates.c.id)
        for sealed, key, details in connection.execute(query):
            record = self.store.unseal(sealed)
            view, windows = Acquisition(**record["view"]), np.array(record["windows"]).reshape(-1, 9)
            entries.append(
                Entry(patients.from_row(self.store, key, details).patient.label, key, view, record["consent"])
            )
            found.append(Template(np.array(record["signature"]), windows, view, record["digest"]))
        self._snapshot = known = Snapshot(changes, entries, Gallery([entry.person for entry in entries], found))
        return known

    def _rebuild_outdated(self, connection: sa.Connection) -> None:
        """Features of another version cannot be compared with today's, so they are measured again from the lobe."""
        for row in connection.execute(sa.select(templates).where(templates.c.feature_version != FEATURE_VERSION)).all():
            record = self.store.unseal(row.sealed)
            record |= _features(Template.of(self._lobe(row.sealed_lobe, record), Acquisition(), ""))
            rebuilt = {"sealed": self.store.seal(record), "feature_version": FEATURE_VERSION}
            connection.execute(templates.update().where(templates.c.id == row.id).values(rebuilt))


def _features(template: Template) -> dict[str, Any]:
    return {"signature": template.signature.tolist(), "windows": template.windows.tolist()}


def _warnings(gallery: Gallery, person: str, template: Template) -> tuple[str, ...]:
    if (owner := gallery.digests.get(template.digest)) is not None:
        return (f"This same image is already enrolled, for {owner}.",)
    found = identify(gallery, template)
    if found.person not in (None, person):
        return (f"This scan matches {found.person}, who is already enrolled. Check that they are two people.",)
    if person in gallery.people:
        return (f"{person} was already enrolled, and this scan was added to theirs.",)
    return ()
