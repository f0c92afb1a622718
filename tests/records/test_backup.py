"""A backup is whole, can be taken when things go wrong, and leaves no copy behind."""

import contextlib
import json
import os
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from echoslide.core.errors import EchoslideError
from echoslide.core.records import audit, backup, cases, damage, tables
from echoslide.core.records.registry import Registry
from echoslide.core.records.store import Store
from echoslide.core.review.patient import Patient
from echoslide.core.settings import settings

from .. import examples
from .stored import ADMINISTRATOR, FIRST, FIXTURES, ZERO_KEY, flip_a_bit, named, rows, saved_cases, small_case
from .test_registry import scanned

posix = pytest.mark.skipif(not sys.platform.startswith("linux"), reason="needs Linux's files and limits")


def filled(store):
    return [cases.save(store, named(small_case(n), Patient(f"Person {n}")), FIRST).id for n in range(2)]


def command(prelude, *arguments, **environment):
    script = f"{prelude}\nfrom echoslide.core.cli.main import main\nmain()"
    call = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.run(call, cwd=FIXTURES.parents[1], capture_output=True, text=True, env=os.environ | environment)


def test_a_flipped_bit_is_named_at_restore_and_the_rest_is_restored(store, database, run, tmp_path):
    ids, file = filled(store), tmp_path / "backup"
    assert run("backup", file)[0] == 0
    content = bytearray(file.read_bytes())
    content[content.index(next(row[3] for row in rows(store, tables.revisions) if row[0] == ids[0])[:16]) + 14] ^= 1
    file.write_bytes(content)
    database()
    status, text = run("restore", file)
    assert (status, f"revision 1 of case {ids[0]}" in text, "Restored" in text) == (1, True, False)
    assert [row["id"] for row in run("cases", "--json")[1]] == [ids[1]]


def test_damage_in_the_records_is_named_at_backup(store, run, tmp_path):
    filled(store)
    flip_a_bit(store, tables.images.c.sealed)
    status, text = run("backup", tmp_path / "backup")
    assert (status, "a picture of case" in text, (tmp_path / "backup").exists()) == (1, True, True)


def test_a_changed_number_that_no_seal_covers_is_refused(store, database, run, tmp_path):
    filled(store)
    run("backup", tmp_path / "backup")
    with contextlib.closing(sqlite3.connect(tmp_path / "backup")) as connection, connection:
        connection.execute("UPDATE cases SET revision = 3")
    database()
    status, text = run("restore", tmp_path / "backup")
    assert (status, "lost or changed" in text, rows(Store.at(), tables.cases)) == (2, True, [])


def test_no_flipped_bit_passes_for_a_whole_backup(configure, tmp_path):
    configure(key=ZERO_KEY)
    filled(store := Store.at())
    backup.backup(store, file := tmp_path / "backup", ADMINISTRATOR)
    whole, rng, outcomes = file.read_bytes(), np.random.default_rng(0), set()
    kept = [table for table in damage.NAMES if table is not tables.audit]
    for page in range(0, len(whole), 4096):
        used = page + np.flatnonzero(np.frombuffer(whole[page : page + 4096], np.uint8))
        for place in rng.choice(used, 2):
            content = bytearray(whole)
            content[place] ^= 1 << int(rng.integers(8))
            file.write_bytes(content)
            configure(home=tmp_path / f"home-{len(list(tmp_path.iterdir()))}")
            try:
                outcomes.add(outcome := "named" if backup.restore(file, ADMINISTRATOR) else "whole")
            except EchoslideError:
                outcomes.add(outcome := "refused")
            if outcome == "whole":
                with contextlib.closing(Store.at()) as restored:
                    assert [rows(restored, table) for table in kept] == [rows(store, table) for table in kept]
    assert outcomes >= {"named", "refused"}


def test_saves_go_on_during_a_backup_which_is_of_one_moment(store, database, monkeypatch, tmp_path):
    ids, copy = filled(store), backup._copy

    def save_first(reading, writing):
        reading.execute(tables.state.select()).all()
        with ThreadPoolExecutor(1) as pool:
            pool.submit(cases.save, store, small_case(9), FIRST).result(60)
        copy(reading, writing)

    with monkeypatch.context() as patched:
        patched.setattr(backup, "_copy", save_first)
        backup.backup(store, tmp_path / "backup", ADMINISTRATOR)
    assert len(saved_cases(store)) == 3
    database()
    backup.restore(tmp_path / "backup", ADMINISTRATOR)
    assert {listing.id for listing in saved_cases(Store.at())} == set(ids)


def test_enrolment_goes_on_after_a_restore(database, configure):
    configure(key=ZERO_KEY)
    backup.restore(FIXTURES / "0001.backup", ADMINISTRATOR)
    assert Registry(Store.at()).enrol(Patient("New"), [scanned(2)], True, FIRST, None).scans == 1


