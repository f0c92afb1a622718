"""An encrypted database, SQLite or PostgreSQL, brought up to date when it is opened."""

import contextlib
import json
import sqlite3
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from ..errors import EchoslideError
from ..settings import settings
from . import tables
from .key import Key

REVISION = "0002"
# Transactions take turns, across servers too, so that each sees all that came before it.
_BEGIN = {"sqlite": "BEGIN IMMEDIATE", "postgresql": "SELECT pg_advisory_xact_lock(19770615)"}
_migrating = threading.Lock()  # Alembic keeps its connection in a global


class Store:
    def __init__(self, engine: sa.Engine, find_key: Callable[[bool], Key]) -> None:
        """`find_key` is told whether the store is new."""
        self._engine, self._turn = engine, threading.Lock()
        with self.transaction() as connection:
            new = not sa.inspect(connection).has_table("alembic_version")
            revision = "" if new else connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
            if revision > REVISION:
                raise EchoslideError("A newer version of Echoslide wrote these records. Upgrade to open them.")
            self.key = find_key(new)
            if not new:
                self.key.open(connection.execute(sa.select(tables.state.c.sealed)).scalar_one())
            if revision != REVISION:
                _migrate(connection, self)
            if new:
                connection.execute(tables.state.insert().values(id=1, sealed=self.key.seal(b""), changes=0))

    @classmethod
    def at(cls, folder: Path | None = None) -> "Store":
        """In the database that `ECHOSLIDE_DATABASE` names, or else in the folder. The key is in the folder."""
        folder = folder or settings().home

        def find_key(new: bool) -> Key:
            return Key.of(folder, may_create=new)

        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if url := settings().database:
                return cls(_postgresql(url), find_key)
            return cls.in_file(folder / "records.sqlite", find_key)
        except OSError as error:
            raise EchoslideError(f"The records in {folder} cannot be opened: {error.strerror}.") from error

    @classmethod
    def in_file(cls, path: Path, find_key: Callable[[bool], Key]) -> "Store":
        if not path.exists():
            path.touch(0o600)
        return cls(_sqlite(str(path)), find_key)

    @classmethod
    def in_memory(cls) -> "Store":
        return cls(_sqlite(None), lambda new: Key.throwaway())

    def close(self) -> None:
        self._engine.dispose()

    @contextlib.contextmanager
    def transaction(self) -> Iterator[sa.Connection]:
        try:
            with self._turn, self._engine.begin() as connection:
                connection.exec_driver_sql(_BEGIN[self._engine.name])
                yield connection
        except sa.exc.DBAPIError as error:
            cause = str(error.orig).partition("\n")[0]
            raise EchoslideError(f"The records could not be read or saved: {cause}. Nothing was changed.") from error

    def scrub(self) -> None:
        """Rewrite PostgreSQL's files without the deleted rows. SQLite has already overwritten them."""
        if self._engine.name == "postgresql":
            with self._turn, self._engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
                connection.exec_driver_sql(
                    "VACUUM FULL people, templates, cases, revisions, images, drafts, draft_images"
                )

    def seal(self, value: Any) -> bytes:
        return self.key.seal(json.dumps(value, default=lambda number: number.item()).encode())

    def unseal(self, sealed: bytes) -> Any:
        return json.loads(self.key.open(sealed))


def _sqlite(path: str | None) -> sa.Engine:
    def connect() -> sqlite3.Connection:
        # With no isolation level the store starts transactions itself, so that they cover migrations too.
        connection = sqlite3.connect(path or ":memory:", 30, isolation_level=None, check_same_thread=False)
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA secure_delete = ON")
        return connection

    return sa.create_engine("sqlite://", creator=connect, poolclass=sa.StaticPool, hide_parameters=True)


def _postgresql(url: str) -> sa.Engine:
    if not url.startswith(("postgresql://", "postgres://")):
        raise EchoslideError("ECHOSLIDE_DATABASE should be a URL such as postgresql://user@host/echoslide.")
    try:
        address = sa.make_url(url).set(drivername="postgresql+psycopg")
        return sa.create_engine(address, pool_size=1, pool_pre_ping=True, hide_parameters=True)
    except ModuleNotFoundError as error:
        raise EchoslideError('PostgreSQL needs its driver. In a checkout, run `pip install ".[server]"`.') from error


def _migrate(connection: sa.Connection, store: Store) -> None:
    from alembic import command, config  # slow to import, and needed only once a version

    alembic = config.Config(attributes={"connection": connection, "store": store})
    alembic.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    with _migrating:
        command.upgrade(alembic, REVISION)
