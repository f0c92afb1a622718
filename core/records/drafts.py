"""Work that is not saved yet: encrypted, its owner's alone, and kept for 30 days after its last change."""

import secrets
import time
from dataclasses import dataclass

import sqlalchemy as sa

from ..errors import EchoslideError
from ..review.patient import Patient
from ..review.study import Study
from . import audit, codec, patients, upgrades
from .cases import Target
from .documents import to_document
from .images import ImageWrite, opened_images, sealed_images
from .listings import Listing
from .store import Store
from .tables import draft_images, drafts
from .users import User

KEPT_DAYS = 30


@dataclass(frozen=True)
class Origin:
    """The saved case that some work goes on from."""

    target: Target  # what the next save will follow
    revision: int  # that was opened, which may be an earlier one
    steps: int  # how many decisions it held


@dataclass(frozen=True)
class Draft:
    listing: Listing
    origin: Origin | None


def new_id() -> str:
    return secrets.token_hex(6)


def write(store: Store, case: Study, by: User, origin: Origin | None, over: Target) -> Target:
    """Over the draft that was last written or read; revision 0 makes a new one. Gives what to write over next.

    If another server has written that draft meanwhile, both are kept.
    """
    body, pictures = store.seal(to_document(case)), ImageWrite(store, draft_images, over.id, case)
    with store.transaction() as connection:
        stored = connection.scalar(sa.select(drafts.c.revision).where(_own(store, by), drafts.c.id == over.id))
        if stored is not None and stored != over.revision:
            over, stored = Target(new_id(), 0), None
        target = Target(over.id, over.revision + 1)
        listing = Listing.of(case, target.id, target.revision, by.name, by.name)
        head = store.seal({"listing": listing.to_document(), "origin": codec.encode(origin)})
        change = drafts.insert() if stored is None else drafts.update().where(drafts.c.id == target.id)
        row = {"owner": _owner(store, by), "revision": target.revision, "changed": int(time.time())}
        connection.execute(change.values(id=target.id, sealed_listing=head, sealed=body, **row))
        pictures.insert(connection, target.id)
    return target


def search(store: Store, by: User, words: str = "") -> list[Draft]:
    """This user's, newest first."""
    remove_expired(store)
    query = sa.select(drafts.c.sealed_listing).where(_own(store, by)).order_by(drafts.c.changed.desc(), drafts.c.id)
    with store.transaction() as connection:
        found = [_draft(store, row) for row in connection.scalars(query)]
    return [draft for draft in found if draft.listing.holds_all(words)]


def reopen(store: Store, draft_id: str, by: User) -> tuple[Draft, Study]:
    with store.transaction() as connection:
        if (
            row := connection.execute(sa.select(drafts).where(_own(store, by), drafts.c.id == draft_id)).first()
        ) is None:
            raise EchoslideError("That draft is gone. It has been saved or discarded.")
        draft, sealed = _draft(store, row.sealed_listing), sealed_images(connection, draft_images, draft_id)
        record = patients.find(store, connection, draft.listing.patient)
        audit.record(store, connection, by, "opened a draft", record.key if record else None, draft_id)
    pixels = opened_images(store, sealed)
    return draft, upgrades.open_document(store.unseal(row.sealed), draft.listing.to_document(), pixels)


def discard(store: Store, target: Target, by: User) -> None:
    """At its owner's wish."""
    if not discard_if_unchanged(store, target, by):
        raise EchoslideError("That draft has changed or gone since it was listed, so nothing was discarded.")


def discard_if_unchanged(store: Store, target: Target, by: User) -> bool:
    as_seen = _own(store, by) & (drafts.c.id == target.id) & (drafts.c.revision == target.revision)
    with store.transaction() as connection:
        return bool(_remove(connection, as_seen))


def remove_expired(store: Store) -> None:
    with store.transaction() as connection:
        _remove(connection, drafts.c.changed < time.time() - KEPT_DAYS * 86400)


def remove_those_of(store: Store, connection: sa.Connection, patient: Patient) -> int:
    """Everyone's drafts about this patient. A draft is not filed under anyone, since its name may be half typed."""
    rows = connection.execute(sa.select(drafts.c.id, drafts.c.sealed_listing)).all()
    theirs = [draft_id for draft_id, head in rows if _draft(store, head).listing.patient.is_same(patient)]
    return _remove(connection, drafts.c.id.in_(theirs))


def _owner(store: Store, by: User) -> str:
    return store.key.tag(f"user {by.name}")


def _own(store: Store, by: User) -> sa.ColumnElement[bool]:
    return drafts.c.owner == _owner(store, by)


def _draft(store: Store, sealed: bytes) -> Draft:
    head = store.unseal(sealed)
    codec.require_keys(head, "draft", "listing", "origin")
    return Draft(Listing.from_document(head["listing"]), head["origin"] and codec.decode(head["origin"], Origin))


def _remove(connection: sa.Connection, which: sa.ColumnElement[bool]) -> int:
    connection.execute(draft_images.delete().where(draft_images.c.case.in_(sa.select(drafts.c.id).where(which))))
    return connection.execute(drafts.delete().where(which)).rowcount
