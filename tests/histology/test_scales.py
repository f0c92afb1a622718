"""A field counts only at a scale that fits its nuclei, or that she has confirmed."""

import cv2
import numpy as np
import pytest

from echoslide.core.errors import EchoslideError
from echoslide.core.histology.case import HistologyCase
from echoslide.core.histology.edits import JudgeOverlap
from echoslide.core.imaging.scan import Scale, Scan
from echoslide.core.reports.tools import report_of
from echoslide.core.review.edits import RemovePicture
from echoslide.core.samples.tissue import simulate_tissue

from .. import examples

FINE, COARSE = (Scale.square(um / 1000, "a typed value") for um in (0.25, 0.3))
SIZE = (500, 500)


def field(seed):
    return Scan("field", simulate_tissue(np.random.default_rng(seed), 2, SIZE).pixels)


@pytest.fixture(scope="module")
def overview():
    return cv2.resize(
        simulate_tissue(np.random.default_rng(1), 2, (1900, 1900)).pixels, SIZE, None, 0, 0, cv2.INTER_AREA
    )


@pytest.fixture(scope="module")
def case(overview):
    case = HistologyCase().added(field(5)).added(field(6)).added(Scan("overview", overview))
    return case.decided(*case.set_scale(case.pictures[1], FINE))


def test_an_overview_among_fields_is_left_out_until_she_confirms_it(case):
    assert (list(case.fields), case.doubtful) == ([1, 2], [3])
    with pytest.raises(EchoslideError, match="Field 3 is not counted: its nuclei suggest"):
        case.signed("first")
    confirmed = examples.reopened(case.decided(case.confirm_scale(case.pictures[3])))
    assert list(confirmed.fields) == [1, 2, 3]
    assert "Field 3 is counted as scaled" in report_of(confirmed).summary.reasons[0]
    assert confirmed.decided(confirmed.pictures[3].set_scale(Scale.square(0.0002, "a ruler"))).doubtful == [3]


def test_the_command_says_when_a_scale_is_in_doubt(run, saved, overview):
    files = saved(field(5).pixels, "field.png"), saved(overview, "overview.png")
    answers = run("mitosis", *files, "--um-per-px", "0.25", "--json")[1]
    assert [answer["scale_in_doubt"] for answer in answers] == [False, True]


def test_a_corrected_scale_is_offered_to_the_other_fields(case):
    assert case.scaled_otherwise() == []
    corrected = case.decided(*case.set_scale(case.pictures[1], COARSE))
    assert [other.number for other in corrected.scaled_otherwise()] == [2, 3]


def test_her_word_that_fields_differ_holds_for_those_fields_alone():
    twice = HistologyCase().added(examples.field_scan()).added(examples.field_scan())
    judged = twice.decided(JudgeOverlap((1, 2), False))
    assert [each.count.overlapping for each in (twice, judged, judged.added(examples.field_scan()))] == [
        True,
        False,
        True,
    ]


def test_a_half_corrected_scale_cannot_be_signed_until_she_says_that_the_fields_differ(case):
    two = case.decided(RemovePicture(3))
    half = two.decided(*two.set_scale(two.pictures[2], COARSE))
    assert (half.last_scaled.number, half.count.scale_in_doubt) == (2, True)
    with pytest.raises(EchoslideError, match="Field 1 has another scale"):
        half.signed("first")
    assert half.decided(half.confirm_scale(half.pictures[1])).signed("first").signature


def test_fields_that_each_pass_are_doubted_together(monkeypatch):
    ratios = iter([0.55, 0.6, 0.75])
    monkeypatch.setattr("echoslide.core.histology.scales.apparent_um_per_px", lambda _, stated: next(ratios) * stated)
    case = HistologyCase().added(field(5).scaled(FINE)).added(field(6).scaled(FINE))
    assert case.doubtful == []
    case = case.added(field(7).scaled(FINE))
    assert [picture.number for picture in case.doubted_alike(case.pictures[1])] == case.doubtful == [1, 2, 3]
