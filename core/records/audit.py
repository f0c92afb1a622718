"""Who did what. A patient is named by their key, so erasing them leaves the trail whole and nameless."""

import sqlalchemy as sa

from ..review.decisions import now
from ..review.patient import Patient
from . import patients, tombstones
from .key import Damaged
from .listings import Target
from .patients import PatientRecord
from .store import Store
from .tables import audit
from .users import User


def record(
    store: Store, connection: sa.Connection, by: User, action: str, key: str | None = None, what: str = ""
) -> None:
    entry = {"at": now(), "by": by.name, "action": action, "person": key, "what": what}
    connection.execute(audit.insert().values(sealed=store.seal(entry)))


def note(store: Store, by: User, action: str, key: str | None = None, what: str = "") -> None:
    """For an action that changes no record."""
    with store.transaction() as connection:
        record(store, connection, by, action, key, what)


def note_about(store: Store, by: User, action: str, patient: Patient, what: str = "") -> None:
    with store.transaction() as connection:
        record(store, connection, by, action, key_for(store, connection, patient), what)


def require_administrator(store: Store, by: User, to: str) -> None:
    """A refusal goes in the trail. Call it outside any transaction, which the refusal would roll back."""
    if not by.administrator:
        note(store, by, "was refused", what=f"to {to}")
    by.require_administrator(to)


def exported(
    store: Store,
    by: User,
    patient: Patient,
    file: str,
    named: bool,
    case: Target | None = None,
    seen: int | None = None,
) -> None:
    """The patient goes on record if they are not, so that the trail can say whose report it was.

    `case` is the saved revision that it came from, and `seen` the last erasure that the open case knows of.
    """
    with store.transaction() as connection:
        tombstones.require_seen(connection, seen)
        key = key_for(store, connection, patient, case.id if case else None)
        source = f"{case.id}, revision {case.revision}" if case else "not a saved case"
        record(store, connection, by, "exported with identifiers" if named else "exported", key, f"{file} ({source})")


def key_for(store: Store, connection: sa.Connection, patient: Patient, case_id: str | None = None) -> str | None:
    """By which the trail names them. They go on record if they are not."""
    known = patients.find(store, connection, patient)
    return known.key if known else patients.key_of(store, connection, patient, case_id)


def correct_patient(store: Store, by: User, patient: Patient, seen: PatientRecord | None = None) -> None:
    """`patients.correct`, with its entry."""
    with store.transaction() as connection:
        corrected = patients.correct(store, connection, patient, seen)
        record(store, connection, by, "corrected a patient's details", corrected.key)


def trail(store: Store, by: User, most: int | None = None) -> list[dict[str, str]]:
    """Newest first."""
    require_administrator(store, by, "read the audit trail")
    with store.reading() as connection:
        labels = {known.key: known.patient.label for known in patients.on_record(store, connection)}
        rows = connection.execute(sa.select(audit).order_by(audit.c.id.desc()).limit(most)).all()

    def entry(number: int, sealed: bytes) -> dict[str, str]:
        try:
            stored: dict[str, str] = store.unseal(sealed)
        except Damaged:
            return {"at": "", "by": "", "action": "damaged", "person": "", "what": f"audit entry {number}"}
        key = stored["person"]
        return stored | {"person": labels.get(key, f"({key[:8]})") if key else ""}

    return [entry(*row) for row in rows]
