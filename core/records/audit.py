"""Who did what. A patient is named by their key, so erasing them leaves the trail whole and nameless."""

import sqlalchemy as sa

from ..review.decisions import now
from ..review.patient import Patient
from . import patients
from .store import Store
from .tables import audit, people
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


def exported(store: Store, by: User, patient: Patient, file: str, named: bool) -> None:
    """The patient goes on record if they are not, so that the trail can say whose report it was."""
    with store.transaction() as connection:
        known = patients.find(store, connection, patient)
        key = known.key if known else patients.key_of(store, connection, patient)
        record(store, connection, by, "exported with identifiers" if named else "exported", key, file)


def trail(store: Store, by: User, most: int | None = None) -> list[dict[str, str]]:
    """Newest first."""
    by.require_administrator("read the audit trail")
    with store.reading() as connection:
        known = connection.execute(sa.select(people.c.tag, people.c.sealed)).all()
        rows = connection.scalars(sa.select(audit.c.sealed).order_by(audit.c.id.desc()).limit(most)).all()
    labels = {key: patients.from_row(store, key, sealed).patient.label for key, sealed in known}

    def label(key: str | None) -> str:
        return labels.get(key, f"({key[:8]})") if key else ""

    return [entry | {"person": label(entry["person"])} for entry in map(store.unseal, rows)]
