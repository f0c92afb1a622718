"""One damaged row is named, can be deleted, and leaves the rest usable."""

import pytest

from echoslide.core.errors import EchoslideError
from echoslide.core.records import audit, cases, drafts, erasure, microscopes, patients, tables
from echoslide.core.records.cases import Target
from echoslide.core.records.registry import Registry
from echoslide.core.records.store import Store
from echoslide.core.review.patient import Patient

from .stored import ADMINISTRATOR, FIRST, flip_a_bit, named, noted, rows, saved_cases, small_case
from .test_registry import scanned

PEOPLE = [Patient(f"Person {number}") for number in range(2)]


@pytest.fixture
def store(database):
    filled = Store.at()
    for number, patient in enumerate(PEOPLE):
        Registry(filled).enrol(patient, [scanned(number)], True, FIRST, None)
        case = named(small_case(number), patient)
        cases.save(filled, case, FIRST)
        drafts.write(filled, noted(case, "More"), FIRST, None, Target(drafts.new_id(), 0))
        microscopes.calibrate(filled, patient.name, 0.2)
    return filled


def test_whichever_value_is_damaged_all_else_still_works(store):
    sealed = [column for table in tables.metadata.sorted_tables for column in table.columns if "sealed" in column.name]
    for number, column in enumerate(column for column in sealed if rows(store, column.table)):
        flip_a_bit(store, column)
        again = Store.at()
        registry, new = Registry(again), Patient(f"New {number}")
        assert registry.enrol(new, [scanned(9)], True, FIRST, None).scans == 1
        assert registry.identify([scanned(1)[1]], FIRST)[0].candidates[0].person.startswith(("Person 1", "Damaged"))
        assert all((saved_cases(again), drafts.search(again, FIRST), microscopes.calibrations(again)))
        assert audit.trail(again, ADMINISTRATOR)[0]["action"] == "searched"
        assert erasure.forget(again, new, ADMINISTRATOR)["scans_erased"] == 1
        flip_a_bit(store, column)


def test_a_damaged_scan_is_named_in_searches_and_can_be_deleted(store, run):
    flip_a_bit(store, tables.templates.c.sealed)
    assert "scan-1 of Person 0" in Registry(store).identify([scanned(0)[1]], FIRST)[0].reason
    with pytest.raises(EchoslideError, match="scan-1 of Person 0 is damaged"):
        Registry(store).verify(PEOPLE[0], [scanned(0)[1]], FIRST)
    status, text = run("people")
    assert (status, "scan-1 of Person 0" in text, "Person 1" in text) == (1, True, True)
    assert [run("delete", scan)[0] for scan in ("scan-9", "scan-1")] == [2, 0]
    assert run("people")[0] == 0


def test_a_damaged_case_is_named_and_can_be_deleted(store, run):
    flip_a_bit(store, tables.revisions.c.sealed_listing)
    case_id = rows(store, tables.revisions)[0][0]
    status, text = run("cases")
    assert (status, f"case {case_id}" in text) == (1, True)
    with pytest.raises(EchoslideError, match=f"case {case_id} is damaged"):
        cases.reopen(store, case_id, FIRST)
    assert (run("delete", case_id)[0], run("cases")[0]) == (0, 0)


def test_a_damaged_draft_can_be_discarded_and_an_entry_is_marked(store):
    flip_a_bit(store, tables.drafts.c.sealed_listing)
    flip_a_bit(store, tables.audit.c.sealed)
    (target,) = drafts.damaged(store, FIRST)
    drafts.discard(store, target, FIRST)
    assert (len(rows(store, tables.drafts)), audit.trail(store, ADMINISTRATOR)[-1]["action"]) == (1, "damaged")


def test_a_damaged_patient_record_can_be_corrected_or_erased(store):
    for patient in PEOPLE:
        flip_a_bit(store, tables.people.c.sealed, tables.people.c.tag == patients.record_of(store, patient).key)
    first, second = patients.everyone(store)
    audit.correct_patient(store, FIRST, Patient("Mended"), first)
    assert erasure.forget(store, second.patient.label, ADMINISTRATOR, also=True)["cases_erased"] == 1
    assert [listing.patient.name for listing in saved_cases(store)] == ["Mended"]
