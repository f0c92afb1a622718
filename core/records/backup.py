"""A backup is a SQLite store of the same sealed rows, whichever database they came from. The key is not in it."""

import contextlib
import shutil
import tempfile
from pathlib import Path

import sqlalchemy as sa

from ..errors import EchoslideError
from ..settings import settings
from . import audit, tables
from .key import Key
from .store import Store
from .users import User

_TABLES = [
    table for table in tables.metadata.sorted_tables if table not in (tables.state, tables.blocks, tables.sign_ins)
]
KEY_ADVICE = (
    "Nobody can open it without the key, which is the file `key` in the records folder, or ECHOSLIDE_KEY. "
    "Keep a copy of the key, apart from the backup."
)
_SQLITE = b"SQLite format 3\0"


def backup(store: Store, path: Path, by: User) -> None:
    """The file appears whole or not at all."""
    by.require_administrator("back up the records")
    if path.exists():
        raise EchoslideError(f"{path} already exists. Choose another name.")
    audit.note(store, by, "made a backup")
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, "backup")
        with contextlib.closing(Store.in_file(draft, lambda new: store.key)) as copy:
            _copy(store, copy)
        draft.rename(path)


def restore(path: Path, by: User) -> None:
    """Into records that are still empty, with the backup's own key in place."""
    by.require_administrator("restore the records")
    with path.open("rb") as file:
        if file.read(len(_SQLITE)) != _SQLITE:
            raise EchoslideError(f"{path} is not an Echoslide backup.")

    def existing_key(new: bool) -> Key:
        if new:
            raise EchoslideError(f"{path} is not an Echoslide backup.")
        return Key.of(settings().home, may_create=False)

    with contextlib.ExitStack() as stack:
        copy = Path(stack.enter_context(tempfile.TemporaryDirectory()), "copy")  # opening an old backup migrates it
        source = stack.enter_context(contextlib.closing(Store.in_file(shutil.copyfile(path, copy), existing_key)))
        store = stack.enter_context(contextlib.closing(Store.at()))
        _copy(source, store)
        audit.note(store, by, "restored a backup")


def _copy(source: Store, target: Store) -> None:
    with source.transaction() as reading, target.transaction() as writing:
        if any(writing.execute(sa.select(table).limit(1)).first() for table in (tables.people, tables.cases)):
            raise EchoslideError("These records are not empty, and a restore would mix two sets. Use a new home.")
        writing.execute(tables.microscopes.delete())
        for table in _TABLES:
            # Counters only give the order, and are left to the database so that its next one is free.
            columns = [column for column in table.columns if column is not table.autoincrement_column]
            query = sa.select(*columns).order_by(*table.primary_key).execution_options(yield_per=8)
            for rows in reading.execute(query).mappings().partitions():
                writing.execute(table.insert(), list(map(dict, rows)))
        writing.execute(tables.state.update().values(changes=tables.state.c.changes + 1))
