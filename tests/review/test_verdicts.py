"""A pathologist's verdict holds until it is undone."""

from dataclasses import replace

import numpy as np
import pytest

from echoslide.core.histology.case import HistologyCase
from echoslide.core.histology.edits import ChooseDetector, SetThreshold
from echoslide.core.imaging.read import read_file
from echoslide.core.imaging.scan import Scale
from echoslide.core.reports.tools import report_of
from echoslide.core.review.edits import RemovePicture

from .. import examples


def judged(case, point, accepted):
    return case.decided(case.judge(case.pictures[1], np.asarray(point, float), accepted))


def scaled(case, um_per_px, number=1):
    return case.decided(*case.set_scale(case.pictures[number], Scale.square(um_per_px / 1000, "a typed value")))


def with_both_rejected(scan):
    case = scaled(HistologyCase().decided(ChooseDetector("imfrcnn")).added(scan), 0.25)
    assert case.count.mitoses in (1, 2)
    for figure in case.fields[1].figures[:2]:
        case = judged(case, figure.centre, False)
    return case


def rejected(case):
    return sum(figure.accepted is False for figure in case.fields[1].figures)


def test_rejections_hold_under_the_other_detector_and_another_scale_and_back():
    case = with_both_rejected(examples.field_scan())
    fast, finer = case.decided(ChooseDetector("fast")), scaled(case, 0.22)
    for other in (fast, fast.decided(ChooseDetector("imfrcnn")), finer, scaled(finer, 0.25)):
        assert (other.count.mitoses, rejected(other)) == (0, 2)


def test_rejections_in_a_real_field_hold_through_the_other_detector_and_another_scale(real_data):
    case = with_both_rejected(read_file(real_data / "histology/midesec_fields/images/P0_10.webp"))
    fast, coarser = case.decided(ChooseDetector("fast")), scaled(case, 0.3)
    assert (rejected(fast), rejected(coarser)) == (2, 2)
    for back in (fast.decided(ChooseDetector("imfrcnn")), scaled(coarser, 0.25)):
        assert (back.count.mitoses, rejected(back)) == (0, 2)


@pytest.mark.parametrize("threshold", [0.0, 0.5, 1.0])
def test_verdicts_and_a_missed_figure_hold_at_any_threshold(threshold):
    case = judged(examples.histology(), (20, 20), True).decided(SetThreshold("fast", threshold))
    assert (case.count.mitoses, case.count.unreviewed) == (2, 0)


def test_a_change_of_mind_under_the_other_detector_is_one_verdict():
    case = examples.histology()
    place = case.fields[1].figures[0].centre
    case = judged(case.decided(ChooseDetector("imfrcnn")), place, False).decided(ChooseDetector("fast"))
    assert [figure.accepted for figure in case.fields[1].figures] == [False, False]


def test_judging_a_figure_at_a_mistaken_scale_does_not_cost_its_neighbours_verdict():
    case = judged(judged(examples.histology(), (20, 20), True), (60, 20), True)
    case = scaled(judged(scaled(case, 0.1), (20, 20), False), 0.25)
    assert [figure.accepted for figure in case.fields[1].figures] == [True, False, False, True]


def test_marking_a_missed_figure_does_not_cost_its_neighbours_verdict():
    field = HistologyCase().added(examples.field_scan()).fields[1]
    mitosis, reach = field.figures[0].centre, np.array([field.reach_px, 0])
    # A detector that missed the mitosis, which she then marks a little to one side.
    case = judged(HistologyCase.of(replace(field, figures=())), mitosis + 0.7 * reach, True)
    case = judged(case.decided(ChooseDetector("imfrcnn")), mitosis + 1.4 * reach, False)
    verdicts = [figure.accepted for figure in case.fields[1].figures]
    assert (verdicts.count(True), verdicts.count(False)) == (1, 1)


def confirmed():
    case = examples.histology()
    case = case.decided(case.confirm_invasive(True))
    assert case.count.invasive
    return case


def test_invasive_goes_when_tissue_is_added():
    more = confirmed().added(examples.field_scan(6))
    assert not more.count.invasive
    assert report_of(more).summary.measurements["Confirmed as invasive tumour"] == "no"
    assert more.decided(RemovePicture(2)).count.invasive
    assert more.decided(more.confirm_invasive(True)).count.invasive


def test_invasive_goes_when_a_field_starts_to_count():
    case = examples.histology().added(replace(examples.field_scan(6), scale=None))
    case = case.decided(case.confirm_invasive(True))
    assert case.count.invasive
    assert not scaled(case, 0.25, number=2).count.invasive
