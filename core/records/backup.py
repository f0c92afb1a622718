"""A backup is a SQLite store of the same sealed rows, whichever database they came from. The key is not in it.

Every copy made on the way has no name in any folder, so it goes with the process however that ends.
"""

import contextlib
import logging
import os
import sqlite3
import tempfile
import weakref
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import sqlalchemy as sa

from ..errors import EchoslideError
from ..imaging.io.writing import write_whole
from ..settings import settings
from . import audit, damage, engines, tables
from .key import Damaged, Key
from .store import FILE, REVISION, Store, WrongKey, is_empty
from .users import User

KEY_ADVICE = (
    "Nobody can open it without the key, which is the file `key` in the records folder, or ECHOSLIDE_KEY. "
    "Keep a copy of the key, apart from the backup."
)
_SQLITE = b"SQLite format 3\0"


@dataclass(frozen=True)
class Backup:
    """It is gone once its file is closed."""

    file: IO[bytes]
    damaged: list[str]  # records that were so already. They are in it as they are


def take(store: Store, by: User, folder: Path) -> Backup:
    """A copy of one moment, on the disk of `folder`, read back and checked. Saves go on meanwhile."""
    audit.require_administrator(store, by, "back up the records")
    with contextlib.ExitStack() as on_failure:
        try:
            file, connection = _nameless_database(folder)
        except OSError as error:
            raise EchoslideError(f"A backup cannot be written in {folder}: {error.strerror}.") from error
        on_failure.enter_context(file)
        with contextlib.closing(connection), _blamed(f"No backup was made in {folder}."):
            copy = Store(engines.single(lambda: connection), lambda new: store.key)
            with store.reading() as reading, copy.transaction() as writing:
                _copy(reading, writing)
                audit.record(copy, writing, by, "made a backup")
            with copy.transaction() as writing:
                found = damage.examine(copy, writing)
                writing.execute(tables.state.update().values(sealed=store.key.seal(found.digest.encode())))
        on_failure.pop_all()
    try:
        audit.note(store, by, "made a backup")
    except EchoslideError as error:  # a full or read-only disk, which is when a backup is needed most
        logging.getLogger(__name__).warning("Only the backup's own audit trail says that it was made. %s", error)
    return Backup(file, found.damaged)


def backup(store: Store, path: Path, by: User) -> list[str]:
    """The file appears whole or not at all. Gives the names of any damaged records."""
    if path.exists():
        raise EchoslideError(f"{path} already exists. Choose another name.")
    taken = take(store, by, path.parent)
    with taken.file:
        write_whole(path, taken.file, 0o600)
    return taken.damaged


def records_to_back_up() -> Store:
    """Those of an earlier format cannot be migrated where they lie if their disk is full, so a copy of them is."""
    try:
        return Store.at()
    except EchoslideError:
        home = settings().home
        if settings().database or not (home / FILE).is_file():
            raise
        with _blamed(f"The records in {home} cannot be read."):
            return _read_only(engines.reader(home / FILE), lambda new: Key.of(home, may_create=False))


def restore(path: Path, by: User) -> list[str]:
    """Into records that are still empty, with the backup's own key in place. Gives the names of any damaged records."""
    by.require_administrator("restore the records")
    with path.open("rb") as file:
        if file.read(len(_SQLITE)) != _SQLITE:
            raise EchoslideError(f"{path} is not an Echoslide backup.")
    key = Key.of(settings().home, may_create=False)

    def existing_key(new: bool) -> Key:
        if new:
            raise EchoslideError("It is not an Echoslide backup.")
        return key

    with contextlib.ExitStack() as stack:
        with _blamed(f"Nothing was restored from {path}."):
            source = stack.enter_context(contextlib.closing(_read_only(engines.unchanging(path), existing_key)))
            damaged = _verified(source)
        store = stack.enter_context(contextlib.closing(Store.at(any_key_if_empty=True)))
        with source.reading() as reading, store.transaction() as writing:
            if not is_empty(writing):
                raise EchoslideError("These records are not empty, and a restore would mix two sets. Use a new home.")
            writing.execute(tables.microscopes.delete())
            writing.execute(tables.clinic.delete())
            _copy(reading, writing, renumbered=tables.audit)  # it may have entries of its own
            writing.execute(tables.state.update().values(changes=tables.state.c.changes + 1))
            audit.record(store, writing, by, "restored a backup")
    return damaged


def _verified(source: Store) -> list[str]:
    with source.reading() as connection:
        found, sealed = damage.examine(source, connection), connection.scalar(sa.select(tables.state.c.sealed))
    with contextlib.suppress(Damaged):
        written = source.key.open(sealed or b"").decode()  # it is empty in a backup of format 0001
        if written and written != found.digest:
            raise EchoslideError("Rows in it have been lost or changed since it was made. Use another backup.")
    return found.damaged


def _copy(reading: sa.Connection, writing: sa.Connection, renumbered: sa.Table | None = None) -> None:
    for table in damage.NAMES:
        columns = [column for column in table.columns if not (table is renumbered and column.primary_key)]
        query = sa.select(*columns).order_by(*table.primary_key).execution_options(yield_per=8)
        for rows in reading.execute(query).mappings().partitions():
            writing.execute(table.insert(), list(map(dict, rows)))
    if writing.dialect.name == "postgresql":
        writing.exec_driver_sql("SELECT setval(pg_get_serial_sequence('templates', 'id'), max(id)) FROM templates")


def _nameless_database(folder: Path) -> tuple[IO[bytes], sqlite3.Connection]:
    """SQLite opens files only by name, so this one has a name while it is still empty."""
    descriptor, name = tempfile.mkstemp(dir=folder, suffix=".partial")
    file, connection = os.fdopen(descriptor, "rb"), engines.connect(name)
    connection.execute("PRAGMA journal_mode = MEMORY")
    try:
        Path(name).unlink()
    except PermissionError:  # Windows keeps the name of a file that is open
        weakref.finalize(file, Path(name).unlink)
    return file, connection


def _read_only(connection: sqlite3.Connection, find_key: Callable[[bool], Key]) -> Store:
    """One of an earlier format is migrated in SQLite's own temporary database, which has no name either."""
    current = connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'alembic_version'").fetchall() and (
        connection.execute("SELECT version_num FROM alembic_version").fetchall() == [(REVISION,)]
    )
    if current:
        return Store(engines.single(lambda: connection), find_key)
    copy = engines.connect("")
    with contextlib.closing(connection):
        connection.backup(copy)
    return Store(engines.single(lambda: copy), find_key)


@contextlib.contextmanager
def _blamed(outcome: str) -> Iterator[None]:
    try:
        yield
    except WrongKey as error:
        where = "ECHOSLIDE_KEY" if settings().key else settings().home / "key"
        raise EchoslideError(f"{outcome} {error} Put their own key in place of the one in {where}.") from error
    except EchoslideError as error:
        raise EchoslideError(f"{outcome} {error}") from error
    except (sqlite3.Error, sa.exc.SQLAlchemyError, TypeError, UnicodeError) as error:  # a flipped bit can give any
        raise EchoslideError(f"{outcome} The file is damaged.") from error