@posix
@pytest.mark.parametrize("earlier_format", [False, True])
def test_read_only_records_are_backed_up(configure, run, tmp_path, earlier_format):
    configure(key=ZERO_KEY)
    home = settings().home
    if earlier_format:
        home.mkdir()
        shutil.copyfile(FIXTURES / "0001.backup", home / "records.sqlite")
    else:
        with contextlib.closing(Store.at()) as store:
            filled(store)
    (home / "records.sqlite").chmod(0o400)
    home.chmod(0o500)
    # Root ignores permissions, unless the command gives up that capability.
    no_override = (
        "import ctypes\nctypes.CDLL(None).capset((ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)(4, 4))"
    )
    refused, done = command(no_override, "forget", "Person 0"), command(no_override, "backup", tmp_path / "backup")
    home.chmod(0o700)
    assert ("could not be read or saved" in refused.stderr, done.returncode) == (True, 0), done.stderr
    configure(home=tmp_path / "new")
    assert run("restore", tmp_path / "backup")[0] == 0
    assert len(saved_cases(Store.at())) == (3 if earlier_format else 2)
    assert audit.trail(Store.at(), ADMINISTRATOR)[1]["action"] == "made a backup"


@posix
def test_records_are_read_where_no_file_can_grow():
    """As on a full disk, where SQLite cannot make its log's index."""
    with contextlib.closing(Store.at()) as store:
        ids = filled(store)
    done = command("import resource\nresource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))", "cases", "--json")
    assert {json.loads(line)["id"] for line in done.stdout.splitlines()} == set(ids), done.stderr


def test_records_that_take_no_write_are_backed_up(store, tmp_path):
    filled(store)
    with store.transaction() as connection:
        if connection.dialect.name == "sqlite":
            connection.exec_driver_sql("PRAGMA query_only = ON")
        else:
            name = connection.exec_driver_sql("SELECT current_database()").scalar()
            connection.exec_driver_sql(f"ALTER DATABASE {name} SET default_transaction_read_only = on")
            store = None
    store = store or Store.at()
    with pytest.raises(EchoslideError, match=r"read.?only"):
        filled(store)
    assert (backup.backup(store, tmp_path / "backup", ADMINISTRATOR), (tmp_path / "backup").exists()) == ([], True)


@posix
@pytest.mark.parametrize(
    ("action", "killed_in"),
    [("backup", "damage.examine"), ("backup", "os.fsync"), ("restore", "damage.examine")],
)
def test_a_kill_leaves_no_copy(database, configure, tmp_path, action, killed_in):
    configure(key=ZERO_KEY)
    filled(Store.at())
    (out := tmp_path / "out").mkdir()
    prelude = f"import os\nfrom echoslide.core.records import damage\n{killed_in} = lambda *_: os.kill(os.getpid(), 9)"
    file = out / "backup" if action == "backup" else FIXTURES / "0001.backup"
    assert command(prelude, action, file, TMPDIR=str(out)).returncode == -9
    assert list(out.iterdir()) == []
    assert all(path.name.startswith("records.sqlite") for path in settings().home.iterdir())


def test_restore_after_a_command_made_a_new_key_in_an_empty_folder(store, database, configure, run, tmp_path):
    ids, right_key = filled(store), (settings().home / "key").read_bytes()
    run("backup", tmp_path / "backup")
    configure(home=tmp_path / "new")
    database()
    assert run("cases")[0] == run("backup", tmp_path / "of nothing")[0] == 0
    status, text = run("restore", tmp_path / "backup")
    assert (status, str(tmp_path / "new" / "key") in text) == (2, True)
    (settings().home / "key").write_bytes(right_key)
    assert run("restore", tmp_path / "backup")[0] == 0
    assert {row["id"] for row in run("cases", "--json")[1]} == set(ids)
    assert "damaged" not in json.dumps(run("audit", "--json")[1])


def test_a_server_whose_records_were_restored_under_another_key_stops_using_them(store, configure):
    configure(key=ZERO_KEY)
    backup.restore(FIXTURES / "0001.backup", ADMINISTRATOR)
    for use in (lambda: cases.save(store, small_case(), FIRST), lambda: saved_cases(store)):
        with pytest.raises(EchoslideError, match="Restart Echoslide"):
            use()


def test_restore_never_takes_over_records_that_another_key_filled(store, configure, run):
    ids = filled(store)
    configure(key=ZERO_KEY)
    assert "wrong one" in run("restore", FIXTURES / "0001.backup")[1]
    assert {listing.id for listing in saved_cases(store)} == set(ids)


@posix
@pytest.mark.parametrize("nameless_files", [True, False])
def test_an_export_that_does_not_fit_leaves_no_file(saved, tmp_path, nameless_files):
    scan = saved(np.random.default_rng(0).integers(0, 256, (700, 700, 3), np.uint8))
    limit = "import os, resource\nresource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))"
    done = command(limit + ("" if nameless_files else "\ndel os.O_TMPFILE"), "inspect", scan, "--png", tmp_path / "out")
    assert (done.returncode, "could not be written" in done.stderr) == (1, True)
    assert list((tmp_path / "out").iterdir()) == []


def test_a_report_that_cannot_be_flushed_is_not_left_under_its_name(run, monkeypatch, tmp_path):
    case_id = cases.save(Store.at(), examples.ovary(), FIRST).id

    def full(_descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    status, text = run("export", case_id, tmp_path / "out", "--formats", "json")
    assert (status, "No space left" in text, list((tmp_path / "out").iterdir())) == (2, True, [])
