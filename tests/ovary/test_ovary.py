from dataclasses import replace

import numpy as np
import pytest

from echoslide.core.imaging import geometry
from echoslide.core.imaging.io.pictures import as_rgb
from echoslide.core.imaging.scan import Scale, Scan
from echoslide.core.ovary.case import OVARIES, VIEWS, Case, Picture
from echoslide.core.ovary.edits import DIAMETERS, SetDiameter
from echoslide.core.ovary.follicles import Follicle, find_follicles
from echoslide.core.ovary.morphology import volume_ml
from echoslide.core.ovary.outline import Ovary
from echoslide.core.ovary.section import Section, propose_section
from echoslide.core.review.study import OtherPatient
from echoslide.core.samples import demo
from echoslide.core.samples.ovary import Scanner, simulate_ovary
from echoslide.core.samples.speckle import b_mode

TRUTH = simulate_ovary(np.random.default_rng(40), 13, Scanner())
SCAN = Scan("ovary", as_rgb(TRUTH.grey), Scale.square(0.145, "test"))


@pytest.fixture(scope="module")
def picture():
    return Picture.read(SCAN)


@pytest.fixture(scope="module")
def case(picture):
    return Case().with_picture(picture)


@pytest.fixture(scope="module")
def section(case):
    return case.sections[1]


def read_section(scan):
    return Section.as_proposed(scan, propose_section(scan).automatic)


def with_proposal(picture, **changes):
    """As if the models had outlined something else."""
    automatic = replace(picture.proposal.automatic, **changes)
    return replace(picture, proposal=replace(picture.proposal, automatic=automatic))


def clicked(case, point):
    return case.decided(*case.follicle_clicked(case.pictures[1], np.asarray(point)))


def test_the_ovary_and_each_follicle_are_found_and_the_vessel_is_not(section):
    assert geometry.dice(*(geometry.fill(edge, TRUTH.grey.shape) for edge in (section.outline, TRUTH.ovary))) > 0.92
    assert len(section.follicles) == len(TRUTH.follicles) == 13
    for outline in TRUTH.follicles:
        (own,) = (f for f in section.follicles if geometry.depth_inside(outline, f.centre) > 0)
        assert own.diameter_px == pytest.approx(Follicle(outline).diameter_px, rel=0.12)


def test_touching_follicles_are_parted():
    fluid = sum(geometry.fill(geometry.ellipse((x, 150), (17, 17)), (300, 300)) for x in (133, 167))
    grey = b_mode(np.where(fluid, -40.0, -17.0), np.random.default_rng(0), (1.5, 0.7))
    assert len(find_follicles(grey, geometry.ellipse((150, 150), (110, 80)))) == 2


def test_a_whole_screen_and_a_close_up_agree(section):
    screen = np.pad(SCAN.pixels, ((90, 200), (350, 150), (0, 0)))
    (left, top), (right, bottom) = (
        (TRUTH.ovary.min(axis=0) - 25).astype(int),
        (TRUTH.ovary.max(axis=0) + 25).astype(int),
    )
    for pixels in (screen, SCAN.pixels[top:bottom, left:right].copy()):
        assert len(read_section(Scan("x", pixels)).follicles) == pytest.approx(13, abs=1)


def test_a_click_removes_a_follicle_and_another_restores_it(case, section):
    gone = section.follicles[0]
    fewer = clicked(case, gone.centre)
    assert len(fewer.sections[1].follicles) == 12
    restored = clicked(fewer, gone.centre).sections[1].follicles[0]
    assert (restored.added, restored.diameter_px) == (False, gone.diameter_px)
    assert clicked(case, (5.0, 5.0)) is case


def test_a_click_on_a_follicle_that_was_missed_traces_it(picture, section):
    missed, *others = section.follicles
    case = Case().with_picture(with_proposal(picture, follicles=tuple(others)))
    traced = clicked(case, missed.centre).sections[1].follicles[-1]
    assert traced.added
    assert traced.diameter_px == pytest.approx(missed.diameter_px, rel=0.15)


def test_the_conclusion_follows_the_corrections(picture, case, section):
    assert case.conclusion().morphology == "polycystic"
    assert case.decided(*case.judge_mass(case.pictures[1], True)).conclusion().morphology == "cannot_assess"
    doubting = replace(picture.proposal, pconet=replace(picture.proposal.pconet, score=0))
    assert Case().with_picture(replace(picture, proposal=doubting)).conclusion().morphology == "polycystic"
    for follicle in section.follicles[9:]:
        case = clicked(case, follicle.centre)
    assert case.conclusion().morphology == "cannot_assess"


