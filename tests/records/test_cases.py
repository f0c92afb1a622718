import threading

import numpy as np
import pytest

from echoslide.core.errors import EchoslideError
from echoslide.core.records import audit, cases, erasure, packed, tables
from echoslide.core.records.cases import Conflict, Target
from echoslide.core.records.store import Store
from echoslide.core.reports.formats.tables import as_json
from echoslide.core.reports.report import Chart
from echoslide.core.reports.tools import report_of
from echoslide.core.review.edits import Redact, RemovePicture
from echoslide.core.review.patient import Patient

from .. import examples
from .stored import ADMINISTRATOR, FIRST, SECOND, named, noted, rows, saved_cases, small_case, small_scan

PATIENT = Patient("Simulated persoë", "007")


def target(listing):
    return Target(listing.id, listing.revision)


def exported(case):
    return as_json(report_of(case), Chart.of(case), True)


@pytest.mark.parametrize("make", examples.EACH)
def test_a_case_reopens_exactly_with_no_model_to_hand(store, make, no_models):
    case = noted(named(make(), PATIENT), "50% of 'cases'").decided(Redact(1, (0, 0, 9, 9), True)).signed("first")
    listing = cases.save(store, case, FIRST)
    no_models()
    saved = cases.reopen(Store.at(), listing.id, SECOND)
    assert (saved.listing, listing.summary, listing.signed_by) == (listing, report_of(case).summary, "first")
    assert exported(saved.case) == exported(case)
    assert np.array_equal(report_of(saved.case).views[0].visible(), report_of(case).views[0].visible())


@pytest.mark.parametrize("make", examples.EACH)
def test_undo_and_redo_go_on_after_reopening(store, make, no_models):
    case = make()
    saved = cases.reopen(store, cases.save(store, case.undone(), FIRST).id, FIRST).case
    no_models()
    assert saved.redone().digest == case.digest != saved.digest
    assert saved.undone().digest == case.undone().undone().digest


def test_a_signed_revision_is_never_overwritten_and_still_opens(store):
    signed = cases.save(store, noted(named(examples.thyroid(), PATIENT), "Mine").signed("first"), FIRST)
    (row,) = rows(store, tables.revisions)
    opened = cases.reopen(store, signed.id, SECOND)
    cases.save(store, named(noted(opened.case, "Theirs"), Patient("Simulated other")), SECOND, opened.target)
    assert rows(store, tables.revisions)[0] == row
    assert [
        (each.revision, each.signed_by, each.saved_by, each.created_by) for each in cases.history(store, signed.id)
    ] == [
        (2, None, "second", "first"),
        (1, "first", "first", "first"),
    ]
    assert [listing.note for listing in saved_cases(store)] == ["Theirs"]
    latest, earlier = (cases.reopen(store, signed.id, FIRST, revision) for revision in (None, 1))
    assert (latest.case.note, latest.case.signature) == ("Theirs", None)
    assert (earlier.case.note, earlier.case.patient, earlier.case.signature.by) == ("Mine", PATIENT, "first")
    assert earlier.target == latest.target == Target(signed.id, 2)
    for missing in (0, 3):
        with pytest.raises(EchoslideError, match=f"no revision {missing}"):
            cases.reopen(store, signed.id, FIRST, missing)


def test_a_picture_is_stored_once_and_outlasts_its_removal(store):
    first = cases.save(store, small_case(), FIRST)
    cases.save(store, small_case().added(small_scan(1)).decided(RemovePicture(1)), FIRST, target(first))
    assert len(rows(store, tables.images)) == 2
    shown = [cases.reopen(store, first.id, FIRST, revision).case.pictures for revision in (1, 2)]
    assert [[picture.scan.digest for picture in each.values()] for each in shown] == [
        [small_scan(0).digest],
        [small_scan(1).digest],
    ]


def test_search_takes_every_word_as_plain_text(store):
    hers = cases.save(store, noted(named(small_case(), PATIENT), "50% of 'cases'"), FIRST)
    other = cases.save(store, examples.ovary(), FIRST)
    for words, expected in (("PERSOË 50%", [hers]), ("ovary.png", [other]), ("persoë pcos", []), ("_", [])):
        assert saved_cases(store, words) == expected


