"""Erasing all that is held on one person."""

import sqlalchemy as sa

from ..review.patient import Patient, tidy
from . import audit, cases, documents, drafts, patients, tables
from .store import Store
from .users import User


def forget(store: Store, person: Patient | str, by: User) -> dict[str, int]:
    """With their templates, drafts, images and every revision of their cases. Gives how many of each that was.

    Text is an id or a name, as a command gives it.
    """
    by.require_administrator("erase a person")
    with store.erasing() as connection:
        if isinstance(person, str):
            record = patients.called(store, connection, person)
            spellings = [record.patient] if record else [Patient(name=tidy(person)), Patient(id=tidy(person))]
        else:
            record, spellings = patients.find(store, connection, person), [person]
        unsaved = sum(drafts.remove_those_of(store, connection, patient) for patient in spellings)
        if not (record or unsaved):
            raise patients.unknown()
        scans, saved = _remove_filed(connection, record.key) if record else (0, 0)
        for table in (tables.revisions, tables.drafts):
            _remove_from_logs(store, connection, table, spellings)
        audit.record(store, connection, by, "erased a person", record.key if record else None)
    return {"scans_erased": scans, "cases_erased": saved, "drafts_erased": unsaved}


def _remove_filed(connection: sa.Connection, key: str) -> tuple[int, int]:
    """Gives the numbers of enrolled scans and of cases."""
    scans = connection.execute(tables.templates.delete().where(tables.templates.c.person == key)).rowcount
    saved = cases.remove(connection, tables.cases.c.person == key)
    # Earlier revisions of a case that has since been moved to someone else.
    connection.execute(tables.revisions.delete().where(tables.revisions.c.person == key))
    connection.execute(tables.people.delete().where(tables.people.c.tag == key))
    connection.execute(tables.state.update().values(changes=tables.state.c.changes + 1))
    return scans, saved


def _remove_from_logs(store: Store, connection: sa.Connection, table: sa.Table, erased: list[Patient]) -> None:
    """From other people's cases on which the name was once typed. Their findings and signatures are not touched."""
    for key in connection.execute(sa.select(*table.primary_key)).all():
        row = sa.tuple_(*table.primary_key) == tuple(key)
        document = store.unseal(connection.execute(sa.select(table.c.sealed).where(row)).scalar_one())
        if (cleaned := documents.without_earlier_names(document, erased)) != document:
            connection.execute(table.update().where(row).values(sealed=store.seal(cleaned)))
