"""Finding saved cases. The rows are encrypted, so they are searched here, and each is decrypted only once."""

from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Literal
from weakref import WeakKeyDictionary

import sqlalchemy as sa

from ..review.patient import folded
from ..review.study import ToolName
from . import patients
from .key import Damaged
from .listings import Listing, Target
from .store import Store
from .tables import cases, people, revisions

Status = Literal["signed", "unsigned"]
_ROWS_A_QUERY = 500


@dataclass(frozen=True)
class Query:
    words: str = ""  # each must be there, whatever its capitals, accents and punctuation
    tool: ToolName | None = None
    status: Status | None = None
    since: date | None = None  # the first and the last day of saving, in UTC
    until: date | None = None

    @cached_property
    def _words(self) -> list[str]:
        return [_plain(word) or word for word in self.words.split()]

    def matches(self, listing: Listing, text: str) -> bool:
        """`text` is the listing's `searchable`."""
        day = date.fromisoformat(listing.saved_at[:10])
        return (
            self.tool in (None, listing.tool)
            and self.status in (None, "signed" if listing.signed_by else "unsigned")
            and (self.since or day) <= day <= (self.until or day)
            and all(word in text for word in self._words)
        )


@dataclass(frozen=True)
class Found:
    listings: list[Listing]  # newest first, each with its patient as they are now on record
    damaged: list[Target]  # whatever was asked for, since nothing is known of them


# A revision is never overwritten, so its listing changes only with its patient's sealed details.
_Row = tuple[str, int, str | None, bytes | None]
_opened: WeakKeyDictionary[Store, dict[_Row, tuple[Listing, str] | None]] = WeakKeyDictionary()


def searchable(listing: Listing, *more: str) -> str:
    """As it is written, for signs such as %, and again folded."""
    parts = [listing.id, listing.tool, listing.patient.label, listing.note, *listing.files, listing.summary.headline]
    text = " ".join([*parts, listing.saved_by, listing.saved_at, *more])
    return f"{text} {_plain(text)}"


def _plain(text: str) -> str:
    """Its parts stay joined, so that a date or a file's name is sought as a whole."""
    return folded(text).replace(" ", "-")


def find(store: Store, query: Query) -> Found:
    """Among the latest revisions."""
    known = _latest_listings(store)
    found = [entry[0] for entry in known.values() if entry and query.matches(*entry)]
    found.sort(key=lambda listing: (listing.saved_at, listing.id), reverse=True)
    return Found(found, sorted((Target(*row[:2]) for row, entry in known.items() if not entry), key=str))


def _latest_listings(store: Store) -> dict[_Row, tuple[Listing, str] | None]:
    before = _opened.get(store, {})
    filed = sa.select(cases.c.id, cases.c.revision, cases.c.person, people.c.sealed).outerjoin(people)
    heads = sa.select(cases.c.id, revisions.c.sealed_listing).join(
        revisions, (cases.c.id == revisions.c.case) & (cases.c.revision == revisions.c.number)
    )
    sealed: dict[str, bytes] = {}
    with store.reading() as connection:
        rows: list[_Row] = [(row[0], row[1], row[2], row[3]) for row in connection.execute(filed).all()]
        new = [row[0] for row in rows if row not in before]
        for start in range(0, len(new), _ROWS_A_QUERY):
            wanted = heads.where(cases.c.id.in_(new[start : start + _ROWS_A_QUERY]))
            sealed |= {row.id: row.sealed_listing for row in connection.execute(wanted)}
    known = {row: before[row] if row in before else _open(store, row, sealed.get(row[0], b"")) for row in rows}
    _opened[store] = known
    return known


def _open(store: Store, row: _Row, sealed: bytes) -> tuple[Listing, str] | None:
    try:
        listing = Listing.from_document(store.unseal(sealed))
    except Damaged:
        return None
    _, _, key, details = row
    saved_as = listing.patient.label
    if key and details and store.key.opens(details):
        listing = replace(listing, patient=patients.from_row(store, key, details).patient)
    return listing, searchable(listing, saved_as)