def test_of_two_people_saving_one_case_the_second_is_told(store):
    opened, outcomes = target(cases.save(store, small_case(), FIRST)), []

    def save(user):
        try:
            outcomes.append(cases.save(Store.at(), noted(small_case(), user.name), user, opened).note)
        except Conflict:
            outcomes.append(None)

    threads = [threading.Thread(target=save, args=(user,)) for user in (FIRST, SECOND)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert set(outcomes) == {None, saved_cases(store)[0].note}
    assert len(cases.history(store, opened.id)) == 2


def test_a_delete_takes_only_the_case_and_the_revision_that_were_on_screen(store):
    other, seen = (target(cases.save(store, small_case(), FIRST)) for _ in range(2))
    newer = target(cases.save(store, noted(small_case(), "Since"), SECOND, seen))
    with pytest.raises(Conflict, match="second saved this case"):
        cases.delete(store, seen, FIRST)
    assert len(cases.history(store, seen.id)) == 2
    cases.delete(store, newer, FIRST)
    for again in (lambda: cases.delete(store, newer, FIRST), lambda: cases.save(store, small_case(), FIRST, newer)):
        with pytest.raises(Conflict, match="deleted"):
            again()
    for table in (tables.cases, tables.revisions, tables.images):
        assert [row[0] for row in rows(store, table)] == [other.id]


def test_roles_erasure_and_the_audit_trail(store):
    kept, erased = (cases.save(store, case, FIRST) for case in (small_case(1), named(small_case(), PATIENT)))
    cases.reopen(store, erased.id, SECOND)
    for forbidden in (
        lambda: cases.delete(store, target(kept), SECOND),
        lambda: erasure.forget(store, PATIENT, FIRST),
        lambda: audit.trail(store, FIRST),
    ):
        with pytest.raises(EchoslideError, match="Only an administrator"):
            forbidden()
    *refusals, opened = audit.trail(store, ADMINISTRATOR)[:4]
    assert [(entry["by"], entry["action"], entry["what"]) for entry in refusals] == [
        ("first", "was refused", "to read the audit trail"),
        ("first", "was refused", "to erase a person"),
        ("second", "was refused", f"to delete case {kept.id}, which someone else made"),
    ]
    assert opened["person"] == "Simulated persoë, ID 007"
    assert erasure.forget(store, "simulated  PERSOË", ADMINISTRATOR)["cases_erased"] == 1
    assert saved_cases(store) == [kept]
    cases.delete(store, target(kept), FIRST)
    trail = audit.trail(store, ADMINISTRATOR)
    assert [(entry["by"], entry["action"]) for entry in [*trail[:2], trail[5]]] == [
        ("first", "deleted a case"),
        ("third", "erased a person"),
        ("second", "opened a case"),
    ]
    assert "persoë" not in str(trail)


def test_erasure_takes_every_revision_and_leaves_a_case_that_was_moved_to_another(store):
    hers, moved = (target(cases.save(store, named(small_case(), PATIENT), FIRST)) for _ in range(2))
    cases.save(store, noted(named(small_case(), PATIENT), "Again"), FIRST, hers)
    cases.save(store, named(small_case(), Patient("Simulated other")), FIRST, moved)
    assert erasure.forget(store, PATIENT, ADMINISTRATOR, also=False)["cases_erased"] == 1
    assert [row[:2] for row in rows(store, tables.revisions)] == [(moved.id, 2)]
    assert cases.reopen(store, moved.id, FIRST).case.patient == Patient("Simulated other")


def test_reopening_decodes_only_the_pictures_that_are_looked_at(store, monkeypatch):
    case = examples.histology().added(examples.field_scan(6)).added(examples.field_scan())
    listing, decoded, read = cases.save(store, case, FIRST), [], packed.read_picture
    monkeypatch.setattr(packed, "read_picture", lambda *given: decoded.append(1) or read(*given))
    opened = cases.reopen(store, listing.id, FIRST).case
    cases.save(store, opened.decided(opened.judge_candidate(opened.undecided[0], True)), FIRST)
    assert (opened.overlaps, opened.digest, decoded) == ([(1, 3)], case.digest, [])
    assert (opened.pictures[2].scan.pixels == examples.field_scan(6).pixels).all() and decoded == [1]
