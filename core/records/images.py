"""The sealed pictures of saved cases and of drafts. Each is written once, however often its case is."""

import functools

import sqlalchemy as sa

from ..review.study import Study
from .documents import Pixels, stills_of
from .packed import Packed, png_of
from .store import Store


class ImageWrite:
    """Compressing is slow, so it is done here, before the transaction that everyone else waits for."""

    def __init__(self, store: Store, table: sa.Table, case_id: str, case: Study) -> None:
        self._store, self._table = store, table
        self._stills = {store.key.tag(digest): still for digest, still in stills_of(case).items()}
        with store.reading() as connection:
            new = self._missing(connection, case_id)
        self._pngs = {tag: png_of(self._stills[tag]) for tag in new}

    def insert(self, connection: sa.Connection, case_id: str) -> None:
        for tag in self._missing(connection, case_id):
            sealed = self._store.key.seal(self._pngs.get(tag) or png_of(self._stills[tag]))
            connection.execute(self._table.insert().values(case=case_id, tag=tag, sealed=sealed))

    def _missing(self, connection: sa.Connection, case_id: str) -> set[str]:
        stored = connection.scalars(sa.select(self._table.c.tag).where(self._table.c.case == case_id))
        return self._stills.keys() - set(stored)


def sealed_images(connection: sa.Connection, table: sa.Table, case_id: str) -> dict[str, bytes]:
    """By tag."""
    rows = connection.execute(sa.select(table.c.tag, table.c.sealed).where(table.c.case == case_id))
    return dict(rows.all())


def opened_images(store: Store, sealed: dict[str, bytes]) -> Pixels:
    """It empties `sealed` as it goes, so that a large case is not in memory twice."""
    pngs = {tag: store.key.open(sealed.pop(tag)) for tag in list(sealed)}

    @functools.cache
    def packed(digest: str) -> Packed | None:
        content = pngs.get(store.key.tag(digest))
        return Packed(content, digest) if content else None

    return packed
