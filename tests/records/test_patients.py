from datetime import date

import pytest

from echoslide.core.errors import EchoslideError
from echoslide.core.records import audit, cases, drafts, erasure, patients
from echoslide.core.records.store import Store
from echoslide.core.review.edits import Sign
from echoslide.core.review.patient import Patient

from .stored import ADMINISTRATOR, FIRST, FIXTURES, ZERO_KEY, named, put_in_place, saved_cases, small_case

NAME, BORN = "Simulated person", date(1990, 2, 28)


def save(store, patient):
    return cases.save(store, named(small_case(), patient), FIRST)


def on_record(store):
    return [record.patient for record in patients.everyone(store)]


def test_one_name_with_other_ids_or_birth_dates_is_other_people(store):
    namesakes = [Patient(NAME), Patient(NAME, "", BORN), Patient(NAME, "1"), Patient(NAME, "2")]
    for patient in namesakes:
        save(store, patient)
    assert on_record(store) == namesakes
    assert set(patients.alike(store, Patient(NAME.upper()))) == set(namesakes)
    with pytest.raises(EchoslideError, match="4 people on record answer to that"):
        erasure.forget(store, NAME, ADMINISTRATOR)
    for gone in ("1", f"{NAME}, born 1990-02-28"):
        assert erasure.forget(store, gone, ADMINISTRATOR, also=False)["cases_erased"] == 1
    assert {listing.patient for listing in saved_cases(store)} == {Patient(NAME), Patient(NAME, "2")}


def test_an_id_is_one_person_whose_record_gains_what_it_lacked(store):
    for patient in (Patient(id="a-1"), Patient(NAME, "A-1"), Patient("", "A-1", BORN)):
        save(store, patient)
    assert on_record(store) == [Patient(NAME, "a-1", BORN)]
    assert erasure.forget(store, NAME, ADMINISTRATOR)["cases_erased"] == 3


@pytest.mark.parametrize("other", [Patient("Simulated other", "1"), Patient(NAME, "1", date(1991, 1, 1))])
def test_an_id_on_record_as_someone_else_is_refused_until_the_record_is_corrected(store, other):
    first = save(store, Patient(NAME, "1", BORN))
    with pytest.raises(EchoslideError, match=f"That id is on record as {NAME}"):
        save(store, other)
    assert (saved_cases(store), on_record(store)) == ([first], [Patient(NAME, "1", BORN)])
    with store.transaction() as connection:
        patients.correct(store, connection, other)
    save(store, other)
    assert {entry["person"] for entry in audit.trail(store, ADMINISTRATOR)} == {other.label}
    assert erasure.forget(store, "1", ADMINISTRATOR)["cases_erased"] == 2


def test_a_scans_header_files_the_case_and_a_blank_patient_files_nothing(store):
    case = small_case(PatientName="Simulated^Header", PatientID="H-1")
    cases.save(store, named(case, Patient()), FIRST)
    assert on_record(store) == []
    cases.save(store, case, FIRST)
    assert on_record(store) == [Patient("Simulated, Header", "H-1")]


def test_nobody_is_erased_for_a_name_that_is_not_on_record(store):
    save(store, Patient(NAME))
    for text, cause in (("Simulated", "Nobody"), (" ", "Give the person")):
        with pytest.raises(EchoslideError, match=cause):
            erasure.forget(store, text, ADMINISTRATOR)
    assert len(saved_cases(store)) == 1


def test_a_person_of_format_0001_is_found_by_name_and_is_not_a_namesake_with_an_id(database, configure):
    configure(key=ZERO_KEY)
    put_in_place(FIXTURES / "0001.backup")
    store = Store.at()
    save(store, Patient(NAME.upper()))
    namesake = save(store, Patient(NAME, "1"))
    assert on_record(store) == [Patient(NAME), Patient(NAME, "1")]
    erased = erasure.forget(store, Patient(NAME), ADMINISTRATOR, also=False)
    assert (erased["scans_erased"], erased["cases_erased"], saved_cases(store)) == (1, 4, [namesake])


def test_erasure_takes_a_name_out_of_the_log_of_a_case_that_it_was_once_typed_on(store):
    erased, right = Patient(NAME, "1"), Patient("Simulated other", "2")
    save(store, erased)
    case = small_case(1)
    for patient in (Patient(NAME), erased, Patient(NAME, "2"), right):
        case = named(case, patient)
    listing = cases.save(store, case.decided(Sign(case.digest), by="first"), FIRST)
    draft = drafts.write(store, case, FIRST, None, cases.Target(drafts.new_id(), 0))
    erasure.forget(store, erased, ADMINISTRATOR)
    saved = cases.reopen(store, listing.id, FIRST).case
    assert saved.signature.by == "first"
    for kept in (saved, drafts.reopen(store, draft.id, FIRST)[1]):
        assert [line.identifiers for line in kept.log() if line.identifiers] == [right.label]
