import time

import pytest

from echoslide.core.errors import EchoslideError
from echoslide.core.records import backup, cases, drafts, erasure, patients, tables
from echoslide.core.records.cases import Target
from echoslide.core.records.store import Store
from echoslide.core.review.patient import Patient

from .. import examples
from .stored import ADMINISTRATOR, FIRST, SECOND, named, noted, on_disk, rows, saved_cases, small_case, small_scan

PATIENT = Patient("Simulated person", "007")
DAY = 86400


def write(store, case, by=FIRST, over=None):
    return drafts.write(store, case, by, None, over or Target(drafts.new_id(), 0))


def notes(store, by=FIRST):
    return sorted(draft.listing.note for draft in drafts.search(store, by))


@pytest.mark.parametrize("make", examples.EACH)
def test_a_draft_outlasts_a_restart(store, make, no_models):
    case = named(make(), PATIENT).signed("first")
    written = write(store, case)
    store.close()
    no_models()
    draft, again = drafts.reopen(Store.at(), written.id, FIRST)
    assert (again.digest, again.log(), again.signature.by) == (case.digest, case.log(), "first")
    assert (draft.listing.patient, draft.listing.signed_by) == (PATIENT, "first")


def test_a_draft_is_sealed_files_nobody_and_goes_from_the_files_with_its_patient(store):
    write(store, noted(named(small_case(), PATIENT), "A remark"))
    ((*_, head, body),), ((*_, picture),) = rows(store, tables.drafts), rows(store, tables.draft_images)
    pieces, before = [sealed[12:28] for sealed in (head, body, picture)], on_disk(store)
    assert all(piece in before for piece in pieces)
    assert not any(plain in before for plain in (b"Simulated", b"A remark", b"Doe neck", b"IHDR", b"first"))
    assert (patients.everyone(store), saved_cases(store)) == ([], [])
    assert erasure.forget(store, "007", ADMINISTRATOR)["drafts_erased"] == 1
    assert not any(piece in on_disk(store) for piece in pieces)


def test_erasure_takes_everyones_drafts_of_that_patient_and_no_others(store):
    cases.save(store, named(small_case(), PATIENT), FIRST)
    for by in (FIRST, SECOND):
        write(store, named(small_case(), PATIENT), by)
    write(store, noted(named(small_case(1), Patient(PATIENT.name, "008")), "A namesake's"))
    assert erasure.forget(store, PATIENT, ADMINISTRATOR) == {
        "scans_erased": 0,
        "cases_erased": 1,
        "drafts_erased": 2,
        "studies_erased": 0,
    }
    assert (notes(store), notes(store, SECOND), len(rows(store, tables.draft_images))) == (["A namesake's"], [], 1)


@pytest.mark.parametrize("other", [SECOND, ADMINISTRATOR])
def test_a_draft_is_its_owners_alone(store, other):
    written = write(store, noted(small_case(), "Mine"))
    assert drafts.search(store, other) == []
    for act in (
        lambda: drafts.reopen(store, written.id, other),
        lambda: drafts.discard(store, written, other),
        lambda: write(store, noted(small_case(), "Theirs"), other, written),
    ):
        with pytest.raises(EchoslideError):
            act()
    assert notes(store) == ["Mine"]


def test_a_draft_is_kept_for_30_days_from_its_last_change(store, monkeypatch):
    start = time.time()

    def after(days):
        monkeypatch.setattr(time, "time", lambda: start + days * DAY)

    write(store, noted(small_case(), "Left"))
    touched = write(store, small_case())
    after(29.9)
    write(store, noted(small_case(), "Touched"), over=touched)
    assert notes(store) == ["Left", "Touched"]
    after(30.1)
    assert notes(store) == ["Touched"]
    after(60)
    assert notes(store) == []
    drafts.remove_expired(store)
    assert rows(store, tables.draft_images) == []


def test_two_servers_that_write_one_draft_keep_both(store):
    shared, other_server = write(store, small_case()), Store.at()
    here = write(store, noted(small_case(), "Here"), over=shared)
    there = write(other_server, noted(small_case().added(small_scan(1)), "There"), over=shared)
    write(other_server, noted(small_case().added(small_scan(1)), "There again"), over=there)
    assert notes(store) == ["Here", "There again"]
    assert [len(drafts.reopen(store, each.id, FIRST)[1].pictures) for each in (here, there)] == [1, 2]


def test_a_draft_that_changed_since_it_was_listed_is_not_discarded(store):
    listed = write(store, small_case())
    newer = write(store, noted(small_case(), "Since"), over=listed)
    with pytest.raises(EchoslideError, match="nothing was discarded"):
        drafts.discard(store, listed, FIRST)
    assert notes(store) == ["Since"]
    drafts.discard(store, newer, FIRST)
    assert (notes(store), rows(store, tables.draft_images)) == ([], [])


def test_drafts_and_revisions_are_in_a_backup(store, database, tmp_path):
    saved = cases.save(store, noted(small_case(), "One"), FIRST)
    cases.save(store, noted(small_case(), "Two"), FIRST, Target(saved.id, 1))
    written = write(store, noted(small_case(), "Unsaved"), SECOND)
    backup.backup(store, tmp_path / "backup", ADMINISTRATOR)
    database()
    backup.restore(tmp_path / "backup", ADMINISTRATOR)
    restored = Store.at()
    assert [cases.reopen(restored, saved.id, FIRST, number).case.note for number in (1, 2)] == ["One", "Two"]
    assert (drafts.reopen(restored, written.id, SECOND)[1].note, notes(restored, FIRST)) == ("Unsaved", [])
