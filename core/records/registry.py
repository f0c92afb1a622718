"""Enrolled people and their thyroid templates."""

import contextlib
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
from .key import Damaged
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
    damaged: dict[int, str]  # the scans that are left out, each by its number, with whose it is

    def key_of(self, person: str) -> str:
        for entry in self.entries:
            if entry.person == person:
                return entry.key
        raise patients.Unknown


class Registry:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._snapshot = Snapshot(-1, [], Gallery([], []), {})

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
            theirs = before.gallery.only(person).templates if person in before.gallery.people else []
            if any(_is_same_lobe(template, earlier) for earlier in theirs):
                return Enrolment(person, len(theirs), (f"This same image is already enrolled, for {person}.",))
            row = {"person": entered.key, "feature_version": FEATURE_VERSION, "sealed": self.store.seal(record)}
            connection.execute(templates.insert().values(**row, sealed_lobe=self.store.key.seal(png(lobe.pixels))))
            connection.execute(state.update().values(changes=before.changes + 1))
            audit.record(self.store, connection, by, "enrolled", entered.key)
        gallery = Gallery([*before.gallery.people, person], [*before.gallery.templates, template])
        entries = [*before.entries, Entry(person, entered.key, template.view, given)]
        self._snapshot = Snapshot(before.changes + 1, entries, gallery, before.damaged)
        return Enrolment(person, gallery.people.count(person), warnings)

    def snapshot(self) -> Snapshot:
        with self.store.reading() as connection:
            if _changes(connection) == (known := self._snapshot).changes:
                return known
            if not connection.scalar(sa.select(templates.c.id).where(_outdated()).limit(1)):
                return self._read(connection)
        with self.store.transaction() as connection:
            return self._current(connection)

    def delete_damaged(self, number: int, by: User) -> None:
        """One enrolled scan. A sound one goes only with its person."""
        audit.require_administrator(self.store, by, "delete an enrolled scan")
        with self.store.transaction() as connection:
            row = connection.execute(sa.select(templates).where(templates.c.id == number)).first()
            if row is None or all(map(self.store.key.opens, (row.sealed, row.sealed_lobe))):
                raise EchoslideError(f"There is no damaged scan-{number}.")
            connection.execute(templates.delete().where(templates.c.id == number))
            connection.execute(state.update().values(changes=state.c.changes + 1))
            audit.record(self.store, connection, by, "deleted a damaged scan", row.person, f"scan-{number}")

    def patient_called(self, text: str) -> Patient:
        """Whom a command means by a name or a number: someone on record, or else a new person of that name."""
        with self.store.reading() as connection:
            return patients.called(self.store, connection, text) or Patient(tidy(text))

    def identify(self, probe: Template, by: User, method: Matcher = "best") -> Search:
        snapshot = self.snapshot()
        found = identify(snapshot.gallery, probe, method)
        audit.note(self.store, by, "searched", found.person and snapshot.key_of(found.person), found.decision)
        return _mindful(found, snapshot.damaged)

    def verify(self, patient: Patient, probe: Template, by: User) -> Search:
        """Is this scan from this person?"""
        snapshot = self.snapshot()
        with self.store.reading() as connection:
            record, gallery = patients.find(self.store, connection, patient), snapshot.gallery
        theirs = {
            number: whose for number, whose in snapshot.damaged.items() if record and whose == record.patient.label
        }
        if theirs and record and record.patient.label not in gallery.people:
            raise Damaged(damaged_scans(theirs))
        if record is None or record.patient.contradicts(patient) or record.patient.label not in gallery.people:
            raise patients.Unknown
        found = identify(gallery.only(record.patient.label), probe)
        audit.note(self.store, by, "verified", record.key, found.decision)
        return _mindful(found, theirs)

    def lobe(self, person: str, digest: str) -> Lobe:
        """The stored picture of one of a person's scans."""
        query = sa.select(templates).where(templates.c.person == self.snapshot().key_of(person))
        with self.store.reading() as connection:
            rows = connection.execute(query).all()
        for row in rows:
            if self.store.key.opens(row.sealed) and (record := self.store.unseal(row.sealed))["digest"] == digest:
                if not self.store.key.opens(row.sealed_lobe):
                    raise Damaged(f"The picture of {damaged_scans({row.id: person})}")
                return self._lobe(row.sealed_lobe, record)
        raise patients.Unknown

    def _lobe(self, sealed: bytes, record: dict[str, Any]) -> Lobe:
        return Lobe.cut(read_picture("lobe", self.store.key.open(sealed)).pixels, np.array(record["outline"]))

    def _current(self, connection: sa.Connection) -> Snapshot:
        """The registry in memory, read again only if this or another process has changed it."""
        if _changes(connection) == (known := self._snapshot).changes:
            return known
        self._rebuild_outdated(connection)
        return self._read(connection)

    def _read(self, connection: sa.Connection) -> Snapshot:
        entries, found, damaged = [], [], {}
        columns = (templates.c.id, templates.c.sealed, _outdated(), people.c.tag, people.c.sealed)
        query = sa.select(*columns).select_from(templates.join(people)).order_by(templates.c.id)
        for number, sealed, outdated, key, details in connection.execute(query):
            person = patients.from_row(self.store, key, details).patient.label
            if outdated or not self.store.key.opens(sealed):  # only damage keeps one from being measured again
                damaged[number] = person
                continue
            record = self.store.unseal(sealed)
            view, windows = Acquisition(**record["view"]), np.array(record["windows"]).reshape(-1, 9)
            entries.append(Entry(person, key, view, record["consent"]))
            found.append(Template(np.array(record["signature"]), windows, view, record["digest"]))
        gallery = Gallery([entry.person for entry in entries], found)
        self._snapshot = known = Snapshot(_changes(connection), entries, gallery, damaged)
        return known

    def _rebuild_outdated(self, connection: sa.Connection) -> None:
        """Features of another version cannot be compared with today's, so they are measured again from the lobe."""
        for row in connection.execute(sa.select(templates).where(_outdated())).all():
            with contextlib.suppress(Damaged):
                record = self.store.unseal(row.sealed)
                record |= _features(Template.of(self._lobe(row.sealed_lobe, record), Acquisition(), ""))
                rebuilt = {"sealed": self.store.seal(record), "feature_version": FEATURE_VERSION}
                connection.execute(templates.update().where(templates.c.id == row.id).values(rebuilt))


def damaged_scans(damaged: dict[int, str]) -> str:
    return "; ".join(f"scan-{number} of {person}" for number, person in damaged.items())


def _mindful(search: Search, damaged: dict[int, str]) -> Search:
    """Otherwise "no match" would seem to speak for the scans that could not be read."""
    if not damaged:
        return search
    return dataclasses.replace(search, reason=f"{search.reason} Left out as damaged: {damaged_scans(damaged)}.")


def _changes(connection: sa.Connection) -> int:
    return int(connection.execute(sa.select(state.c.changes)).scalar_one())


def _outdated() -> sa.ColumnElement[bool]:
    return templates.c.feature_version != FEATURE_VERSION


def _is_same_lobe(one: Template, other: Template) -> bool:
    """One transverse picture can show both lobes, and each may be enrolled."""
    return one.digest == other.digest and "lobe" not in one.view.differences(other.view)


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
