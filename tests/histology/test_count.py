"""From candidates and verdicts to a score."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

from echoslide.core.histology.case import HistologyCase
from echoslide.core.histology.counting import likely
from echoslide.core.histology.counting.count import Count, count, mitotic_score
from echoslide.core.histology.counting.likely import chances_of_more
from echoslide.core.histology.detection.figures import Figure
from echoslide.core.histology.detection.tissue import TISSUE, TissueMap
from echoslide.core.histology.edits import SetGradePart
from echoslide.core.histology.field import IN_COUNTED_AREA, Detections, Field
from echoslide.core.reports.tools import report_of
from echoslide.core.reports.tools.histology import density, verdict

from .. import examples

SQUARE = np.array([[-2.0, -2], [2, -2], [2, 2], [-2, 2]])


def figures(accepted=0, rejected=0, undecided=0, score=0.3):
    verdicts = [True] * accepted + [False] * rejected + [None] * undecided
    places = np.array(list(itertools.product(range(10, 400, 50), repeat=2)), float)
    return tuple(Figure(at, score, at + SQUARE, each) for at, each in zip(places, verdicts, strict=False))


def found(figures, area_mm2=2.05, **options):
    tissue = TissueMap(np.full((100, 110), TISSUE, np.uint8), np.full(2, 4.0), area_mm2 / 11000)
    return Detections(figures, tissue, {}, 0.5, **options)


def total(figures, **options):
    return count([found(figures, **options)], invasive=True)


@pytest.mark.parametrize(
    ("mitoses", "area", "score"),
    [
        (7, 2, 1),
        (8, 2, 2),
        (14, 2, 2),
        (15, 2, 3),
        (9, 2.74, 1),
        (10, 2.74, 2),
        (19, 2.74, 2),
        (20, 2.74, 3),
        (50, 1.99, None),
    ],
)
def test_the_nottingham_score(mitoses, area, score):
    assert mitotic_score(mitoses, area) == score


def test_a_grade_needs_a_final_score():
    final = Count(2, accepted=8, invasive=True)
    assert [final.grade(*scores) for scores in ((1, 2), (2, 2), (2, 3), (3, 3), (3, None))] == [1, 2, 2, 3, None]
    for change in ({"unreviewed": 1}, {"invasive": False}, {"overlapping": True}):
        assert replace(final, **change).grade(3, 3) is None


def test_many_candidates_under_the_threshold_keep_a_score_provisional():
    doubtful = total(figures(undecided=40))
    assert (doubtful.mitoses, doubtful.final) == (0, False)
    assert "Provisional" in verdict(doubtful)[0]


@pytest.mark.parametrize(
    ("accepted", "undecided", "score", "final"),
    [(15, 40, 0.9, 3), (14, 1, 0.3, None), (7, 1, 0.3, None), (7, 0, 0.3, 1), (8, 6, 0.9, 2), (1, 12, 0.05, 1)],
)
def test_a_score_is_final_once_the_undecided_are_unlikely_to_change_it(accepted, undecided, score, final):
    counted = total(figures(accepted, 0, undecided, score))
    assert (counted.score if counted.final else None) == final


def test_her_verdicts_show_how_far_the_scores_can_be_trusted_on_this_case():
    def expected(**verdicts):
        chances = chances_of_more(figures(undecided=20, **verdicts))
        assert (len(chances), chances.sum()) == (21, pytest.approx(1))
        return chances @ np.arange(21)

    assert expected(rejected=10) < 3 < expected() < 8 < 12 < expected(accepted=10)


def test_scores_that_are_not_probabilities_are_final_as_they_were_when_signed():
    old = total(figures(accepted=7, undecided=2, score=0.6), calibrated=False)
    assert not old.final
    old = count([found(figures(accepted=7, undecided=2, score=0.6), calibrated=False)], 0.87, invasive=True)
    assert (old.final, old.score) == (True, 1)
    assert "could raise it to 2" in verdict(old)[1]


def test_a_final_count_just_under_a_cut_off_is_pointed_out():
    notes = [verdict(total(figures(accepted)))[1] for accepted in (3, 7, 8, 13, 15)]
    assert ["short of the next score" in note for note in notes] == [False, True, False, True, False]


def test_a_density_says_how_much_was_reviewed():
    states = [figures(0, 0, 4, 0.9), figures(2, 0, 2, 0.9), figures(2, 2, 0, 0.9)]
    assert [density(total(each, area_mm2=1)) for each in states] == ["4.0, unreviewed", "at least 2.0", "2.0"]


def test_a_report_gives_the_cut_offs_of_its_own_area_and_leads_with_the_grade():
    detections = found(figures(undecided=15), area_mm2=2.09)
    case = HistologyCase.of(Field(detections.figures, detections.tissue, {}, 0.5, examples.field_scan()))
    case = case.decided(*(case.judge_candidate(place, True) for place in case.candidates), case.confirm_invasive(True))
    summary = report_of(case.decided(SetGradePart("tubules", 3), SetGradePart("pleomorphism", 2))).summary
    assert summary.headline == "Nottingham grade 2, with mitotic score 2"
    assert "in 2.09 mm² of invasive carcinoma, 0 to 7 mitoses score 1, 8 to 15 score 2" in summary.reasons[-1]


def test_findings_say_whether_they_lie_in_the_counted_square():
    large = found(figures(accepted=64), area_mm2=8)
    inside = [finding.values[IN_COUNTED_AREA] for finding in large.findings()]
    assert 0 < sum(inside) == count([large]).mitoses < 64
    assert IN_COUNTED_AREA not in found(figures(accepted=64)).findings()[0].values


def case_of(figures, area_mm2):
    own = found(figures, area_mm2)
    case = HistologyCase.of(Field(own.figures, own.tissue, {}, 0.5, examples.field_scan()))
    return case.decided(case.confirm_invasive(True))


def test_rejecting_the_rest_leaves_the_green_ones_and_is_reported():
    case = case_of((*figures(undecided=20, score=0.9), *figures(undecided=50, score=0.02)[20:]), 2.05)
    case = case.decided(*case.reject_the_rest())
    assert (case.count.unreviewed, case.count.rejected, case.count.final) == (20, 30, False)
    assert report_of(case).summary.measurements["Mitoses"].endswith("30 rejected (30 together)")
    assert case.log()[-1].change == "Picture 1: rejected a candidate with the rest, 30 times"
    assert case.decided(case.judge_candidate(case.candidates[-1], False)).count.rejected_together == 29


def test_verdicts_do_not_move_the_counted_square_and_a_move_takes_off_the_confirmation():
    case = case_of(figures(undecided=64, score=0.9), 8)
    square, inside = case.fields[1].hot_spot().box, case.candidates
    case = examples.reopened(case.decided(*(case.judge_candidate(place, False) for place in inside)))
    assert (case.fields[1].hot_spot().box, case.count.rejected, case.invasive) == (square, len(inside), True)
    moved = case.decided(*case.move_square(case.pictures[1], case.fields[1].busier_square().box))
    assert (moved.count.unreviewed > 5, moved.invasive) == (True, False)


def test_no_score_is_final_while_a_field_is_left_out():
    case = case_of(figures(undecided=3, score=0.02), 2.05)
    assert case.count.final
    assert not case.added(replace(examples.field_scan(6), scale=None)).count.final


@pytest.mark.parametrize("count", [0, 1, 7, 8, 300])
def test_the_chances_of_each_count_are_those_of_one_figure_after_another(count):
    chances, expected = np.random.default_rng(count).random((count, 13)), np.ones(1)
    for chance in chances[:, 4]:
        expected = np.convolve(expected, [1 - chance, chance])
    assert likely._how_many(chances)[:, 4] == pytest.approx(expected, abs=1e-12)
