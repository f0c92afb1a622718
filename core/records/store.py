"""An encrypted database, SQLite or PostgreSQL, brought up to date when it is opened."""

import contextlib
import json
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from ..errors import EchoslideError
from ..settings import settings
from . import engines, tables
from .key import Key

REVISION = "0002"
FILE = "records.sqlite"
# Transactions take turns, across servers too, so that each sees all that came before it.
_BEGIN = {"sqlite": "BEGIN IMMEDIATE", "postgresql": "SELECT pg_advisory_xact_lock(19770615)"}
_BEGIN_READING = {"sqlite": "BEGIN", "postgresql": "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY"}
# Erasure rewrites these in PostgreSQL, and a snapshot from before a rewrite would find them empty. So a reader
# claims them first, in the same order as erasure does. That claim holds up no save.
_REWRITTEN: tuple[str, ...] = ("people", "templates", "cases", "revisions", "images", "drafts", "draft_images")
_REWRITTEN += ("inbox", "inbox_files", "inbox_parts")
_LOG_WAIT_SECONDS = 300
_migrating = threading.Lock()  # Alembic keeps its connection in a global


class WrongKey(EchoslideError):
    def __init__(self) -> None:
        super().__init__("The key does not open these records: it is the wrong one, or they are damaged.")


class Store:
    def __init__(
        self,
        engine: sa.Engine,
        find_key: Callable[[bool], Key],
        readers: sa.Engine | None = None,
        any_key_if_empty: bool = False,
    ) -> None:
        """`find_key` is told whether the store is new. Without `readers`, reads take their turn on `engine`.

        Opening writes nothing unless the tables have to be made or migrated.
        """
        self._engine, self._readers, self._turn = engine, readers, threading.Lock()
        with self._snapshot() as connection:
            if _revision(connection) == REVISION:
                self.key = find_key(False)
                if self._key_fits(connection):
                    return
                if not any_key_if_empty:
                    raise WrongKey
        with self._writing() as connection:
            revision = _revision(connection)
            self.key = find_key(not revision)
            fits = bool(revision) and self._key_fits(connection)
            if revision and not fits and not any_key_if_empty:
                raise WrongKey
            if revision != REVISION:
                _migrate(connection, self)
            if not fits:
                self._start_afresh(connection)

    def _key_fits(self, connection: sa.Connection) -> bool:
        """A second witness keeps one damaged row from shutting all the others."""
        witnesses = (sa.select(table.c.sealed).limit(1) for table in (tables.state, tables.audit))
        return any(self.key.opens(sealed) for query in witnesses for sealed in connection.scalars(query).all())

    def _start_afresh(self, connection: sa.Connection) -> None:
        if not is_empty(connection) or connection.scalar(sa.select(tables.drafts.c.id).limit(1)):
            raise WrongKey
        for table in reversed(tables.metadata.sorted_tables):
            connection.execute(table.delete())
        connection.execute(tables.state.insert().values(id=1, sealed=self.key.seal(b""), changes=0))

    @classmethod
    def at(cls, folder: Path | None = None, any_key_if_empty: bool = False) -> "Store":
        """In the database that `ECHOSLIDE_DATABASE` names, or else in the folder. The key is in the folder.

        With `any_key_if_empty`, records that were begun under another key, and hold nobody, take this key.
        """
        folder = folder or settings().home

        def find_key(new: bool) -> Key:
            return Key.of(folder, may_create=new)

        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if url := settings().database:
                engine = engines.postgresql(url)
                return cls(engine, find_key, engine, any_key_if_empty)
            return cls.in_file(folder / FILE, find_key, any_key_if_empty)
        except OSError as error:
            raise EchoslideError(f"The records in {folder} cannot be opened: {error.strerror}.") from error

    @classmethod
    def in_file(cls, path: Path, find_key: Callable[[bool], Key], any_key_if_empty: bool = False) -> "Store":
        if not path.exists():
            path.touch(0o600)
        return cls(engines.sqlite_writer(path), find_key, engines.sqlite_readers(path), any_key_if_empty)

    @classmethod
    def in_memory(cls) -> "Store":
        return cls(engines.single(lambda: engines.connect(":memory:")), lambda new: Key.throwaway())

    def size(self) -> int:
        """In bytes, of a SQLite store."""
        with self.reading() as connection:
            pages, free, page_bytes = (
                int(connection.exec_driver_sql(f"PRAGMA {name}").scalar_one())
                for name in ("page_count", "freelist_count", "page_size")
            )
        return (pages - free) * page_bytes

    def close(self) -> None:
        self._engine.dispose()

    @contextlib.contextmanager
    def transaction(self) -> Iterator[sa.Connection]:
        with self._writing() as connection:
            self._require_same_key(connection)
            yield connection

    def _require_same_key(self, connection: sa.Connection) -> None:
        """What was sealed under a key that a restore has replaced could never be read."""
        if not self._key_fits(connection):
            raise EchoslideError("The records have been restored under another key. Restart Echoslide to open them.")

    @contextlib.contextmanager
    def _writing(self) -> Iterator[sa.Connection]:
        with _explained(), self._turn, self._engine.begin() as connection:
            connection.exec_driver_sql(_BEGIN[self._engine.name])
            yield connection

    @contextlib.contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """One unchanging view of the records, which waits for no save and holds none up.

        Do not start a transaction or another reading inside it.
        """
        with self._snapshot() as connection:
            if self._engine.name == "postgresql":
                connection.exec_driver_sql(f"LOCK {', '.join(_REWRITTEN)} IN ACCESS SHARE MODE")
            self._require_same_key(connection)
            yield connection

    @contextlib.contextmanager
    def _snapshot(self) -> Iterator[sa.Connection]:
        turn = contextlib.nullcontext() if self._readers else self._turn
        with _explained(), turn, (self._readers or self._engine).begin() as connection:
            connection.exec_driver_sql(_BEGIN_READING[self._engine.name])
            yield connection

    @contextlib.contextmanager
    def erasing(self) -> Iterator[sa.Connection]:
        """A transaction after which the database's files hold nothing of the rows that it deleted."""
        with self.transaction() as connection:
            yield connection
            if self._engine.name == "postgresql":
                _rewrite_tables(connection)
        if self._engine.name == "sqlite":
            self._empty_log()

    def _empty_log(self) -> None:
        """SQLite has overwritten the rows only in its log. That waits for older readers, and saves go on meanwhile."""
        deadline = time.monotonic() + _LOG_WAIT_SECONDS
        while time.monotonic() < deadline:
            with _explained("The erasure itself is done."), self._turn, self._engine.connect() as connection:
                patience = connection.exec_driver_sql("PRAGMA busy_timeout").scalar()
                connection.exec_driver_sql("PRAGMA busy_timeout = 50")
                try:
                    busy = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
                finally:
                    connection.exec_driver_sql(f"PRAGMA busy_timeout = {patience}")
            if not busy:
                return
            time.sleep(0.2)
        raise EchoslideError(
            "The erasure is done, but another program is still reading the records as they were. "
            "The old rows are overwritten once it has stopped and Echoslide has been restarted."
        )

    def seal(self, value: Any) -> bytes:
        return self.key.seal(json.dumps(value, default=lambda number: number.item()).encode())

    def unseal(self, sealed: bytes) -> Any:
        return json.loads(self.key.open(sealed))


