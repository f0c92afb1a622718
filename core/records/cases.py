"""Saved cases. A save adds a revision, and no revision is ever overwritten."""

import contextlib
import secrets
from dataclasses import dataclass

import sqlalchemy as sa

from ..errors import EchoslideError
from ..reports.report import moment
from ..review.study import Study
from . import audit, patients, tombstones, upgrades
from .documents import to_document
from .images import ImageWrite, opened_images, sealed_images
from .key import Damaged
from .listings import Listing
from .listings import Target as Target
from .store import Store
from .tables import cases, deliveries, images, latest_revisions, revisions
from .users import User


class Conflict(EchoslideError):
    """Someone has saved or deleted the case since it was on screen."""


@dataclass(frozen=True, eq=False)
class Saved:
    listing: Listing  # of the revision that was opened
    case: Study
    target: Target


def save(store: Store, case: Study, by: User, over: Target | None = None, seen: int | None = None) -> Listing:
    """As a new case, or as the revision after `over`. `seen` is the last erasure that the open case knows of."""
    case_id, revision = (over.id, over.revision + 1) if over else (secrets.token_hex(6), 1)
    body, pictures = store.seal(to_document(case)), ImageWrite(store, images, case_id, case)
    with store.transaction() as connection:
        tombstones.require_seen(connection, seen)
        earlier = _unchanged(store, connection, over) if over else None
        created_by = earlier.created_by if earlier else by.name
        listing = Listing.of(case, case_id, revision, created_by, by.name)
        person = patients.key_of(store, connection, case.patient, case_id)
        write = cases.update().where(cases.c.id == case_id) if over else cases.insert()
        connection.execute(write.values(id=case_id, person=person, revision=revision))
        head = store.seal(listing.to_document())
        connection.execute(
            revisions.insert().values(case=case_id, number=revision, person=person, sealed_listing=head, sealed=body)
        )
        pictures.insert(connection, case_id)
        action = "saved a signed case" if case.signature else "saved a case"
        audit.record(store, connection, by, action, person, f"{case_id}, revision {revision}")
    return listing


def history(store: Store, case_id: str) -> list[Listing]:
    """Each revision of a case that can be read, newest first."""
    query = sa.select(revisions.c.sealed_listing).where(revisions.c.case == case_id).order_by(revisions.c.number.desc())
    with store.reading() as connection:
        return [_listing(store, row) for row in connection.scalars(query) if store.key.opens(row)]


def latest_revision(store: Store, case_id: str) -> int | None:
    """None once the case has been deleted."""
    with store.reading() as connection:
        return _latest_number(connection, case_id)


def reopen(store: Store, case_id: str, by: User, revision: int | None = None) -> Saved:
    """The latest revision, unless one is named."""
    with store.reading() as connection:
        if (latest := _latest_number(connection, case_id)) is None:
            raise _gone()
        number = latest if revision is None else revision
        wanted = (revisions.c.case == case_id) & (revisions.c.number == number)
        if not 0 < number <= latest or (row := connection.execute(sa.select(revisions).where(wanted)).first()) is None:
            raise EchoslideError(f"This case has no revision {number}. Its latest is {latest}.")
        sealed = sealed_images(connection, images, case_id)
    audit.note(store, by, "opened a case", row.person, f"{case_id}, revision {number}")
    try:
        listing, document = _listing(store, row.sealed_listing), store.unseal(row.sealed)
        pixels = opened_images(store, sealed)
    except Damaged:
        raise Damaged(f"Revision {number} of case {case_id}") from None
    return Saved(listing, upgrades.open_document(document, listing.to_document(), pixels), Target(case_id, latest))


def delete(store: Store, target: Target, by: User) -> None:
    """With all of its revisions, and only if it is still as it was on screen."""
    with store.reading() as connection:
        listing = _unchanged(store, connection, target)
    if listing is None or listing.created_by != by.name:
        audit.require_administrator(store, by, f"delete case {target.id}, which someone else made")
    with store.transaction() as connection:
        _unchanged(store, connection, target)
        person = connection.scalar(sa.select(cases.c.person).where(cases.c.id == target.id))
        remove(connection, cases.c.id == target.id)
        audit.record(store, connection, by, "deleted a case", person, target.id)


def remove(connection: sa.Connection, which: sa.ColumnElement[bool]) -> int:
    """Every row of the cases that meet a condition. Gives how many cases that was."""
    chosen = sa.select(cases.c.id).where(which)
    for table in (images, revisions, deliveries):
        connection.execute(table.delete().where(table.c.case.in_(chosen)))
    return connection.execute(cases.delete().where(which)).rowcount


def _listing(store: Store, sealed: bytes) -> Listing:
    return Listing.from_document(store.unseal(sealed))


def _latest_number(connection: sa.Connection, case_id: str) -> int | None:
    return connection.scalar(sa.select(cases.c.revision).where(cases.c.id == case_id))


def _gone() -> Conflict:
    return Conflict("There is no such case. It may have been deleted.")


def _unchanged(store: Store, connection: sa.Connection, target: Target) -> Listing | None:
    """Its latest listing, unless that is damaged."""
    if (number := _latest_number(connection, target.id)) is None:
        raise _gone()
    query = sa.select(revisions.c.sealed_listing).select_from(latest_revisions).where(cases.c.id == target.id)
    latest = None
    with contextlib.suppress(Damaged):
        latest = _listing(store, connection.scalar(query) or b"")
    if number != target.revision:
        who = f"{latest.saved_by} saved this case at {moment(latest.saved_at)} UTC" if latest else "This case was saved"
        raise Conflict(f"{who}, after you opened it.")
    return latest
