"""Whose case it is, from what was typed and from the scans' headers."""

from datetime import date

import pytest

from echoslide.core.review.edits import RemovePicture, SetPatient
from echoslide.core.review.patient import Patient
from echoslide.core.review.study import OtherPatient
from echoslide.core.thyroid.case import ThyroidCase

from ..records.stored import small_case, small_scan

HEADER = {"PatientName": "Doe^Jane", "PatientID": "1", "StudyDate": "20260304"}
BORN = date(1990, 2, 28)


def test_a_case_stays_its_patients_when_her_only_scan_is_removed():
    case = small_case(**HEADER)
    emptied = case.decided(RemovePicture(1))
    assert (emptied.patient.id, emptied.exam_date) == ("1", date(2026, 3, 4))
    with pytest.raises(OtherPatient):
        emptied.require_same_patient(small_scan(1, PatientID="2"))


def test_a_scan_fills_in_what_was_not_typed():
    case = ThyroidCase().decided(SetPatient(Patient(birth_date=BORN))).added(small_scan(**HEADER))
    assert case.patient == Patient(small_case(**HEADER).patient.name, "1", BORN)


def test_a_scan_that_was_vouched_for_gives_none_of_its_details():
    typed = Patient(id="2")
    assert ThyroidCase().decided(SetPatient(typed)).added(small_scan(**HEADER)).patient == typed


def test_a_detail_that_was_cleared_stays_cleared():
    assert small_case(**HEADER).decided(SetPatient(Patient(id="1"))).patient == Patient(id="1")