def is_empty(connection: sa.Connection) -> bool:
    """Of patients, saved cases and received studies."""
    held = (tables.people, tables.cases, tables.inbox)
    return not any(connection.execute(sa.select(table).limit(1)).first() for table in held)


@contextlib.contextmanager
def _explained(outcome: str = "Nothing was changed.") -> Iterator[None]:
    try:
        yield
    except sa.exc.DBAPIError as error:
        cause = str(error.orig).partition("\n")[0]
        raise EchoslideError(f"The records could not be read or saved: {cause}. {outcome}") from error


def _revision(connection: sa.Connection) -> str:
    """Of the tables. It is empty for a new store."""
    if not sa.inspect(connection).has_table("alembic_version"):
        return ""
    revision: str = connection.scalar(sa.text("SELECT version_num FROM alembic_version")) or ""
    if revision > REVISION:
        raise EchoslideError("A newer version of Echoslide wrote these records. Upgrade to open them.")
    return revision


def _rewrite_tables(connection: sa.Connection) -> None:
    """VACUUM FULL would carry over each deleted row that an older snapshot can still see. A change of type does not."""
    connection.exec_driver_sql(f"LOCK {', '.join(_REWRITTEN)} IN ACCESS EXCLUSIVE MODE")
    for name in _REWRITTEN:
        same = "revision TYPE integer USING revision + 0" if name == "cases" else "sealed TYPE bytea USING sealed || ''"
        connection.exec_driver_sql(f"ALTER TABLE {name} ALTER {same}")


def _migrate(connection: sa.Connection, store: Store) -> None:
    from alembic import command, config  # slow to import, and needed only once a version

    alembic = config.Config(attributes={"connection": connection, "store": store})
    alembic.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    with _migrating:
        command.upgrade(alembic, REVISION)
