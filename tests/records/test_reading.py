"""Reads and saves do not wait for each other."""

from concurrent.futures import ThreadPoolExecutor

import sqlalchemy as sa

from echoslide.core.records import cases, tables
from echoslide.core.records.store import Store

from .stored import FIRST, small_case

COUNT = sa.select(sa.func.count()).select_from(tables.cases)


def test_a_reading_holds_up_no_save_and_does_not_see_it(store):
    with ThreadPoolExecutor(1) as pool, store.reading() as connection:
        assert connection.scalar(COUNT) == 0
        for writer in (store, Store.at()):
            pool.submit(cases.save, writer, small_case(), FIRST).result(60)
        assert connection.scalar(COUNT) == 0
    assert len(cases.search(store)) == 2
