"""How SQLite and PostgreSQL are connected to, so that a reader never holds up a writer."""

import contextlib
import sqlite3
from collections.abc import Callable
from pathlib import Path

import sqlalchemy as sa

from ..errors import EchoslideError

_WAIT_SECONDS = 30


def connect(target: str, uri: bool = False) -> sqlite3.Connection:
    # With no isolation level the store starts transactions itself, so that they cover migrations too.
    connection = sqlite3.connect(target, _WAIT_SECONDS, isolation_level=None, check_same_thread=False, uri=uri)
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA secure_delete = ON")
    return connection


def single(connection: Callable[[], sqlite3.Connection]) -> sa.Engine:
    """One connection, which its users must take turns on."""
    return sa.create_engine("sqlite://", creator=connection, poolclass=sa.StaticPool, hide_parameters=True)


def sqlite_writer(path: Path) -> sa.Engine:
    def connection() -> sqlite3.Connection:
        made = connect(str(path))
        with contextlib.suppress(sqlite3.OperationalError):  # another process is making the same switch
            made.execute("PRAGMA journal_mode = WAL")
        made.execute("PRAGMA synchronous = FULL")
        made.execute("PRAGMA journal_size_limit = 0")  # so that old pages do not linger at the log's end
        return made

    return single(connection)


def sqlite_readers(path: Path) -> sa.Engine:
    return sa.create_engine("sqlite://", creator=lambda: reader(path), poolclass=sa.NullPool, hide_parameters=True)


def reader(path: Path) -> sqlite3.Connection:
    """It reads from a full or read-only disk too."""
    connection = connect(f"{path.resolve().as_uri()}?mode=rw", uri=True)
    try:
        connection.execute("PRAGMA query_only = ON")
        connection.execute("SELECT 1 FROM sqlite_master").fetchall()
    except sqlite3.DatabaseError as error:
        connection.close()
        log = Path(f"{path}-wal")
        if error.sqlite_errorname.startswith("SQLITE_BUSY") or (log.exists() and log.stat().st_size):
            raise
        # The log's index could not be made, so nobody can be writing, and the file alone holds everything.
        return unchanging(path)
    return connection


def unchanging(path: Path) -> sqlite3.Connection:
    """To a file that nobody writes to. Nothing is made beside it."""
    return connect(f"{path.resolve().as_uri()}?mode=ro&immutable=1", uri=True)


def postgresql(url: str) -> sa.Engine:
    if not url.startswith(("postgresql://", "postgres://")):
        raise EchoslideError("ECHOSLIDE_DATABASE should be a URL such as postgresql://user@host/echoslide.")
    try:
        address = sa.make_url(url).set(drivername="postgresql+psycopg")
        return sa.create_engine(address, pool_size=2, max_overflow=14, pool_pre_ping=True, hide_parameters=True)
    except ModuleNotFoundError as error:
        raise EchoslideError('PostgreSQL needs its driver. In a checkout, run `pip install ".[server]"`.') from error
