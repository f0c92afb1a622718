"""What the clinic has set: its heading on reports, where they are sent, and the names of those who sign."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import sqlalchemy as sa

from ..errors import EchoslideError
from ..review.patient import tidy
from . import audit, codec, tables
from .store import Store
from .users import User

_MOST_LINES = 5


@dataclass(frozen=True)
class Clinic:
    heading: str = ""  # its name, and any lines under that
    destinations: tuple[str, ...] = ()  # each as TITLE@HOST:PORT
    signers: dict[str, str] = field(default_factory=dict)  # by account, where that does not give a name


def read(store: Store) -> Clinic:
    with store.reading() as connection:
        return _read(store, connection)


def _read(store: Store, connection: sa.Connection) -> Clinic:
    """If it is damaged, nothing is set, and setting it again mends it."""
    sealed = connection.scalar(sa.select(tables.clinic.c.sealed))
    return codec.decode(store.unseal(sealed), Clinic) if sealed and store.key.opens(sealed) else Clinic()


def set_heading(store: Store, text: str, by: User) -> None:
    audit.require_administrator(store, by, "set the clinic's heading")
    lines = [tidy(line) for line in text.splitlines() if line.strip()]
    if len(lines) > _MOST_LINES:
        raise EchoslideError(f"The heading can have up to {_MOST_LINES} lines.")
    _change(store, by, lambda old: replace(old, heading="\n".join(lines)), "set the clinic's heading")


def set_destination(store: Store, address: str, listed: bool, by: User) -> None:
    audit.require_administrator(store, by, "set where reports are sent")

    def changed(old: Clinic) -> Clinic:
        others = tuple(each for each in old.destinations if each != address)
        return replace(old, destinations=(*others, address) if listed else others)

    _change(store, by, changed, "added a destination" if listed else "removed a destination", address)


def set_own_name(store: Store, name: str, by: User) -> None:
    if not (name := tidy(name)):
        raise EchoslideError("Give your name as it should stand under a report.")
    _change(store, by, lambda old: replace(old, signers=old.signers | {by.name: name}), "gave their name", name)


def _change(store: Store, by: User, change: Callable[[Clinic], Clinic], action: str, what: str = "") -> None:
    with store.transaction() as connection:
        sealed = store.seal(codec.encode(change(_read(store, connection))))
        connection.execute(tables.clinic.delete())
        connection.execute(tables.clinic.insert().values(id=1, sealed=sealed))
        audit.record(store, connection, by, action, what=what)
