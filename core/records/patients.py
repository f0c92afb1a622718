"""The patients on record. Cases, enrolments and the audit trail refer to each by a key that never changes."""

import secrets
from dataclasses import dataclass

import sqlalchemy as sa

from ..errors import EchoslideError
from ..review.patient import Patient, tidy
from . import codec
from .store import Store
from .tables import people, state


@dataclass(frozen=True)
class PatientRecord:
    key: str
    patient: Patient


def from_row(store: Store, key: str, sealed: bytes) -> PatientRecord:
    stored = store.unseal(sealed)
    # Format 0001 kept one line of text, which is taken as the name.
    return PatientRecord(key, Patient(stored) if isinstance(stored, str) else codec.decode(stored, Patient))


def everyone(store: Store) -> list[PatientRecord]:
    with store.reading() as connection:
        return sorted(_where(store, connection, sa.true()), key=lambda record: record.patient.label.casefold())


def find(store: Store, connection: sa.Connection, patient: Patient) -> PatientRecord | None:
    """The record of this very person."""
    if not patient.named:
        return None
    column, text = (people.c.id_tag, patient.id) if patient.id else (people.c.name_tag, patient.name)
    found = _where(store, connection, column == _tag(store, text))
    return next((record for record in found if record.patient.is_same(patient)), None)


def alike(store: Store, patient: Patient) -> list[Patient]:
    """Those on record with this id or this name, whom a user may have meant."""
    with store.reading() as connection:
        return [record.patient for record in _by_tags(store, connection, patient.name, patient.id)]


def called(store: Store, connection: sa.Connection, text: str) -> PatientRecord | None:
    """The one person whom a command means by an id, a name, or a whole label as the lists give it."""
    if not (text := tidy(text)):
        raise EchoslideError("Give the person's name or number.")
    found = _by_tags(store, connection, text, text)
    if not found and (text.startswith("ID ") or ", ID " in text or ", born " in text):
        found = _where(store, connection, sa.true())
        return next((record for record in found if record.patient.label.casefold() == text.casefold()), None)
    if len(found) > 1:
        labels = "; ".join(record.patient.label for record in found)
        raise EchoslideError(f"{len(found)} people on record answer to that: {labels}. Give the id, or use the app.")
    return found[0] if found else None


def enter(store: Store, connection: sa.Connection, patient: Patient) -> PatientRecord:
    """Their record, which is made if they are new and gains any detail that it lacked."""
    record = find(store, connection, patient)
    if record is None:
        record = PatientRecord(secrets.token_hex(32), patient)
        connection.execute(people.insert().values(tag=record.key, **_columns(store, patient)))
        return record
    if record.patient.contradicts(patient):
        raise EchoslideError(f"That id is on record as {record.patient.label}. Correct the patient, or the record.")
    known = record.patient
    fuller = Patient(known.name or patient.name, known.id, known.birth_date or patient.birth_date)
    return record if fuller == known else _rewrite(store, connection, record.key, fuller)


def key_of(store: Store, connection: sa.Connection, patient: Patient) -> str | None:
    """For filing something under them. None for a case that names nobody."""
    return enter(store, connection, patient).key if patient.named else None


def correct(store: Store, connection: sa.Connection, patient: Patient) -> PatientRecord:
    """Put these details in place of those on record under the same id."""
    if (record := find(store, connection, patient)) is None:
        raise unknown()
    return _rewrite(store, connection, record.key, patient)


def unknown() -> EchoslideError:
    return EchoslideError("Nobody is enrolled or on record under that name. Check it against the list of people.")


def _rewrite(store: Store, connection: sa.Connection, key: str, patient: Patient) -> PatientRecord:
    connection.execute(people.update().where(people.c.tag == key).values(_columns(store, patient)))
    connection.execute(state.update().values(changes=state.c.changes + 1))
    return PatientRecord(key, patient)


def _tag(store: Store, text: str) -> str:
    return store.key.tag(text.casefold())


def _columns(store: Store, patient: Patient) -> dict[str, object]:
    return {
        "name_tag": _tag(store, patient.name) if patient.name else None,
        "id_tag": _tag(store, patient.id) if patient.id else None,
        "sealed": store.seal(codec.encode(patient)),
    }


def _by_tags(store: Store, connection: sa.Connection, name: str, number: str) -> list[PatientRecord]:
    return _where(
        store, connection, (people.c.name_tag == _tag(store, name)) | (people.c.id_tag == _tag(store, number))
    )


def _where(store: Store, connection: sa.Connection, condition: sa.ColumnElement[bool]) -> list[PatientRecord]:
    rows = connection.execute(sa.select(people.c.tag, people.c.sealed).where(condition))
    return [from_row(store, key, sealed) for key, sealed in rows]