def test_a_large_cyst_in_place_of_the_ovary_is_flagged_as_a_mass():
    middle = TRUTH.ovary.mean(axis=0)
    cyst = geometry.fill(middle + 1.4 * (TRUTH.ovary - middle), TRUTH.grey.shape)
    fluid = b_mode(np.full(TRUTH.grey.shape, -45.0), np.random.default_rng(0), (1.8, 0.8))
    case = Case().with_picture(Picture.read(replace(SCAN, pixels=as_rgb(np.where(cyst, fluid, TRUTH.grey)))))
    assert case.sections[1].mass
    assert [finding.kind for finding in case.findings_in(case.pictures[1])][-1] == "mass"
    assert case.conclusion().morphology == "cannot_assess"
    assert "a cyst or a mass" in case.conclusion().reasons[0]
    assert not case.decided(*case.judge_mass(case.pictures[1], False)).sections[1].mass


def test_with_no_scale_the_sizes_must_be_confirmed():
    case = Case().with_picture(Picture.read(replace(SCAN, scale=None)))
    assert case.conclusion().morphology == "cannot_assess"
    assert "13 follicles" in case.conclusion().reasons[0]
    assert case.decided(case.confirm_sizes(case.pictures[1])).conclusion().morphology == "polycystic"


def test_only_follicles_of_2_to_9_mm_count(section):
    sized = tuple(Follicle(geometry.ellipse((0, 0), np.full(2, mm / 0.145 / 2))) for mm in (1.4, 1.6, 9.4, 9.6))
    assert replace(section, follicles=sized).antral == [False, True, True, False]


def test_a_clip_proposes_its_richest_frame():
    frames = [as_rgb(simulate_ovary(np.random.default_rng(40), count, Scanner()).grey) for count in (3, 13, 6)]
    frames.insert(0, 0 * frames[0])
    assert Picture.read(Scan("clip", frames[0], frame_count=4, frames=lambda first: iter(frames[first:]))).frame == 2


def test_one_frame_with_no_mass_does_not_outvote_the_rest(picture, monkeypatch):
    flagged = with_proposal(picture, ovary=Ovary(TRUTH.ovary, True, 0.9), follicles=()).proposal
    answers = iter([flagged, flagged, picture.proposal, flagged])
    monkeypatch.setattr("echoslide.core.ovary.case.propose_section", lambda _: next(answers))
    frames = [np.roll(SCAN.pixels, 9 * step, axis=1) for step in range(4)]
    read = Picture.read(replace(SCAN, frame_count=4, frames=lambda first: iter(frames[first:])))
    assert read.proposal is flagged


def test_volume_from_two_planes_or_typed(picture):
    def plane(scan, *mm):
        outline = geometry.ellipse((224, 200), np.array(mm) / 0.145 / 2)
        return with_proposal(replace(picture, scan=scan, still=scan), ovary=Ovary(outline, False, 0))

    case = Case().with_picture(plane(SCAN, 40, 20))
    case = case.with_picture(plane(replace(SCAN, pixels=SCAN.pixels[:, ::-1]), 27, 21), VIEWS[1])
    assert case.findings(OVARIES[0]).volume_ml == pytest.approx(volume_ml(40, 20, 27))
    typed = case.decided(*(SetDiameter(OVARIES[0], name, mm) for name, mm in zip(DIAMETERS, (30, 20, 10), strict=True)))
    assert typed.findings(OVARIES[0]).volume_ml == pytest.approx(np.pi)


def test_a_picture_with_no_view_holds_up_the_conclusion(case, picture):
    two = case.added(picture)
    assert (two.conclusion().morphology, "Picture 2" in two.conclusion().reasons[0]) == ("cannot_assess", True)
    assert two.decided(*two.set_view(two.pictures[2], VIEWS[2])).conclusion().morphology == "polycystic"


def test_another_patients_scan_does_not_join_a_case(picture):
    case = Case().with_picture(replace(picture, scan=replace(SCAN, dicom={"PatientID": "1"})))
    case.require_same_patient(replace(SCAN, dicom={"PatientID": "1"}))
    with pytest.raises(OtherPatient, match="is of ID 2, and this case is of ID 1"):
        case.require_same_patient(replace(SCAN, dicom={"PatientID": "2"}))


def test_the_samples_read_sensibly():
    many, few = (Case().with_picture(Picture.read(make(name))) for name, make in list(demo.OVARIES.items())[:2])
    assert (len(many.sections[1].follicles), len(few.sections[1].follicles)) == (14, 4)
    assert (many.conclusion().morphology, few.conclusion().morphology) == ("polycystic", "cannot_assess")
    assert many.proposal(many.pictures[1]).pconet.score > 0.5 > few.proposal(few.pictures[1]).pconet.score


def test_a_neck_has_no_ovary():
    assert not read_section(demo.neck_scan("neck", 5, 0)[0]).found


@pytest.mark.parametrize("centre", [(150, 150), (450, 110)])
def test_how_far_outside_a_click_may_fall_does_not_depend_on_where_the_ovary_lies(picture, centre):
    ovary = Ovary(geometry.ellipse(centre, (100, 100), count=200), False, 0)
    case = Case().with_picture(with_proposal(picture, ovary=ovary, follicles=()))
    clicks = [np.add(centre, (-100 - beyond, 0.0)) for beyond in (9, 11)]
    assert [len(clicked(case, click).sections[1].follicles) for click in clicks] == [1, 0]
