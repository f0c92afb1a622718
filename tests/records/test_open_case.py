"""A case being worked on, and scans on their way into it."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from echoslide.core.errors import EchoslideError
from echoslide.core.imaging.io.sources import Source
from echoslide.core.records import cases, drafts, intake
from echoslide.core.records.open_case import OpenCase
from echoslide.core.records.store import Store
from echoslide.core.review.patient import Patient

from .. import examples
from .stored import FIRST, SECOND, fill_disk, named, noted, saved_cases, small_case, small_scan

PATIENT = Patient("Simulated person", "1")
PATIENCE_S = 30


@pytest.fixture
def store():
    return Store.at()


@pytest.fixture
def opened(store):
    case = OpenCase(store, FIRST, small_case())
    yield case
    case.close()


@pytest.fixture
def worker():
    with ThreadPoolExecutor(1) as executor:
        yield executor


def note(opened, text):
    opened.change(lambda case: noted(case, text))
    opened.keep_draft()


def draft_notes(store):
    return [draft.listing.note for draft in drafts.search(store, FIRST)]


def source(seed, name="scan.dcm", **dicom):
    return Source(name, lambda: small_scan(seed, name, **dicom))


def names(opened):
    return [picture.scan.name for picture in opened.case.pictures.values()]


def test_a_decision_becomes_a_draft_unasked_and_mere_opening_does_not(store, opened):
    opened.change(lambda case: case.added(small_scan(1), opening=True))
    opened.keep_draft()
    assert draft_notes(store) == []
    opened.change(lambda case: noted(case, "Typed"))
    deadline = time.monotonic() + PATIENCE_S
    while not draft_notes(store) and time.monotonic() < deadline:
        time.sleep(0.01)
    assert draft_notes(store) == ["Typed"]


def test_the_save_state_follows_changes_undo_other_peoples_saves_and_deletion(store, opened):
    note(opened, "One")
    assert opened.save_state() == "new"
    opened.save()
    assert (opened.save_state(), draft_notes(store)) == ("saved", [])
    note(opened, "Two")
    assert (opened.save_state(), draft_notes(store)) == ("changed", ["Two"])
    opened.change(lambda case: case.undone())
    opened.keep_draft()
    assert (opened.save_state(), draft_notes(store)) == ("saved", [])
    theirs = cases.save(store, small_case(), SECOND, opened.origin.target)
    assert opened.save_state() == "superseded"
    cases.delete(store, cases.Target(theirs.id, theirs.revision), FIRST)
    assert opened.save_state() == "deleted"


def test_saving_twice_adds_one_revision_and_saving_an_earlier_one_brings_it_back(store, opened):
    for text in ("One", "Two"):
        note(opened, text)
        opened.save()
        opened.save()
    case_id = opened.origin.target.id
    OpenCase.of_saved(store, SECOND, case_id, 1).save()
    assert [listing.note for listing in cases.history(store, case_id)] == ["One", "Two", "One"]


def test_work_that_meets_a_conflict_stays_a_draft_until_it_is_saved_as_new(store, opened):
    opened.save()
    cases.save(store, noted(small_case(), "Theirs"), SECOND, opened.origin.target)
    note(opened, "Mine")
    with pytest.raises(cases.Conflict):
        opened.save()
    assert draft_notes(store) == ["Mine"]
    opened.save(as_new=True)
    assert (sorted(listing.note for listing in saved_cases(store)), draft_notes(store)) == (["Mine", "Theirs"], [])


def test_a_draft_of_a_saved_case_goes_on_from_it_after_a_restart(store, opened):
    opened.save()
    note(opened, "Unsaved")
    restarted = Store.at()
    again = OpenCase.of_draft(restarted, FIRST, drafts.search(restarted, FIRST)[0].listing.id)
    assert (again.case.note, again.save_state()) == ("Unsaved", "changed")
    again.save()
    assert ([(each.id, each.revision) for each in saved_cases(store)], draft_notes(store)) == (
        [(opened.origin.target.id, 2)],
        [],
    )


def test_a_discarded_case_is_never_written_again(store, opened):
    note(opened, "Typed")
    opened.discard(opened.draft)
    for act in (lambda: note(opened, "More"), opened.save):
        with pytest.raises(EchoslideError, match="discarded"):
            act()
    assert (draft_notes(store), saved_cases(store)) == ([], [])


def test_a_full_disk_is_noted_and_loses_nothing(store, opened):
    note(opened, "Before")
    fill_disk(store)
    opened.change(lambda case: noted(case.added(small_scan(1)), "After"))
    opened.keep_draft()
    with pytest.raises(EchoslideError, match="disk is full"):
        opened.save()
    assert "disk is full" in opened.draft_error
    assert (opened.case.note, opened.save_state(), draft_notes(store)) == ("After", "new", ["Before"])
    fill_disk(store, False)
    opened.keep_draft()
    assert opened.draft_error is None
    assert drafts.reopen(store, opened.draft.id, FIRST)[1].digest == opened.case.digest


def test_a_signature_that_cannot_be_saved_is_not_given(store):
    opened = OpenCase(store, FIRST, examples.thyroid())
    fill_disk(store)
    with pytest.raises(EchoslideError, match="disk is full"):
        opened.sign()
    assert opened.case.signature is None
    fill_disk(store, False)
    opened.sign()
    assert (opened.case.signature.by, opened.save_state()) == ("first", "saved")


def test_any_other_fault_in_writing_a_draft_is_noted_too(opened, monkeypatch):
    def fail(*_):
        raise MemoryError

    monkeypatch.setattr(drafts, "write", fail)
    note(opened, "Typed")
    assert "MemoryError" in opened.draft_error


@pytest.mark.parametrize("slow_step", ["reading", "the models"])
def test_a_name_typed_during_long_work_is_kept_and_so_is_the_scan(store, opened, worker, slow_step):
    begun, typed = threading.Event(), threading.Event()

    def pause_in(step):
        if step == slow_step:
            begun.set()
            assert typed.wait(PATIENCE_S)

    def add(case):
        pause_in("the models")
        return case.added(small_scan(1, "clip.mp4"))

    def prepare():
        pause_in("reading")
        return add

    opened.start(worker, "clip.mp4", prepare)
    assert begun.wait(PATIENCE_S)
    opened.change(lambda case: named(case, PATIENT))
    assert ([task.label for task in opened.pending], names(opened)) == (["clip.mp4"], ["Doe neck.png"])
    typed.set()
    opened.wait()
    opened.keep_draft()
    assert (opened.case.patient, names(opened), opened.failures) == (PATIENT, ["Doe neck.png", "clip.mp4"], [])
    (draft,) = drafts.search(store, FIRST)
    assert (draft.listing.patient, draft.listing.files) == (PATIENT, ("Doe neck.png", "clip.mp4"))


def test_a_bad_file_fails_alone(opened, worker):
    def damaged():
        raise EchoslideError("It is damaged.")

    intake.add_scans(opened, worker, [source(1, "a"), Source("b", damaged), source(2, "c")], [])
    opened.wait()
    assert (names(opened)[1:], opened.failures, opened.share_done) == (["a", "c"], ["b: It is damaged."], 1)


def test_another_patients_scan_is_asked_about_and_joins_only_when_vouched_for(opened, worker):
    opened.change(lambda case: named(case, PATIENT))
    doubts, arriving = [], [source(1, "hers", PatientID="1"), source(2, "other", PatientID="2"), source(3, "plain")]
    intake.add_scans(opened, worker, arriving, doubts)
    opened.wait()
    assert names(opened)[1:] == ["hers", "plain"]
    assert [(doubt.source, "ID 2" in doubt.cause) for doubt in doubts] == [(arriving[1], True)]
    intake.add_scans(opened, worker, [doubts[0].source], doubts, settled=("patient",))
    opened.wait()
    assert (names(opened)[-1], opened.case.patient) == ("other", PATIENT)


def test_a_patient_typed_while_a_scan_is_read_is_the_one_that_it_is_checked_against(opened, worker):
    typed, doubts = threading.Event(), []

    def slowly():
        assert typed.wait(PATIENCE_S)
        return small_scan(1, PatientID="2")

    intake.add_scans(opened, worker, [Source("slow", slowly)], doubts)
    opened.change(lambda case: named(case, PATIENT))
    typed.set()
    opened.wait()
    assert (len(doubts), len(opened.case.pictures)) == (1, 1)
