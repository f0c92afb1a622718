"""Reads and saves do not wait for each other."""

from concurrent.futures import ThreadPoolExecutor

import sqlalchemy as sa

from echoslide.core.records import audit, cases, drafts, microscopes, patients, tables
from echoslide.core.records.open_case import OpenCase
from echoslide.core.records.registry import Registry
from echoslide.core.records.store import Store

from .stored import ADMINISTRATOR, FIRST, saved_cases, small_case

COUNT = sa.select(sa.func.count()).select_from(tables.cases)


def test_a_reading_holds_up_no_save_and_does_not_see_it(store):
    with ThreadPoolExecutor(1) as pool, store.reading() as connection:
        assert connection.scalar(COUNT) == 0
        for writer in (store, Store.at()):
            pool.submit(cases.save, writer, small_case(), FIRST).result(60)
        assert connection.scalar(COUNT) == 0
    assert len(saved_cases(store)) == 2


def test_lists_and_an_open_cases_state_are_read_while_a_save_is_under_way(store):
    opened = OpenCase.of_saved(store, FIRST, cases.save(store, small_case(), FIRST).id)

    def read_all():
        opened.catch_up()
        unfilled = drafts.search(store, FIRST), patients.everyone(store), Registry(store).snapshot().entries
        counts = len(saved_cases(store)), len(audit.trail(store, ADMINISTRATOR))
        return opened.save_state(), counts, any(unfilled), microscopes.calibrations(store)

    with ThreadPoolExecutor(1) as pool, store.transaction():
        assert pool.submit(read_all).result(60) == ("saved", (1, 2), False, {})
