"""The sealed pictures of saved cases and of drafts. Each is written once, however often its case is."""

from collections.abc import Iterable

import numpy as np
import sqlalchemy as sa

from ..imaging.io.pictures import png, read_picture
from ..review.study import Study
from .documents import pixels_of
from .store import Store


class ImageWrite:
    """Compressing is slow, so it is done here, before the transaction that everyone else waits for."""

    def __init__(self, store: Store, table: sa.Table, case_id: str, case: Study) -> None:
        self._store, self._table = store, table
        self._pixels = {store.key.tag(digest): pixels for digest, pixels in pixels_of(case).items()}
        with store.reading() as connection:
            new = self._missing(connection, case_id)
        self._sealed = {tag: self._seal(tag) for tag in new}

    def insert(self, connection: sa.Connection, case_id: str) -> None:
        for tag in self._missing(connection, case_id):
            sealed = self._sealed.get(tag) or self._seal(tag)
            connection.execute(self._table.insert().values(case=case_id, tag=tag, sealed=sealed))

    def _missing(self, connection: sa.Connection, case_id: str) -> set[str]:
        stored = connection.scalars(sa.select(self._table.c.tag).where(self._table.c.case == case_id))
        return self._pixels.keys() - set(stored)

    def _seal(self, tag: str) -> bytes:
        return self._store.key.seal(png(self._pixels[tag]))


def sealed_images(connection: sa.Connection, table: sa.Table, case_id: str) -> list[bytes]:
    return list(connection.scalars(sa.select(table.c.sealed).where(table.c.case == case_id)))


def opened_images(store: Store, sealed: Iterable[bytes]) -> dict[str, np.ndarray]:
    """By digest."""
    scans = (read_picture("", store.key.open(content)) for content in sealed)
    return {scan.digest: scan.pixels for scan in scans}
