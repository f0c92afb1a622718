"""Erasing one person takes what other cases hold of them, and nothing of anyone else."""

import pytest
import sqlalchemy as sa

from echoslide.core.errors import EchoslideError
from echoslide.core.records import cases, drafts, erasure, patients, tables
from echoslide.core.records.open_case import OpenCase
from echoslide.core.review.edits import RemovePicture
from echoslide.core.review.patient import Patient

from .. import examples
from .stored import ADMINISTRATOR, FIRST, named, noted, rows, small_case, small_scan

HER = Patient("Simulated first", "A1")
HEADER = {"PatientName": "Simulated^First", "PatientID": "A1", "StudyDate": "20260304"}


def save(store, patient, seed=0, **dicom):
    return cases.save(store, named(small_case(seed, **dicom), patient), FIRST)


def with_her_scan_taken_out(patient):
    case = named(examples.thyroid(), patient).added(small_scan(0, "hers.dcm", **HEADER))
    return case.decided(RemovePicture(2)).signed("first")


@pytest.mark.parametrize(("other", "ticked"), [(Patient("Another name"), False), (Patient("S. First"), True)])
def test_a_shared_picture_ticks_only_someone_of_a_like_name(store, other, ticked):
    save(store, HER, **HEADER)
    cases.save(store, with_her_scan_taken_out(other), FIRST)
    assert [each.likely for each in erasure.lookalikes(store, HER, ADMINISTRATOR)] == [ticked]


def test_her_scan_goes_from_a_case_that_it_was_taken_out_of_and_the_signature_stays(store):
    save(store, HER, **HEADER)
    listing = cases.save(store, with_her_scan_taken_out(Patient("Another name", "C3")), FIRST)
    opened = OpenCase.of_saved(store, FIRST, listing.id)
    erasure.forget(store, HER, ADMINISTRATOR, also=False)
    opened.catch_up()
    for case in (opened.case, cases.reopen(store, listing.id, FIRST).case):
        assert (list(case.originals), case.signature.by) == ([1], "first")
        assert list(case.undone().undone().pictures) == [1]
    assert len(rows(store, tables.images)) == 1
    assert "hers.dcm" not in str([store.unseal(sealed) for *_, sealed in rows(store, tables.revisions)])


def test_a_case_with_her_header_under_a_mistyped_id_is_asked_about(store):
    save(store, HER, **HEADER)
    save(store, Patient(HER.name, "A-1"), 1, **HEADER)
    with pytest.raises(erasure.Undecided, match=r"A-1 \(a scan with their DICOM header\)"):
        erasure.forget(store, "A1", ADMINISTRATOR)


def test_a_case_saved_under_an_id_that_is_now_hers_stays_its_own_patients(store):
    mistyped = Patient("Another name", HER.id)
    opened = OpenCase.of_saved(store, FIRST, save(store, mistyped, 1).id)
    with store.transaction() as connection:
        record = patients.find(store, connection, mistyped)
        patients.correct(store, connection, Patient(mistyped.name, "B2"), record)
    save(store, HER)
    opened.change(lambda case: noted(case, "Later"))
    opened.keep_draft()
    assert erasure.forget(store, "A1", ADMINISTRATOR) == {
        "scans_erased": 0,
        "cases_erased": 1,
        "drafts_erased": 0,
        "studies_erased": 0,
    }
    assert len(drafts.search(store, FIRST)) == 1
    opened.save()
    assert [person for _, person, _ in rows(store, tables.cases)] == [record.key]


def test_a_damaged_record_is_still_hers(store):
    save(store, HER)
    with store.transaction() as connection:
        connection.execute(sa.update(tables.people).values(sealed=b"damaged" * 9))
    with pytest.raises(EchoslideError, match="on record as Damaged patient record"):
        save(store, HER, 1)
    assert erasure.forget(store, "a1", ADMINISTRATOR)["cases_erased"] == 1


def test_a_command_finds_her_name_with_a_curly_apostrophe(store):
    save(store, Patient("Simulated O'Test"))
    assert erasure.forget(store, "Simulated O\u2019Test", ADMINISTRATOR)["cases_erased"] == 1
