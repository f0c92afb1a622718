import itertools
from dataclasses import replace

import pytest

from echoslide.core.ovary.morphology import GUIDELINES, Conclusion, Findings, History, assess, printed, volume_ml
from echoslide.core.ovary.syndrome import syndrome

YES, NO, UNSURE = "polycystic", "not_polycystic", "cannot_assess"
TRANSVAGINAL = History(transabdominal=False)
ADULT = History(years_since_menarche=12, other_causes_excluded=True)


def both(findings, patient=TRANSVAGINAL, edition="2023"):
    findings = replace(findings, mass_excluded=True)
    return assess({"a": findings, "b": findings}, patient, edition).morphology


@pytest.mark.parametrize(
    ("edition", "findings", "expected"),
    [
        ("2023", {"whole_count": 20}, YES),
        ("2023", {"whole_count": 19}, NO),
        ("2023", {"whole_count": 19, "section_count": 12, "volume_ml": 11}, NO),
        ("2023", {"whole_count": 5, "section_count": 12}, UNSURE),
        ("2023", {"section_count": 10}, YES),
        ("2023", {"section_count": 9}, UNSURE),
        ("2023", {"section_count": 0}, UNSURE),
        ("2023", {"seen": 25}, UNSURE),
        ("2023", {"volume_ml": 10}, YES),
        ("2023", {"volume_ml": 9.9}, UNSURE),
        ("2023", {"section_count": 12, "largest_follicle_mm": 10}, YES),
        ("2023", {"section_count": 12, "largest_follicle_mm": 10.1}, UNSURE),
        ("2023", {"section_count": 12, "length_mm": 300}, UNSURE),
        ("2023", {"found": False}, UNSURE),
        ("2023", {"at_least": 20}, YES),
        ("2023", {"whole_count": 17, "unconfirmed": 23}, UNSURE),
        ("2023", {"at_least": 19}, UNSURE),
        ("2023", {"whole_count": 12, "at_least": 21}, UNSURE),
        ("2023", {"section_count": 9, "unsized": 1}, UNSURE),
        ("2023", {"section_count": 12, "sweep_needs": "confirm count"}, UNSURE),
        ("rotterdam", {"whole_count": 12}, YES),
        ("rotterdam", {"whole_count": 11, "volume_ml": 10}, NO),
        ("rotterdam", {"whole_count": 11, "volume_ml": 10.1}, YES),
        ("rotterdam", {"whole_count": 11}, UNSURE),
        ("rotterdam", {"section_count": 30}, UNSURE),
        ("ae-pcos", {"whole_count": 25}, YES),
        ("ae-pcos", {"whole_count": 24, "volume_ml": 9.9}, NO),
        ("ae-pcos", {"whole_count": 24, "volume_ml": 10}, YES),
        ("ae-pcos", {"section_count": 30}, UNSURE),
    ],
)
def test_each_threshold_from_both_sides(edition, findings, expected):
    assert both(Findings(**findings), edition=edition) == expected


@pytest.mark.parametrize("edition", ["2023", "rotterdam", "ae-pcos"])
@pytest.mark.parametrize("numbers", [{"whole_count": 2, "volume_ml": 5}, {"volume_ml": 40}, {"section_count": 15}])
def test_a_mass_meets_no_rule_and_is_never_reassuring(edition, numbers):
    quiet = Findings(whole_count=3, volume_ml=4)
    conclusion = assess({"a": quiet, "b": Findings(mass=True, **numbers)}, edition=edition)
    assert conclusion.morphology == UNSURE
    assert "mass" in " ".join(conclusion.reasons)


def test_one_ovary_can_meet_the_rule_but_not_clear_it():
    assert assess({"a": Findings(whole_count=22), "b": Findings(whole_count=4)}).morphology == YES
    alone = assess({"a": Findings(whole_count=4)}, TRANSVAGINAL)
    assert (alone.morphology, alone.step) == (UNSURE, "other ovary")


def test_an_unknown_route_clears_only_what_either_route_would():
    unknown = assess({"a": Findings(whole_count=8), "b": Findings(whole_count=8)})
    assert (unknown.morphology, unknown.step) == (UNSURE, "route")
    assert both(Findings(whole_count=8, section_count=3, volume_ml=6), History()) == NO
    assert both(Findings(whole_count=15, section_count=11), History()) == UNSURE
    assert both(Findings(whole_count=21), History()) == YES


@pytest.mark.parametrize("edition", GUIDELINES)
def test_a_volume_alone_waits_until_a_mass_is_excluded(edition):
    waiting = assess({"a": Findings(section_count=0, volume_ml=25.1)}, edition=edition)
    assert (waiting.morphology, waiting.step, waiting.ovary) == (UNSURE, "no mass", "a")


def test_no_figure_is_printed_as_a_limit_that_it_misses():
    assert [printed(value, 10) for value in (9.97, 9.997, 10, 10.04, 9.94)] == ["9.97", "9.997", "10.0", "10.04", "9.9"]
    findings = Findings(whole_count=5, volume_ml=9.97)
    assert "9.97 mL is not" in assess({"a": findings, "b": findings}, TRANSVAGINAL, "ae-pcos").reasons[0]


