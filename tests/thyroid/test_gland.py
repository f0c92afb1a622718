import functools
import json
import math
from dataclasses import replace

import cv2
import numpy as np
import pytest

from echoslide.core.contour import calipers
from echoslide.core.contour.fit import Seed, as_hints
from echoslide.core.errors import EchoslideError
from echoslide.core.imaging import geometry
from echoslide.core.imaging.io.pictures import as_rgb
from echoslide.core.imaging.scan import Scale, Scan
from echoslide.core.reports.formats.tables import as_json, finding_rows
from echoslide.core.reports.report import Chart
from echoslide.core.reports.tools import report_of
from echoslide.core.review.edits import ChoosePane, RemovePicture
from echoslide.core.review.pictures import Original
from echoslide.core.samples import demo
from echoslide.core.samples.neck import simulate_section
from echoslide.core.thyroid import diameters, moves
from echoslide.core.thyroid.case import ThyroidCase
from echoslide.core.thyroid.edits import LocateNodule, MeasureIsthmus, SetPlane, SetSide

from ..examples import reopened

SCALE = Scale.square(0.1, "the file")
NODULE_MM = (13, 8, 6)
PLANES = ("transverse", "longitudinal")


@functools.cache
def section(side, plane):
    return simulate_section(7001, side == "left", plane == "longitudinal", NODULE_MM if side == "right" else None)


def points(outline, count=6):
    return tuple(as_hints(geometry.resample(outline, count)))


def with_picture(case, side, plane, grey=None, lobe=None):
    drawn, number = section(side, plane), case.next_number
    case = case.added(Scan("scan", as_rgb(drawn.grey if grey is None else grey), SCALE))
    seeds = case.pictures[number].set_seeds(points(drawn.lobe if lobe is None else lobe))
    return case.decided(SetSide(number, side), SetPlane(number, plane), seeds)


def with_nodule(case, number, outline, key=None):
    return case.decided(case.nodule(case.pictures[number], key or case.next_nodule).with_seeds(points(outline, 4)))


@functools.cache
def study():
    """Pictures 1 and 2 are of the right lobe with its nodule, and 3 and 4 of the left."""
    case = ThyroidCase()
    for side in ("right", "left"):
        for plane in PLANES:
            case = with_picture(case, side, plane)
    for number, plane in enumerate(PLANES, 1):
        case = with_nodule(case, number, section("right", plane).nodule, 1)
    return case.decided(MeasureIsthmus(1, 0, None, np.array([[330.0, 90], [330, 125]])))


def test_a_whole_gland_is_measured_saved_and_reported():
    case = reopened(study().signed("first"))
    gland, summary = case.gland, report_of(case).summary
    for side, lobe in gland.lobes.items():
        (width, depth), (length, _) = (np.ptp(section(side, plane).lobe, axis=0) / 10 for plane in PLANES)
        assert (lobe.mm["length"], lobe.mm["depth"]) == pytest.approx((length, depth), rel=0.1)
        assert 0.7 * width < lobe.mm["width"] < width  # less its tip over the trachea
        assert lobe.ml == pytest.approx(0.479e-3 * math.prod(lobe.mm.values()))
    (nodule,) = gland.nodules.values()
    assert tuple(nodule.solid.mm.values()) == pytest.approx(NODULE_MM, abs=0.7)
    assert nodule.solid.ml == pytest.approx(math.pi / 6000 * math.prod(nodule.solid.mm.values()))
    assert (gland.ml, gland.isthmus.mm) == pytest.approx((gland.lobes["right"].ml + gland.lobes["left"].ml, 3.5))
    assert (summary.headline.startswith(f"Gland volume {gland.ml:.1f} mL"), summary.reasons) == (True, ())
    assert list(summary.measurements) == [
        "Right lobe",
        "Left lobe",
        "Gland volume",
        "Isthmus",
        "Nodule 1, right lobe",
        "Scale",
    ]
    assert case.signature


def test_a_corrected_scale_reaches_every_volume_and_takes_the_signature_off():
    signed = study().signed("first")
    case = signed.decided(signed.pictures[1].set_scale(Scale.square(0.11, "a typed value")))
    for title in ("Right lobe", "Nodule 1"):
        assert case.gland.solids[title].ml == pytest.approx(1.21 * signed.gland.solids[title].ml)
    assert (case.gland.isthmus.mm, case.signature) == (pytest.approx(3.85), None)


