from datetime import date

import pytest

from echoslide.core.errors import EchoslideError
from echoslide.core.ovary.case import OVARIES
from echoslide.core.ovary.edits import NameSides, SetDiameter, SetWholeCount
from echoslide.core.records import cases, erasure, timeline
from echoslide.core.records.open_case import OpenCase
from echoslide.core.records.store import Store
from echoslide.core.reports.export import export
from echoslide.core.reports.report import Chart
from echoslide.core.reports.tools import report_of
from echoslide.core.review.edits import SetExamDate, SetPatient
from echoslide.core.review.patient import Patient

from .. import examples
from .stored import ADMINISTRATOR, FIRST

ROE = Patient("Roe, Ruth", "R-17")


def visit(year, patient=ROE, count=20, make=examples.ovary):
    own = [NameSides("right"), SetWholeCount(OVARIES[0], count)] if make is examples.ovary else []
    return make().decided(SetPatient(patient), SetExamDate(year and date(year, 3, 1)), *own, by="first")


def compared(store, case):
    listing = timeline.due(case, timeline.before(case, None, timeline.of(store, case.patient)))
    if listing is None:
        return case
    return case.decided(timeline.compare_with(case.patient, cases.reopen(store, listing.id, FIRST)), opening=True)


@pytest.fixture
def store():
    store = Store.at()
    for case in (visit(2024, count=24).signed("first"), visit(2022), visit(2026), visit(None)):
        cases.save(store, case, FIRST)
    cases.save(store, visit(2025, make=examples.thyroid), FIRST)
    cases.save(store, visit(2025, Patient("Roe, Ruth", "R-18")), FIRST)
    return store


def test_a_timeline_is_in_the_order_of_the_examinations_and_of_one_patient(store):
    assert [each.examined and each.examined.year for each in timeline.of(store, ROE)] == [None, 2026, 2025, 2024, 2022]
    assert timeline.of(store, Patient("Poe, Pia", "R-17")) == []


def test_the_report_gives_the_change_since_the_last_examination_before_it(store):
    case = compared(store, visit(2026, count=18).decided(SetDiameter(OVARIES[0], "length", 36.0)))
    assert compared(store, case) is case
    case = examples.reopened(case)
    named, unnamed = (export(report_of(case), Chart.of(case), "text", each).content.decode() for each in (True, False))
    assert "Change since 2024-03-01" in named
    assert "in the whole ovary: 18, was 24; change -6" in named
    assert "Right ovary, volume: 9.4 mL, was 7.9 mL; change +1.5 mL (+19%)" in named
    assert ("2024" in unnamed, "was 24" in unnamed) == (False, True)


def test_a_comparison_holds_only_for_that_patient_and_a_later_date(store):
    case = compared(store, visit(2026))
    assert case.earlier.examined.year == 2024
    for edit in (SetPatient(Patient("Roe, Ruth", "R-18")), SetExamDate(date(2023, 1, 1))):
        assert report_of(case.decided(edit)).change is None
    assert case.undone().earlier is None  # which takes the patient off
    assert compared(store, case.decided(SetExamDate(date(2023, 1, 1)))).earlier.examined.year == 2022


def test_her_own_choice_stays_and_the_signature_covers_it(store):
    signed = compared(store, visit(2026)).signed("first")
    without = signed.decided(timeline.compare_with(ROE, None), by="first")
    assert (examples.reopened(signed).signer, without.signer, compared(store, without).earlier) == ("first", None, None)


def test_a_name_alone_is_not_compared_unasked():
    store, namesake = Store.at(), Patient("Maria Silva")
    cases.save(store, visit(2024, namesake), FIRST)
    assert (len(timeline.of(store, namesake)), compared(store, visit(2026, namesake)).earlier) == (1, None)


def test_an_erased_persons_figures_go_from_a_case_that_was_once_typed_as_theirs(store):
    listing = cases.save(store, compared(store, visit(2026)).decided(SetPatient(Patient("Poe", "P-1"))), FIRST)
    erasure.forget(store, ROE, ADMINISTRATOR, also=False)
    edits = [edit for decision in cases.reopen(store, listing.id, FIRST).case.decisions for edit in decision.edits]
    assert [edit.earlier for edit in edits if hasattr(edit, "earlier")] == [None]


def test_nothing_is_signed_or_exported_against_a_case_that_has_become_someone_elses(store):
    opened = OpenCase(store, FIRST, compared(store, visit(2026)))
    earlier = cases.reopen(store, opened.case.earlier.case_id, FIRST)
    cases.save(store, earlier.case.decided(SetPatient(Patient("Poe", "P-1"))), FIRST, earlier.target)
    for action in (opened.sign, lambda: opened.note_export(FIRST, "report", True)):
        with pytest.raises(EchoslideError, match="no longer this patient's"):
            action()
