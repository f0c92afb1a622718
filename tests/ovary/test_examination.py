"""Sides, planes, calipers, taps, sizes and the pattern."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from echoslide.core.contour import calipers
from echoslide.core.errors import EchoslideError
from echoslide.core.imaging import geometry
from echoslide.core.imaging.io.pictures import jpeg
from echoslide.core.imaging.read import read_bytes, read_file
from echoslide.core.imaging.scan import Scale, Scan
from echoslide.core.ovary.case import OVARIES, VIEWS, Case, Picture
from echoslide.core.ovary.edits import DIAMETERS, AnswerHistory, SetCalipers, SetDiameter, SetWholeCount
from echoslide.core.ovary.follicles import Follicle, Guess
from echoslide.core.ovary.outline import next_best
from echoslide.core.ovary.pattern import pattern
from echoslide.core.ovary.section import Section
from echoslide.core.reports.tools import report_of
from echoslide.core.review.edits import ChoosePane, Redact

from .. import examples
from .test_corrections import clicked, down_to, opened, stroma

MANY, FEW = examples.ovary_scan(), examples.ovary_scan(4)
MIRRORED = replace(FEW, pixels=FEW.pixels[:, ::-1].copy())
BOTH = replace(MANY, pixels=np.hstack([MANY.pixels, MIRRORED.pixels]))


def drawn(shares, scale=None, length_px=200, kind=Follicle):
    """A section with follicles of these shares of the ovary's length."""
    follicles = tuple(kind(geometry.ellipse((0, 0), np.full(2, share * length_px / 2))) for share in shares)
    scan = Scan("x", MANY.pixels, scale and Scale.square(scale, "x"))
    return Section(scan, geometry.ellipse((0, 0), (length_px / 2, length_px / 3)), False, follicles)


@pytest.mark.parametrize(
    ("section", "kind"),
    [
        (drawn([0.15] * 10), "polycystic"),
        (drawn([0.15] * 9), "unclear"),
        (drawn([0.15] * 6), "unclear"),
        (drawn([0.15] * 5), "not_seen"),
        (drawn([]), "not_seen"),
        (drawn([0.05] * 12), "unclear"),  # under 2 mm in a small ovary
        (drawn([0.05] * 12, scale=0.2), "polycystic"),
        (drawn([0.25] * 12), "unclear"),  # over 9 mm in a large one
        (drawn([0.15] * 12, kind=Guess), "unclear"),
        (drawn([0.15] * 12, scale=0.2, kind=Guess), "unclear"),
        (drawn([], scale=2), "unclear"),
        (drawn([], length_px=40), "unclear"),
        (replace(drawn([0.15] * 12), mass=True), "unclear"),
    ],
)
def test_a_pattern_is_given_only_where_it_holds_for_every_plausible_size(section, kind):
    assert pattern(section).kind == kind


def test_a_section_with_few_follicles_is_not_sent_for_a_scale_that_would_settle_nothing():
    assert [opened(replace(scan, scale=None)).conclusion().step for scan in (MANY, FEW)] == ["scale", "count"]


def test_naming_a_side_keeps_what_was_typed_and_the_other_picture_takes_the_other_side():
    case = opened(FEW).decided(SetWholeCount(OVARIES[0], 7)).added(Picture.read(MIRRORED))
    assert not case.can_name_side(case.pictures[2])
    case = case.decided(*case.set_side(1, "left"))
    case = case.decided(*case.set_side(2, "right"))
    assert {title: picture.number for title, picture in case.views.items()} == {"Left ovary": 1, "Right ovary": 2}
    assert report_of(case).summary.measurements["Left ovary: whole-ovary count"] == "7, typed"


def test_dicom_gives_the_side_but_never_the_second_plane():
    case = Case()
    for scan, side in ((FEW, "L"), (MANY, "R"), (MIRRORED, "L")):
        case = case.added(Picture.read(replace(scan, dicom={"ImageLaterality": side})))
    assert list(case.views) == ["Left ovary", "Left ovary, picture 3", "Right ovary"]
    assert case.findings(OVARIES[0]).volume_ml is None