def test_a_moved_caliper_is_in_every_figure_and_holds_when_the_outline_is_redrawn():
    case = study().signed("first")
    case = case.decided(case.lobes[1].with_caliper("width", np.array([[100.0, 170], [300, 170]])))
    assert case.signature is None
    redrawn = case.pictures[1].set_seeds([*case.pictures[1].seeds, Seed(pin=(200, 245))])
    case = reopened(case.decided(redrawn))
    exported = json.loads(as_json(report_of(case), Chart(), False))["pictures"][0]["findings"][0]
    assert (case.gland.lobes["right"].mm["width"], exported["width_mm"]) == pytest.approx((20, 20))
    assert case.gland.lobes["right"].mm["depth"] != study().gland.lobes["right"].mm["depth"]
    assert case.gland.nodules[1].solid.mm == study().gland.nodules[1].solid.mm
    put_back = case.decided(case.lobes[1].with_caliper("width", None))
    assert put_back.gland.lobes["right"].mm == pytest.approx(study().decided(redrawn).gland.lobes["right"].mm)


@pytest.mark.parametrize("copy", ["same", "resaved", "cropped"])
def test_one_picture_cannot_be_both_planes(copy):
    across = section("left", "transverse")
    resaved = cv2.imdecode(cv2.imencode(".jpg", across.grey)[1], cv2.IMREAD_GRAYSCALE)
    grey, shift = {"same": (across.grey, 0), "resaved": (resaved, 0), "cropped": (across.grey[10:, 10:], 10)}[copy]
    case = with_picture(with_picture(ThyroidCase(), "left", PLANES[0]), "left", PLANES[1], grey, across.lobe - shift)
    assert (case.gland.lobes["left"].ml, "one picture" in case.gland.lobes["left"].lacks) == (None, True)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (RemovePicture(2), "not outlined in the longitudinal plane"),
        (SetPlane(2, None), "plane of picture 2 is not stated"),
        (SetPlane(2, "transverse"), "Pictures 1 and 2 outline it in the transverse plane"),
        (SetSide(2, None), "its side is not stated"),
        (SetSide(2, "left"), "pictures of both lobes"),
    ],
)
def test_a_missing_volume_is_explained(edit, cause):
    case = study().decided(edit)
    assert (case.gland.lobes["right"].ml, case.gland.ml) == (None, None)
    assert cause in " ".join(report_of(case).summary.reasons)


def test_one_lobe_cannot_be_both_sides():
    across = section("right", "transverse")
    case = with_picture(study().decided(RemovePicture(3)), "left", "transverse", across.grey, across.lobe)
    assert [lobe.ml for lobe in case.gland.lobes.values()] == [None, None]


def test_swapped_planes_and_a_wrong_scale_are_remarked():
    swapped = study().decided(SetPlane(3, "longitudinal"), SetPlane(4, "transverse"))
    rescaled = study().decided(study().pictures[4].set_scale(Scale.square(0.2, "a typed value")))
    assert "swapped" in " ".join(report_of(swapped).summary.reasons)
    assert "Check the outlines and the scales" in " ".join(report_of(rescaled).summary.reasons)


@pytest.mark.parametrize("margin", [0, 60])
def test_a_lobe_that_leaves_the_picture_has_a_volume_of_at_least(margin):
    along = section("left", "longitudinal")
    grey, lobe = np.pad(along.grey[:, :430], [(0, 0), (0, margin)]), np.minimum(along.lobe, (429, 999))
    case = with_picture(study().decided(RemovePicture(4)), "left", "longitudinal", grey, lobe)
    assert report_of(case).summary.headline.startswith("Gland volume at least")


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize(("isthmus_px", "other_lobe"), [(0, False), (18, False), (48, False), (18, True)])
def test_a_lobes_calipers_end_on_it_and_leave_out_the_isthmus(isthmus_px, other_lobe, mirrored):
    mask = np.zeros((200, 400), np.uint8)
    cv2.ellipse(mask, (100, 110), (70, 55), 0, 0, 360, 1, -1)
    mask[55 : 55 + isthmus_px, 100:300] = 1
    mask[55:190, 290:320] |= other_lobe
    (outline,) = geometry.outlines_of(mask[:, ::-1] if mirrored else mask)
    found = diameters.of_lobe(outline, "transverse", None)
    assert [calipers.length(found[name]) for name in ("width", "depth")] == pytest.approx([141, 111], abs=10)
    assert min(geometry.depth_inside(outline, end) for ends in found.values() for end in ends) > -1.5


