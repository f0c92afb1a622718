"""The patients on record. Cases, enrolments and the audit trail refer to each by a key that never changes."""

import contextlib
import secrets
from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from ..errors import EchoslideError
from ..review.patient import Patient, folded, name_in_any_order, tidy
from . import codec
from .key import Damaged
from .listings import Listing
from .store import Store
from .tables import people, revisions, state


class Unknown(EchoslideError):
    def __init__(self) -> None:
        super().__init__("Nobody is enrolled or on record under that name. Check it against the list of people.")


@dataclass(frozen=True)
class PatientRecord:
    key: str
    patient: Patient
    damaged: bool = False

    def require_agrees_with(self, patient: Patient) -> None:
        if self.patient.contradicts(patient):
            raise EchoslideError(f"That id is on record as {self.patient.label}. Correct the patient, or the record.")


def from_row(store: Store, key: str, sealed: bytes) -> PatientRecord:
    """A damaged one is given a name that says so, under which it can be corrected or erased."""
    try:
        stored = store.unseal(sealed)
    except Damaged:
        return PatientRecord(key, Patient(f"Damaged patient record {key[:8]}"), damaged=True)
    # Format 0001 kept one line of text, which is taken as the name.
    return PatientRecord(key, Patient(stored) if isinstance(stored, str) else codec.decode(stored, Patient))


def on_record(store: Store, connection: sa.Connection) -> list[PatientRecord]:
    return sorted(_where(store, connection, sa.true()), key=lambda record: record.patient.label.casefold())


def everyone(store: Store) -> list[PatientRecord]:
    with store.reading() as connection:
        return on_record(store, connection)


def find(store: Store, connection: sa.Connection, patient: Patient) -> PatientRecord | None:
    """The record of this very person. A damaged one is still known by its id."""
    if not patient.named:
        return None
    found = _by_tags(store, connection, "" if patient.id else patient.name, patient.id)
    return next((record for record in found if patient.id or record.patient.is_same(patient)), None)


def record_of(store: Store, patient: Patient) -> PatientRecord:
    with store.reading() as connection:
        if (record := find(store, connection, patient)) is None:
            raise Unknown
    return record


def alike(store: Store, patient: Patient) -> list[Patient]:
    """Those on record with this id, or with this name in any spelling, whom a user may have meant."""
    with store.reading() as connection:
        return [record.patient for record in _by_tags(store, connection, patient.name, patient.id)]


def damaged_under(store: Store, connection: sa.Connection, name: str, number: str) -> list[PatientRecord]:
    """The records that cannot be read, and that had this name or this id."""
    return [record for record in _by_tags(store, connection, name, number) if record.damaged]


def called(store: Store, connection: sa.Connection, text: str) -> Patient | None:
    """The one person on record whom a command means."""
    text = tidy(text)
    is_label = text.startswith("ID ") or ", ID " in text or ", born " in text
    found = on_record(store, connection) if is_label else _by_tags(store, connection, text, text)
    return one_called(text, [record.patient for record in found])


def one_called(text: str, among: Sequence[Patient]) -> Patient | None:
    """By an id, a name, or a whole label as the lists give it."""
    if not (text := tidy(text).casefold()):
        raise EchoslideError("Give the person's name or number.")
    found = [patient for patient in among if text in (patient.id.casefold(), patient.name.casefold())]
    found = found or [patient for patient in among if text == patient.label.casefold()]
    found = found or [patient for patient in among if patient.name and folded(text) == folded(patient.name)]
    if len(found) > 1:
        labels = "; ".join(patient.label for patient in found)
        raise EchoslideError(f"{len(found)} people on record answer to that: {labels}. Give the id, or use the app.")
    return found[0] if found else None


def enter(store: Store, connection: sa.Connection, patient: Patient) -> PatientRecord:
    """Their record, which is made if they are new and gains any detail that it lacked."""
    record = find(store, connection, patient)
    if record is None:
        record = PatientRecord(secrets.token_hex(32), patient)
        connection.execute(people.insert().values(tag=record.key, **_columns(store, patient)))
        return record
    record.require_agrees_with(patient)
    known = record.patient
    fuller = Patient(known.name or patient.name, known.id, known.birth_date or patient.birth_date)
    return record if fuller == known else _rewrite(store, connection, record.key, fuller)


def of_case(store: Store, connection: sa.Connection, patient: Patient, case_id: str) -> PatientRecord | None:
    """The record that a case was filed under when it was saved with these very details.

    It stays with that person when their record is corrected, even if someone else is then given the old id.
    """
    query = sa.select(revisions.c.person, revisions.c.sealed_listing).where(revisions.c.case == case_id)
    for row in connection.execute(query.order_by(revisions.c.number.desc())).all():
        with contextlib.suppress(Damaged):
            if row.person and Listing.from_document(store.unseal(row.sealed_listing)).patient == patient:
                return _where(store, connection, people.c.tag == row.person)[0]
    return None


def key_of(store: Store, connection: sa.Connection, patient: Patient, case_id: str | None = None) -> str | None:
    """For filing something under them. None for a case that names nobody."""
    if not patient.named:
        return None
    filed = of_case(store, connection, patient, case_id) if case_id else None
    return (filed or enter(store, connection, patient)).key


def correct(
    store: Store, connection: sa.Connection, patient: Patient, seen: PatientRecord | None = None
) -> PatientRecord:
    """Put these details in place of the record that was on screen, or else of the one under the same id."""
    if not patient.named:
        raise EchoslideError("A patient needs a name or an id.")
    holder = find(store, connection, patient)
    if (record := seen or holder) is None:
        raise Unknown
    if _where(store, connection, people.c.tag == record.key) != [record]:
        raise EchoslideError("That record has been changed or erased since it was shown, so nothing was done.")
    if holder and holder.key != record.key:
        raise EchoslideError(f"Those details are on record for someone else: {holder.patient.label}.")
    return _rewrite(store, connection, record.key, patient)


def _rewrite(store: Store, connection: sa.Connection, key: str, patient: Patient) -> PatientRecord:
    connection.execute(people.update().where(people.c.tag == key).values(_columns(store, patient)))
    connection.execute(state.update().values(changes=state.c.changes + 1))
    return PatientRecord(key, patient)


def _name_tag(store: Store, name: str) -> str:
    return store.key.tag(name_in_any_order(name))


def _id_tag(store: Store, number: str) -> str:
    return store.key.tag(number.casefold())


def _columns(store: Store, patient: Patient) -> dict[str, object]:
    return {
        "name_tag": _name_tag(store, patient.name) if patient.name else None,
        "id_tag": _id_tag(store, patient.id) if patient.id else None,
        "sealed": store.seal(codec.encode(patient)),
    }


def _by_tags(store: Store, connection: sa.Connection, name: str, number: str) -> list[PatientRecord]:
    either = (people.c.name_tag == _name_tag(store, name)) | (people.c.id_tag == _id_tag(store, number))
    return _where(store, connection, either)


def _where(store: Store, connection: sa.Connection, condition: sa.ColumnElement[bool]) -> list[PatientRecord]:
    rows = connection.execute(sa.select(people.c.tag, people.c.sealed).where(condition))
    return [from_row(store, key, sealed) for key, sealed in rows]