def test_correcting_the_side_of_the_only_picture_takes_its_typed_count_along():
    case = opened(FEW)
    case = case.decided(*case.set_side(1, "right"), SetWholeCount(OVARIES[0], 24))
    case = case.decided(*case.set_side(1, "left"))
    assert (list(case.views), report_of(case).summary.measurements["Left ovary: whole-ovary count"]) == (
        ["Left ovary"],
        "24, typed",
    )


def test_dicom_sides_are_kept_after_a_picture_with_none_and_a_contradiction_is_reported():
    case = opened(FEW)
    for scan, side in ((MANY, "L"), (MIRRORED, "R")):
        case = case.added(Picture.read(replace(scan, dicom={"ImageLaterality": side})))
    assert ({title: own.number for title, own in case.views.items()}, case.view_of(case.pictures[1])) == (
        {"Left ovary": 2, "Right ovary": 3},
        None,
    )
    rows = report_of(case.decided(*case.set_side(2, "right"))).summary.measurements
    assert rows["Right ovary, picture 2: side in its DICOM header"] == "left"


def typed(case, *sides):
    return case.decided(*(SetDiameter(OVARIES[0], name, mm) for name, mm in zip(DIAMETERS, sides, strict=True)))


def test_typed_diameters_do_not_vouch_for_a_wrong_scale():
    assert typed(opened(MANY.scaled(Scale.square(0.023, "x"))), 30, 22, 22).conclusion().step == "check scale"


def test_a_follicle_that_must_be_dominant_holds_up_a_volume_even_with_no_scale():
    case = typed(opened(replace(FEW, scale=None)), 38, 28, 24)
    was = case.sections[1].follicles[0]
    large = geometry.ellipse(was.centre, np.full(2, 0.22 * np.ptp(case.sections[1].outline, axis=0).max()))
    case = case.decided(case.exclude_mass(OVARIES[0]))
    assert case.conclusion().morphology == "polycystic"
    assert (
        "over 10 mm"
        in case.decided(case.resize_follicle(case.pictures[1], 0, was.outline, large)).conclusion().reasons[0]
    )


def test_her_word_on_masses_covers_no_other_structure_and_no_much_larger_volume():
    case = opened(replace(BOTH, pixels=np.hstack([FEW.pixels, MIRRORED.pixels])))
    case = typed(case.decided(*case.tap(case.pictures[1], np.array([140.0, 130]))), 38, 28, 24)
    case = examples.reopened(case.decided(case.exclude_mass(OVARIES[0])))
    assert typed(case, 39, 28, 24).conclusion().morphology == "polycystic"
    assert typed(case, 78, 70, 65).conclusion().step == "no mass"
    assert case.decided(*case.tap(case.pictures[1], np.array([420.0, 130]))).conclusion().step == "no mass"


def test_a_cropped_copy_is_no_second_plane():
    case = opened(FEW).with_picture(Picture.read(replace(FEW, pixels=FEW.pixels[23:, 31:].copy())), VIEWS[1])
    assert case.findings(OVARIES[0]).one_plane_twice


def two_planes(second):
    scale = Scale.square(0.3 * FEW.width / second.width, "x")
    case = Case().with_picture(Picture.read(FEW.scaled(Scale.square(0.3, "x"))))
    return case.with_picture(Picture.read(second.scaled(scale)), VIEWS[1])


@pytest.mark.parametrize("size", [280, 400])
def test_one_picture_as_both_planes_gives_no_volume_even_when_saved_again(size):
    case = two_planes(read_bytes("x.jpg", jpeg(cv2.resize(FEW.pixels, (size, size)))))
    assert (case.findings(OVARIES[0]).volume_ml, case.conclusion().morphology) == (None, "cannot_assess")
    assert "same section" in case.conclusion().reasons[0]


def test_a_volume_concludes_only_for_the_pictures_that_she_found_free_of_a_mass():
    case = two_planes(MIRRORED)
    assert case.conclusion().step == "no mass"
    confirmed = case.decided(case.exclude_mass(OVARIES[0]))
    assert confirmed.conclusion().morphology == "polycystic"
    assert confirmed.with_picture(Picture.read(FEW.scaled(Scale.square(0.3, "x")))).conclusion().step == "no mass"