def test_a_nodule_that_lies_aslant_is_not_made_taller_than_wide():
    found = diameters.of_nodule(geometry.ellipse((99, 99), (50, 42), np.radians(47)), "transverse", None)
    assert calipers.length(found["depth"]) == pytest.approx(calipers.length(found["width"]), rel=0.03)


def test_pictures_of_different_days_give_no_volume():
    def dated(*days):
        originals = study().originals.items()
        stills = {n: replace(own.scan, dicom={"StudyDate": day}) for (n, own), day in zip(originals, days, strict=True)}
        return replace(study(), originals={n: Original(still, {0: still}) for n, still in stills.items()})

    planes_apart, lobes_apart = dated("20240101", "20260101", "", ""), dated(*["20240101"] * 2, *["20260101"] * 2)
    assert (planes_apart.gland.lobes["right"].ml, planes_apart.gland.nodules[1].solid.ml) == (None, None)
    assert (lobes_apart.gland.ml, "different days" in report_of(lobes_apart).summary.reasons[0]) == (None, True)
    assert all(f"{side} lobe" in report_of(lobes_apart).summary.headline for side in ("right", "left"))


def test_the_table_export_has_the_volumes():
    lobe, nodule, _ = finding_rows(report_of(study()).views[0])
    gland = study().gland
    expected = gland.lobes["right"].ml, gland.ml, gland.nodules[1].solid.ml
    assert (lobe["volume_ml"], lobe["gland_ml"], nodule["volume_ml"]) == pytest.approx(expected, abs=1e-3)


def test_two_outlines_are_one_nodule_only_once_she_says_so():
    case = with_nodule(
        with_nodule(study(), 3, geometry.ellipse((220, 170), (22, 16))), 4, geometry.ellipse((280, 175), (30, 16))
    )
    assert [(each.number, bool(each.solid.ml)) for each in case.gland.nodules.values()] == [
        (1, True),
        (2, False),
        (3, False),
    ]
    along = case.nodules_in[4][3]
    case = case.decided(along.with_caliper("length", np.array([[250.0, 175], [320, 175]])))
    (other,) = moves.other_planes(case, case.nodules_in[4][3])
    case = case.decided(*moves.as_nodule(case, case.nodules_in[4][3], other.key))
    assert [each.title for each in case.gland.nodules.values()] == ["Nodule 1, right lobe", "Nodule 2, left lobe"]
    assert (case.gland.nodules[2].solid.mm["length"], bool(case.gland.nodules[2].solid.ml)) == (pytest.approx(7), True)


def test_a_nodule_outside_the_outlined_lobe_is_not_given_its_side():
    case = with_nodule(study(), 1, geometry.ellipse((390, 70), (18, 14)))
    assert case.gland.nodules[2].site is None
    assert case.decided(LocateNodule(2, "isthmus")).gland.nodules[2].title == "Nodule 2, isthmus"


def test_half_an_outline_cannot_be_signed():
    case = study().decided(study().nodule(study().pictures[3], 2).with_seeds((Seed((200, 170)),)))
    with pytest.raises(EchoslideError, match="Picture 3 has points"):
        case.signed("first")


def test_the_two_panes_of_a_split_screen_give_a_volume():
    scan = demo.two_plane_scan("screen", 7001)
    lobes = section("right", PLANES[0]).lobe, section("right", PLANES[1]).lobe + (scan.divide, 0)
    case = ThyroidCase().added(scan)
    for pane, plane, lobe in zip(("left", "right"), PLANES, lobes, strict=True):
        case = case.decided(ChoosePane(1, pane))
        case = case.decided(SetSide(1, "right"), SetPlane(1, plane), case.pictures[1].set_seeds(points(lobe)))
    assert (case.gland.lobes["right"].ml, "not in view" in case.unfinished()) == (None, True)
    case = moves.used_again(case, case.pictures[1]).signed("first")
    assert case.gland.lobes["right"].ml == pytest.approx(study().gland.lobes["right"].ml, rel=0.05)


def test_dicom_gives_the_side():
    scan = replace(study().pictures[1].still, dicom={"ImageLaterality": "L"})
    assert ThyroidCase().added(scan).lobes[1].side == "left"
