"""Finding the rows that no longer open, and saying which records they are."""

import hashlib
from dataclasses import dataclass

import sqlalchemy as sa

from ..errors import EchoslideError
from . import tables
from .store import Store

# Every table that is worth keeping, with what a user would call one of its rows.
NAMES = {
    tables.people: "patient record {tag:.8}",
    tables.templates: "scan-{id}",
    tables.cases: "case {id}",
    tables.revisions: "revision {number} of case {case}",
    tables.images: "a picture of case {case}",
    tables.drafts: "draft {id}",
    tables.draft_images: "a picture of draft {case}",
    tables.deliveries: "delivery {number} of case {case}",
    tables.inbox: "study {id:.12} of the inbox",
    tables.inbox_files: "a picture of study {study:.12} of the inbox",
    tables.inbox_parts: "a picture in the inbox",
    tables.clinic: "the clinic's settings",
    tables.audit: "audit entry {id}",
    tables.microscopes: "a microscope's calibration",
}


@dataclass(frozen=True)
class Examination:
    damaged: list[str]  # the records' names
    digest: str  # of which rows there are, and of all in them that no seal vouches for


def examine(store: Store, connection: sa.Connection) -> Examination:
    """Reads every row of a SQLite store. Raises if the file's own structure is broken."""
    if connection.exec_driver_sql("PRAGMA integrity_check(1)").scalar() != "ok":
        raise EchoslideError("Its tables and their indexes disagree.")
    damaged, digest = [], hashlib.sha256()
    for table, name in NAMES.items():
        rows = connection.execute(sa.select(table).order_by(*table.primary_key).execution_options(yield_per=8))
        for row in rows.mappings():
            plain = {column: value for column, value in row.items() if not column.startswith("sealed")}
            digest.update(repr((table.name, *plain.values())).encode())
            if not all(store.key.opens(row[column]) for column in row if column not in plain):
                damaged.append(name.format(**plain))
    return Examination(damaged, digest.hexdigest())


def notice(damaged: list[str]) -> str:
    return f"Damaged, and cannot be read: {'; '.join(damaged)}. All other records are whole."