def test_the_calipers_give_the_three_diameters():
    case = two_planes(MIRRORED)
    before, third = case.ovaries[OVARIES[0]].diameters_mm, case.ovaries[OVARIES[0]].third_caliper
    ends = case.sections[2].calipers.copy()
    ends[third, 1] = ends[third].mean(axis=0)
    halved = examples.reopened(case.decided(SetCalipers(2, 0, ends)))
    assert halved.ovaries[OVARIES[0]].diameters_mm == pytest.approx((*before[:2], before[2] / 2))
    labels = [shape.label for view in report_of(halved).views for shape in view.shapes if shape.style == "caliper"]
    assert labels == [f"{mm:.1f} mm" for mm in halved.ovaries[OVARIES[0]].diameters_mm]


def test_calipers_are_at_right_angles_in_millimetres_where_pixels_are_not_square():
    scale = Scale((0.1, 0.3), "x")
    outline = geometry.ellipse((0, 0), (20, 10), 0.6, 400) / scale.mm_per_px
    assert calipers.lengths(calipers.across(outline, scale), scale) == pytest.approx((40, 20), rel=0.01)


def test_a_tap_picks_either_ovary_and_the_other_is_offered():
    case = opened(BOTH)
    for point, count in (((140, 130), 14), ((420, 130), 4)):
        case = case.decided(*case.tap(case.pictures[1], np.array(point, float)))
        assert len(case.sections[1].follicles) == count
    (_, offered), *_ = next_best(BOTH.grey, case.sections[1].outline)
    assert geometry.depth_inside(offered, (140, 130)) > 0
    with pytest.raises(EchoslideError, match="outside the picture"):
        case.tap(case.pictures[1], np.array([900.0, 5]))


def test_both_ovaries_in_one_picture_count_only_once_each_has_its_own_outline():
    case = opened(BOTH)
    case = case.decided(*case.tap(case.pictures[1], np.array([420.0, 130])), Redact(1, (0, 0, 9, 9), True))
    case = case.with_other_ovary_in(case.pictures[1])
    case = case.decided(*case.tap(case.pictures[2], np.array([420.0, 130])), AnswerHistory("transabdominal", False))
    case = case.decided(*(SetWholeCount(ovary, 15) for ovary in OVARIES))
    assert (case.conclusion().step, case.pictures[2].redactions) == ("own picture", ((0, 0, 9, 9),))
    assert case.decided(*case.tap(case.pictures[2], np.array([140.0, 130]))).conclusion().morphology == "not_polycystic"
    left = opened(BOTH).decided(ChoosePane(1, "left"))
    assert left.with_other_ovary_in(left.pictures[1]).pictures[2].pane == "right"


def test_a_click_on_plain_stroma_has_no_size_and_cannot_conclude_until_it_is_sized():
    case = down_to(9, opened(MANY))
    whole = opened(MANY).sections[1]
    point = max(stroma(whole, 4), key=lambda at: -max(geometry.depth_inside(f.outline, at) for f in whole.follicles))
    case = clicked(case, point)
    assert (case.sections[1].sizes_mm[-1], case.findings_in(case.pictures[1])[9].values) == (None, {})
    assert case.conclusion().step == "size"
    guess = case.sections[1].follicles[-1].outline
    case = case.decided(case.resize_follicle(case.pictures[1], 0, guess, geometry.ellipse(point, (8.7, 8.7))))
    assert (case.sections[1].sizes_mm[-1], case.conclusion().morphology) == (pytest.approx(4, 0.01), "polycystic")


def test_a_resized_follicle_keeps_its_number_and_comes_back_as_it_was():
    case = opened(MANY)
    was = case.sections[1].follicles[2]
    case = case.decided(case.resize_follicle(case.pictures[1], 0, was.outline, (was.outline + was.centre) / 2))
    assert case.sections[1].follicles[2].diameter_px == pytest.approx(was.diameter_px / 2)
    again = clicked(clicked(case, was.centre), was.centre).sections[1]
    assert (len(again.follicles), again.follicles[2].diameter_px) == (14, pytest.approx(was.diameter_px / 2))


def test_specks_in_a_real_cyst_are_no_pattern(real_data):
    case = opened(read_file(next((real_data / "ovary/abdominal_cysts/images").glob("complex_cyst_0044.*"))))
    assert (pattern(case.sections[1]).kind != "polycystic", case.conclusion().step != "scale") == (True, True)
