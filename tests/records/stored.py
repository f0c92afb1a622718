"""Ways to set up and look into stored records."""

import base64
import contextlib
import os
import shutil
import sqlite3
from pathlib import Path

import numpy as np
import sqlalchemy as sa
from alembic import command, config

from echoslide.core.imaging.scan import Scan
from echoslide.core.records import store as store_module
from echoslide.core.records import tables
from echoslide.core.records.images import opened_images, sealed_images
from echoslide.core.records.key import Key
from echoslide.core.records.listings import Listing
from echoslide.core.records.search import Query, find
from echoslide.core.records.store import Store
from echoslide.core.records.users import User
from echoslide.core.review.edits import SetNote, SetPatient
from echoslide.core.settings import settings
from echoslide.core.thyroid.case import ThyroidCase

FIXTURES = Path(__file__).parents[1] / "fixtures"
ZERO_KEY = base64.urlsafe_b64encode(bytes(32)).decode()
FIRST, SECOND, ADMINISTRATOR = User("first"), User("second"), User("third", administrator=True)
_TABLES_OF_0001 = ("state", "people", "templates", "cases", "images", "audit", "microscopes")


def saved_cases(store, words=""):
    return find(store, Query(words)).listings


def small_scan(seed=0, name="Doe neck.png", **dicom):
    grey = np.random.default_rng(seed).integers(0, 256, (64, 64, 1), np.uint8)
    return Scan(name, grey.repeat(3, axis=2), dicom=dicom)


def small_case(seed=0, **dicom):
    """It needs no model, and holds no decision yet."""
    return ThyroidCase().added(small_scan(seed, **dicom), opening=True)


def named(case, patient):
    return case.decided(SetPatient(patient), by="first")


def noted(case, text):
    return case.decided(SetNote(text), by="first")


def rows(store, table):
    with store.transaction() as connection:
        return [tuple(row) for row in connection.execute(sa.select(table).order_by(*table.primary_key))]


def on_disk(store):
    if not os.environ["ECHOSLIDE_DATABASE"]:
        return b"".join(path.read_bytes() for path in settings().home.glob("records.sqlite*"))
    with store.transaction() as connection:
        connection.exec_driver_sql("CHECKPOINT")
        files = "SELECT pg_read_binary_file(pg_relation_filepath(oid)) FROM pg_class WHERE relfilenode >= 16384"
        return b"".join(connection.scalars(sa.text(files)))


def put_in_place(fixture):
    """Make the test's own database what it would be, had format 0001 written the fixture there."""
    settings().home.mkdir(exist_ok=True)
    if not settings().database:
        shutil.copyfile(fixture, settings().home / "records.sqlite")
        return
    engine = sa.create_engine(sa.make_url(settings().database).set(drivername="postgresql+psycopg"))
    source = sqlite3.connect(f"{fixture.as_uri()}?mode=ro", uri=True)
    source.row_factory = sqlite3.Row
    with engine.begin() as connection, contextlib.closing(source):
        alembic = config.Config(attributes={"connection": connection})
        alembic.set_main_option("script_location", str(Path(store_module.__file__).with_name("migrations")))
        command.upgrade(alembic, "0001")
        for name in _TABLES_OF_0001:
            table = sa.Table(name, sa.MetaData(), autoload_with=connection)
            columns = [column.name for column in table.columns if column is not table.autoincrement_column]
            for row in source.execute(f"SELECT * FROM {name} ORDER BY rowid"):
                connection.execute(table.insert().values({column: row[column] for column in columns}))
    engine.dispose()


def copy_of(fixture, folder):
    return Store.in_file(shutil.copyfile(fixture, folder / fixture.name), lambda new: Key(bytes(32)))


def documents(store):
    """Of each revision: its listing as stored and as read, its document, and its pixels."""
    for case_id, _, _, head, body in rows(store, tables.revisions):
        with store.transaction() as connection:
            pixels = opened_images(store, sealed_images(connection, tables.images, case_id))
        listing = store.unseal(head)
        yield listing, Listing.from_document(listing).to_document(), store.unseal(body), pixels


def fill_disk(store, full=True):
    """SQLite may then take no more pages than it has."""
    with store.transaction() as connection:
        connection.exec_driver_sql(f"PRAGMA max_page_count = {1 if full else 10**6}")


def flip_a_bit(store, column, which=True):
    """In the first row that meets the condition."""
    table = column.table
    with store.transaction() as connection:
        sealed = connection.scalar(sa.select(column).where(which).order_by(*table.primary_key).limit(1))
        flipped = sealed[:20] + bytes([sealed[20] ^ 1]) + sealed[21:]
        connection.execute(table.update().where(column == sealed).values({column: flipped}))
