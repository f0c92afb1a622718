import json
import os
import shutil
import subprocess
import sys

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from echoslide.core.errors import EchoslideError
from echoslide.core.records import audit, cases, erasure, microscopes, patients, tables
from echoslide.core.records.registry import Registry
from echoslide.core.records.store import Store
from echoslide.core.records.users import User
from echoslide.core.reports.tools import report_of
from echoslide.core.review.patient import Patient
from echoslide.core.settings import settings

from .. import examples
from .stored import FIXTURES, ZERO_KEY, fill_disk, named, on_disk, saved_cases

BY = User("first", administrator=True)
PATIENT = Patient("Person 0")


@pytest.fixture
def store(database):
    filled = Store.at()
    Registry(filled).enrol(PATIENT, [examples.thyroid().lobes[1].captured()], True, BY, None)
    cases.save(filled, named(examples.thyroid(), PATIENT), BY)
    microscopes.calibrate(filled, "Room 2", 0.21)
    return filled


def contents(store):
    entries = Registry(store).snapshot().entries
    return [entry.person for entry in entries], saved_cases(store), microscopes.calibrations(store)


def test_records_are_sealed_and_erasure_reaches_the_files(store):
    with store.transaction() as connection:
        columns = (
            tables.templates.c.sealed,
            tables.templates.c.sealed_lobe,
            tables.images.c.sealed,
            tables.people.c.sealed,
            tables.revisions.c.sealed,
            tables.revisions.c.sealed_listing,
        )
        pieces = [connection.scalar(sa.select(column))[12:28] for column in columns]
    before = on_disk(store)
    assert all(piece in before for piece in pieces)
    assert not any(plain in before for plain in (b"Person", b"IHDR", b"Doe neck"))
    assert (settings().home / "key").stat().st_mode & 0o077 == 0
    erasure.forget(store, "Person 0", BY)
    assert not any(piece in on_disk(store) for piece in pieces)


def test_a_wrong_or_missing_key_never_gives_an_empty_store(store, configure):
    (settings().home / "key").unlink()
    with pytest.raises(EchoslideError, match="key is missing"):
        Store.at()
    configure(key=ZERO_KEY)
    with pytest.raises(EchoslideError, match="wrong one"):
        Store.at()
    assert contents(store)[0] == ["Person 0"]


def test_a_newer_store_is_refused_untouched(store):
    with store.transaction() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(EchoslideError, match="newer version"):
        Store.at()
    with store.transaction() as connection:
        assert connection.scalar(sa.text("SELECT version_num FROM alembic_version")) == "9999"


def test_the_migrations_build_the_tables_that_the_code_uses(database):
    with Store.at().transaction() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []


def test_backup_and_restore(store, database, run, tmp_path):
    before, file = contents(store), tmp_path / "records.backup"
    status, text = run("backup", file)
    assert (status, "key" in text, b"Person" in file.read_bytes()) == (0, True, False)
    assert "already exists" in run("backup", file)[1]
    assert "not empty" in run("restore", file)[1]
    database()
    (settings().home / "key").rename(tmp_path / "key")
    assert "key is missing" in run("restore", file)[1]
    assert "not an Echoslide backup" in run("restore", (tmp_path / "key"))[1]
    (tmp_path / "key").rename(settings().home / "key")
    assert run("restore", file)[0] == 0
    restored = Store.at()
    assert contents(restored) == before
    assert cases.reopen(restored, before[1][0].id, BY).case.digest == named(examples.thyroid(), PATIENT).digest
    assert audit.trail(restored, BY)[-1]["action"] == "enrolled"


@pytest.mark.parametrize("fixture", sorted(FIXTURES.glob("????.backup")), ids=lambda path: path.stem)
def test_the_store_of_each_release_opens_whole(fixture, configure, no_models):
    configure(key=ZERO_KEY)
    settings().home.mkdir()
    shutil.copyfile(fixture, settings().home / "records.sqlite")
    store = Store.at()
    enrolled, listings, calibrations = contents(store)  # an older template is measured again, by a network
    no_models()
    assert (enrolled, calibrations) == (["Simulated person"], {"Room 2": 0.21})
    assert {listing.tool for listing in listings} == {"histopathology", "pcos", "thyroid"}
    for listing in listings:
        saved = cases.reopen(store, listing.id, BY)
        assert report_of(saved.case).views[0].findings
        assert (saved.case.signature.by, listing.signed_by, saved.case.log()[0].by) == ("first", "first", "first")
        assert (saved.case.patient.name, saved.case.note) == ("Simulated person", "A note")


def test_a_full_disk_is_a_clear_error_and_changes_nothing():
    store = Store.at()
    fill_disk(store)
    with pytest.raises(EchoslideError, match=r"disk is full.*Nothing was changed"):
        cases.save(store, named(examples.thyroid(), PATIENT), BY)
    assert (saved_cases(store), patients.everyone(store)) == ([], [])


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_200_kills_during_writes_lose_nothing_acknowledged(database):
    done = subprocess.run(
        [sys.executable, "-m", "tests.records.killed_writer", "200"],
        cwd=FIXTURES.parents[1],
        capture_output=True,
        check=True,
    )
    acknowledged, store = json.loads(done.stdout), Store.at()
    listings = saved_cases(store)
    assert len(acknowledged) >= 200
    assert set(acknowledged) <= {listing.id for listing in listings}
    with store.transaction() as connection:
        counts = {
            connection.scalar(sa.select(sa.func.count()).select_from(t))
            for t in (tables.images, tables.people, tables.audit, tables.revisions)
        }
        assert counts == {len(listings)}
        assert all(
            store.key.open(sealed).startswith(b"\x89PNG")
            for sealed in connection.scalars(sa.select(tables.images.c.sealed))
        )
