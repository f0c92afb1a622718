"""Saved cases: their images, what the models proposed, the corrections and the conclusion."""

import secrets
from dataclasses import dataclass

import numpy as np
import sqlalchemy as sa

from ..errors import EchoslideError
from ..imaging.io.pictures import png, read_picture
from ..reports.report import Chart, Summary, Tool
from ..reports.tools import CASES, AnyCase, report_of
from . import audit, codec, people
from .names import tag_of
from .store import Store
from .tables import cases, images
from .users import User, now


class Conflict(EchoslideError):
    """Someone else has saved or deleted the case since it was opened."""


@dataclass(frozen=True)
class Listing:
    id: str
    revision: int
    tool: Tool
    person: str
    note: str
    files: tuple[str, ...]
    summary: Summary  # as concluded when it was saved
    created_by: str
    saved_by: str
    saved_at: str


@dataclass(frozen=True, eq=False)
class Saved:
    listing: Listing
    case: AnyCase
    chart: Chart


def save(store: Store, case: AnyCase, chart: Chart, by: User, over: Listing | None = None) -> Listing:
    """As a new case, or over the revision that was opened."""
    report, pixels = report_of(case), dict[str, np.ndarray]()
    body = store.seal(codec.with_scans(pixels).unstructure({"case": case.to_keep(), "chart": chart}))
    sealed = {store.key.tag(digest): store.key.seal(png(image)) for digest, image in pixels.items()}
    case_id, revision = (over.id, over.revision + 1) if over else (secrets.token_hex(6), 1)
    with store.transaction() as connection:
        if over:
            _require_unchanged(store, connection, over)
        person = people.known_as(store, connection, chart.person) if chart.person.strip() else ""
        tag, files = tag_of(store, person) if person else None, tuple(view.scan.name for view in report.views)
        first = over.created_by if over else by.name
        listing = Listing(
            case_id, revision, report.tool, person, chart.note, files, report.summary, first, by.name, now()
        )
        _remove(connection, case_id)
        head = store.seal(codec.ARRAYS.unstructure(listing))
        connection.execute(cases.insert().values(id=case_id, person=tag, sealed_listing=head, sealed=body))
        for image_tag, content in sealed.items():
            connection.execute(images.insert().values(case=case_id, tag=image_tag, sealed=content))
        audit.record(store, connection, by, "saved a case", tag, case_id)
    return listing


def search(store: Store, words: str = "") -> list[Listing]:
    """Those that hold every word, newest first. The rows are encrypted, so they are searched here."""
    with store.transaction() as connection:
        rows = connection.scalars(sa.select(cases.c.sealed_listing)).all()

    def holds_all(found: Listing) -> bool:
        parts = (found.id, found.tool, found.person, found.note, *found.files, found.summary.headline)
        text = " ".join([*parts, found.saved_by, found.saved_at]).casefold()
        return all(word in text for word in words.casefold().split())

    return sorted(filter(holds_all, (_listing(store, row) for row in rows)), key=lambda f: f.saved_at, reverse=True)


def reopen(store: Store, case_id: str, by: User) -> Saved:
    """No model runs, so other weights cannot change what was concluded."""
    with store.transaction() as connection:
        row = _row(connection, case_id)
        sealed = connection.scalars(sa.select(images.c.sealed).where(images.c.case == case_id)).all()
        audit.record(store, connection, by, "opened a case", row.person, case_id)
    scans = (read_picture("", store.key.open(content)) for content in sealed)
    converter, body = codec.with_scans({scan.digest: scan.pixels for scan in scans}), store.unseal(row.sealed)
    listing = _listing(store, row.sealed_listing)
    return Saved(
        listing, converter.structure(body["case"], CASES[listing.tool]), converter.structure(body["chart"], Chart)
    )


def delete(store: Store, case_id: str, by: User) -> None:
    with store.transaction() as connection:
        row = _row(connection, case_id)
        if _listing(store, row.sealed_listing).created_by != by.name:
            by.require_administrator("delete a case that someone else made")
        _remove(connection, case_id)
        audit.record(store, connection, by, "deleted a case", row.person, case_id)


def _listing(store: Store, sealed: bytes) -> Listing:
    return codec.ARRAYS.structure(store.unseal(sealed), Listing)


def _row(connection: sa.Connection, case_id: str) -> sa.Row:
    if row := connection.execute(sa.select(cases).where(cases.c.id == case_id)).first():
        return row
    raise EchoslideError("There is no such case. It may have been deleted.")


def _remove(connection: sa.Connection, case_id: str) -> None:
    connection.execute(images.delete().where(images.c.case == case_id))
    connection.execute(cases.delete().where(cases.c.id == case_id))


def _require_unchanged(store: Store, connection: sa.Connection, opened: Listing) -> None:
    sealed = connection.scalar(sa.select(cases.c.sealed_listing).where(cases.c.id == opened.id))
    if sealed is None:
        raise Conflict("This case has been deleted since you opened it. Your work is not saved.")
    if (current := _listing(store, sealed)).revision != opened.revision:
        raise Conflict(f"{current.saved_by} saved this case at {current.saved_at}, after you opened it. Theirs stands.")
