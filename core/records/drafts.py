"""Work that is not saved yet: encrypted, its owner's alone, and kept for 30 days after its last change."""

import secrets
import time
from dataclasses import dataclass

import sqlalchemy as sa

from ..errors import EchoslideError
from ..review.study import Study
from . import audit, codec, patients, tombstones, upgrades
from .documents import to_document
from .images import ImageWrite, opened_images, sealed_images
from .key import Damaged
from .listings import Listing, Target
from .search import Query, searchable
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


def write(store: Store, case: Study, by: User, origin: Origin | None, over: Target, seen: int | None = None) -> Target:
    """Over the draft that was last written or read; revision 0 makes a new one. Gives what to write over next.

    If another server has written that draft meanwhile, both are kept. `seen` is the last erasure that the open case
    knows of.
    """
    body, pictures = store.seal(to_document(case)), ImageWrite(store, draft_images, over.id, case)
    with store.transaction() as connection:
        tombstones.require_seen(connection, seen)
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


def search(store: Store, by: User, query: Query | None = None) -> list[Draft]:
    """This user's, newest first."""
    heads = sa.select(drafts.c.sealed_listing).where(_kept(store, by)).order_by(drafts.c.changed.desc(), drafts.c.id)
    with store.reading() as connection:
        found = [_draft(store, row) for row in connection.scalars(heads) if store.key.opens(row)]
    return [draft for draft in found if not query or query.matches(draft.listing, searchable(draft.listing))]


def damaged(store: Store, by: User) -> list[Target]:
    """Those of this user's that cannot be listed."""
    query = sa.select(drafts.c.id, drafts.c.revision, drafts.c.sealed_listing).where(_kept(store, by))
    with store.reading() as connection:
        return [Target(*row[:2]) for row in connection.execute(query) if not store.key.opens(row.sealed_listing)]


def everyones(store: Store, connection: sa.Connection) -> dict[str, Draft | None]:
    """By id, with None for a damaged one. A draft is not filed under anyone, since its name may be half typed."""
    rows = connection.execute(sa.select(drafts.c.id, drafts.c.sealed_listing).order_by(drafts.c.changed))
    return {draft_id: _draft(store, head) if store.key.opens(head) else None for draft_id, head in rows}


def reopen(store: Store, draft_id: str, by: User) -> tuple[Draft, Study]:
    with store.reading() as connection:
        row = connection.execute(sa.select(drafts).where(_kept(store, by), drafts.c.id == draft_id)).first()
        if row is None:
            raise EchoslideError("That draft is gone. It has been saved or discarded.")
        draft, sealed = _draft(store, row.sealed_listing), sealed_images(connection, draft_images, draft_id)
        record = patients.find(store, connection, draft.listing.patient)
    audit.note(store, by, "opened a draft", record.key if record else None, draft_id)
    try:
        document, pixels = store.unseal(row.sealed), opened_images(store, sealed)
    except Damaged:
        raise Damaged(f"Draft {draft_id}") from None
    return draft, upgrades.open_document(document, draft.listing.to_document(), pixels)


def discard(store: Store, target: Target, by: User) -> None:
    """At its owner's wish."""
    if not discard_if_unchanged(store, target, by):
        raise EchoslideError("That draft has changed or gone since it was listed, so nothing was discarded.")


def discard_if_unchanged(store: Store, target: Target, by: User) -> bool:
    as_seen = _own(store, by) & (drafts.c.id == target.id) & (drafts.c.revision == target.revision)
    with store.transaction() as connection:
        return bool(remove(connection, as_seen))


def remove_expired(store: Store) -> None:
    """And the tombstones, which are needed only for as long as a draft can last."""
    with store.transaction() as connection:
        remove(connection, _expired())
        tombstones.remove_expired(connection)


def _expired() -> sa.ColumnElement[bool]:
    return drafts.c.changed < time.time() - KEPT_DAYS * 86400


def _kept(store: Store, by: User) -> sa.ColumnElement[bool]:
    return _own(store, by) & ~_expired()


def _owner(store: Store, by: User) -> str:
    return store.key.tag(f"user {by.name}")


def _own(store: Store, by: User) -> sa.ColumnElement[bool]:
    return drafts.c.owner == _owner(store, by)


def _draft(store: Store, sealed: bytes) -> Draft:
    head = store.unseal(sealed)
    codec.require_keys(head, "draft", "listing", "origin")
    return Draft(Listing.from_document(head["listing"]), head["origin"] and codec.decode(head["origin"], Origin))


def remove(connection: sa.Connection, which: sa.ColumnElement[bool]) -> int:
    connection.execute(draft_images.delete().where(draft_images.c.case.in_(sa.select(drafts.c.id).where(which))))
    return connection.execute(drafts.delete().where(which)).rowcount
