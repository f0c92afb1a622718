"""What an erasure leaves for a while, so that a case that is open on any server cannot bring the person back."""

import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import sqlalchemy as sa

from ..errors import EchoslideError
from ..review.patient import Patient
from ..review.study import Study
from . import codec
from .key import Damaged, Key
from .store import Store
from .tables import tombstones

KEPT_DAYS = 30


class Behind(EchoslideError):
    """Someone has been erased since the writer last looked."""

    def __init__(self) -> None:
        super().__init__("Someone has just been erased from the records. Look again, and repeat it.")


@dataclass(frozen=True)
class Traces:
    """What ties a case or a draft to a person."""

    patient: Patient
    ids: frozenset[str]  # its own, and that of the saved case that it goes on from
    pictures: frozenset[str]  # their tags
    headers: tuple[Patient, ...]  # whom its DICOM files name

    @classmethod
    def of(cls, key: Key, case: Study, ids: Iterable[str]) -> "Traces":
        originals = case.originals.values()
        pictures = frozenset(key.tag(still.digest) for original in originals for still in original.stills.values())
        headers = tuple(Patient.from_dicom(original.scan.dicom) for original in originals)
        return cls(case.patient, frozenset(ids), pictures, headers)


@dataclass(frozen=True)
class Tombstone:
    """Keyed hashes and random ids. Nothing in it can be read back."""

    identities: frozenset[str]
    names: frozenset[str]  # and the clinic's ids
    ids: frozenset[str]  # of cases and drafts
    pictures: frozenset[str]
    spared: frozenset[str] = frozenset()  # other people's cases, saved with details that have since become theirs

    @classmethod
    def of(cls, key: Key, spellings: Iterable[Patient], ids: Iterable[str], pictures: Iterable[str]) -> "Tombstone":
        named = [patient for patient in spellings if patient.named]
        identities = frozenset(key.tag(patient.identity) for patient in named)
        names = frozenset(key.tag(part) for patient in named for part in patient.naming_parts)
        return cls(identities, names, frozenset(ids), frozenset(pictures))

    def takes(self, key: Key, traces: Traces) -> bool:
        """Whether that case is the erased person's. One that names nobody is known by its pictures."""
        if traces.ids & self.ids:
            return True
        if traces.patient.named:
            return self.is_of(key, traces.patient) and not traces.ids & self.spared
        return any(self.is_of(key, header) for header in traces.headers) or bool(traces.pictures & self.pictures)

    def is_of(self, key: Key, patient: Patient) -> bool:
        return key.tag(patient.identity) in self.identities

    def owns_scan(self, key: Key, header: Mapping[str, str], digests: Iterable[str]) -> bool:
        return self.is_of(key, Patient.from_dicom(header)) or any(key.tag(each) in self.pictures for each in digests)

    def is_named_by(self, key: Key, patient: Patient) -> bool:
        """In whole or in part, as happens while one patient is typed over with another."""
        return any(key.tag(part) in self.names for part in patient.naming_parts)


def lay(store: Store, connection: sa.Connection, tombstone: Tombstone) -> None:
    content = {name: sorted(tags) for name, tags in vars(tombstone).items()}
    connection.execute(tombstones.insert().values(laid=int(time.time()), sealed=store.seal(content)))


def latest(store: Store) -> int:
    """The number of the last erasure."""
    with store.reading() as connection:
        return _latest(connection)


def since(store: Store, seen: int) -> dict[int, Tombstone | None]:
    """By number, in order. None stands for one that has expired or cannot be read."""
    query = sa.select(tombstones.c.id, tombstones.c.sealed).where(tombstones.c.id > seen).order_by(tombstones.c.id)
    with store.reading() as connection:
        return {number: _opened(store, sealed) for number, sealed in connection.execute(query)}


def require_seen(connection: sa.Connection, seen: int | None) -> None:
    """In the transaction of a write. None is for a case that has not been lying open."""
    if seen is not None and _latest(connection) > seen:
        raise Behind


def remove_expired(connection: sa.Connection) -> None:
    """The number stays, so that a case that has lain open for even longer knows that it missed something."""
    expired = tombstones.c.laid < time.time() - KEPT_DAYS * 86400
    connection.execute(tombstones.update().where(expired, tombstones.c.sealed.is_not(None)).values(sealed=None))


def _latest(connection: sa.Connection) -> int:
    return connection.scalar(sa.select(sa.func.max(tombstones.c.id))) or 0


def _opened(store: Store, sealed: bytes | None) -> Tombstone | None:
    try:
        return codec.decode(store.unseal(sealed), Tombstone) if sealed else None
    except Damaged:
        return None