@pytest.mark.parametrize("patient", [History(transabdominal=True), History(transabdominal=False, poor_quality=True)])
def test_a_count_from_a_limited_view_does_not_clear_an_ovary(patient):
    assert both(Findings(whole_count=8), patient) == UNSURE
    assert both(Findings(whole_count=8, volume_ml=11), patient) == YES
    assert both(Findings(section_count=4, volume_ml=6), patient) == NO


@pytest.mark.parametrize(
    ("patient", "expected"),
    [
        (History(years_since_menarche=7.9), UNSURE),
        (History(years_since_menarche=8), YES),
        (History(hormones=True), UNSURE),
        (History(pregnant_or_menopausal=True), UNSURE),
    ],
)
def test_whom_the_thresholds_hold_for(patient, expected):
    assert both(Findings(whole_count=30), patient) == expected


def test_the_reason_names_the_rule_and_the_numbers():
    (reason,) = assess({"": Findings(section_count=14)}).reasons
    assert all(part in reason for part in ("14 follicles", "2023", "10 or more"))


def test_volume():
    assert volume_ml(40, 25, 20) == pytest.approx(10.47, abs=0.01)


# Hyperandrogenism, ovulatory dysfunction, morphology -> Rotterdam, AE-PCOS, NIH, phenotype.
TRUTH = {
    (1, 1, 1): (1, 1, 1, "A"),
    (1, 1, 0): (1, 1, 1, "B"),
    (1, 0, 1): (1, 1, 0, "C"),
    (0, 1, 1): (1, 0, 0, "D"),
    **dict.fromkeys([(1, 0, 0), (0, 1, 0), (0, 0, 1), (0, 0, 0)], (0, 0, 0, "")),
}


def verdicts(patient, morphology):
    return syndrome(patient, dict.fromkeys(GUIDELINES, Conclusion(morphology, ())))


def statuses(patient, morphology):
    return [verdict.status for verdict in verdicts(patient, morphology).values()]


@pytest.mark.parametrize("known", list(itertools.product([True, False, None], repeat=3)))
def test_the_whole_truth_table(known):
    patient = replace(ADULT, hyperandrogenism=known[0], irregular_cycles=known[1])
    morphology = {True: YES, False: NO, None: UNSURE}[known[2]]
    rows = [
        row for key, row in TRUTH.items() if all(value in (None, part) for value, part in zip(known, key, strict=True))
    ]
    names = {frozenset([1]): "met", frozenset([0]): "not_met", frozenset([0, 1]): "undetermined"}
    expected = [names[frozenset(row[rule] for row in rows)] for rule in (0, 0, 1, 2)]
    assert statuses(patient, morphology) == expected
    phenotypes = verdicts(patient, morphology)["Rotterdam 2003"].phenotypes
    assert phenotypes == (tuple(row[3] for row in rows) if expected[0] == "met" else ())


def test_amh_stands_in_for_ultrasound_in_2023_alone_and_does_not_overrule_it():
    patient = replace(ADULT, hyperandrogenism=False, irregular_cycles=True, amh_raised=True)
    assert statuses(patient, UNSURE)[:2] == ["met", "undetermined"]
    assert statuses(patient, NO)[:2] == ["not_met", "not_met"]


def test_a_normal_amh_does_not_overrule_a_sweep_that_waits_to_be_confirmed():
    patient = replace(ADULT, hyperandrogenism=False, irregular_cycles=True, amh_raised=False)
    waiting = dict.fromkeys(GUIDELINES, assess({"a": Findings(unconfirmed=23)}, patient))
    assert (syndrome(patient, waiting)["2023 guideline"].status, statuses(patient, UNSURE)[0]) == (
        "undetermined",
        "not_met",
    )


def test_each_guideline_is_judged_by_its_own_thresholds():
    patient = replace(ADULT, hyperandrogenism=False, irregular_cycles=True, transabdominal=False)
    ovaries = dict.fromkeys("ab", Findings(whole_count=15))
    found = syndrome(patient, {edition: assess(ovaries, patient, edition) for edition in GUIDELINES})
    assert (found["2023 guideline"].status, found["Rotterdam 2003"].status) == ("not_met", "met")


@pytest.mark.parametrize(
    ("years", "androgens", "cycles", "expected"),
    [
        (3, True, True, "met"),
        (3, True, False, "at_risk"),
        (3, False, True, "at_risk"),
        (3, False, False, "not_met"),
        (3, True, None, "undetermined"),
        (1, True, True, "met"),
        (0.5, True, True, "at_risk"),
        (0.5, False, True, "not_met"),
    ],
)
def test_an_adolescent_needs_both_clinical_criteria(years, androgens, cycles, expected):
    patient = replace(ADULT, years_since_menarche=years, hyperandrogenism=androgens, irregular_cycles=cycles)
    assert statuses(replace(patient, amh_raised=True), UNSURE) == [expected] * 4


def test_what_is_still_needed_is_named():
    found = verdicts(History(irregular_cycles=True), YES)
    assert found["Rotterdam 2003"].needed == ("years since menarche", "exclusion of other causes")
    assert found["NIH 1990"].needed == ("hyperandrogenism", "years since menarche", "exclusion of other causes")
