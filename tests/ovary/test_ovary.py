from dataclasses import replace

import numpy as np
import pytest

from echoslide.core.errors import EchoslideError
from echoslide.core.imaging import geometry
from echoslide.core.imaging.io.pictures import as_rgb
from echoslide.core.imaging.scan import Scale, Scan
from echoslide.core.ovary.case import VIEWS, Case, Picture, Typed
from echoslide.core.ovary.follicles import Follicle, find_follicles
from echoslide.core.ovary.morphology import volume_ml
from echoslide.core.ovary.outline import Ovary
from echoslide.core.ovary.section import read_section
from echoslide.core.samples import demo
from echoslide.core.samples.ovary import Scanner, simulate_ovary
from echoslide.core.samples.speckle import b_mode

TRUTH = simulate_ovary(np.random.default_rng(40), 13, Scanner())
SCAN = Scan("ovary", as_rgb(TRUTH.grey), Scale.square(0.145, "test"))


@pytest.fixture(scope="module")
def section():
    return read_section(SCAN)


def conclusion(section):
    return Case().with_picture(picture(section)).conclusion()


def picture(section):
    return Picture(section, section)


def test_the_ovary_and_each_follicle_are_found_and_the_vessel_is_not(section):
    assert (
        geometry.dice(*(geometry.fill(edge, TRUTH.grey.shape) for edge in (section.ovary.outline, TRUTH.ovary))) > 0.92
    )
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


def test_a_click_removes_a_follicle_and_another_restores_it(section):
    gone = section.follicles[0]
    fewer = section.toggled(gone.centre)
    assert len(fewer.follicles) == 12
    restored = fewer.toggled(gone.centre).follicles[-1]
    assert restored.added
    assert restored.diameter_px == pytest.approx(gone.diameter_px, rel=0.15)
    assert section.toggled(np.array([5.0, 5.0])) is section


def test_the_conclusion_follows_the_corrections(section):
    assert conclusion(section).morphology == "polycystic"
    assert conclusion(replace(section, follicles=section.follicles[:9])).morphology == "cannot_assess"
    assert conclusion(section.judged(mass=True)).morphology == "cannot_assess"
    assert conclusion(replace(section, pconet=replace(section.pconet, score=0))).morphology == "polycystic"


def test_with_no_scale_the_sizes_must_be_confirmed(section):
    unscaled = replace(section, scan=replace(SCAN, scale=None))
    assert conclusion(unscaled).morphology == "cannot_assess"
    assert "13 follicles" in conclusion(unscaled).reasons[0]
    assert conclusion(replace(unscaled, sizes_confirmed=True)).morphology == "polycystic"


def test_only_follicles_of_2_to_9_mm_count(section):
    sized = tuple(Follicle(geometry.ellipse((0, 0), np.full(2, mm / 0.145 / 2))) for mm in (1.4, 1.6, 9.4, 9.6))
    assert replace(section, follicles=sized).antral == [False, True, True, False]


def test_a_clip_proposes_its_richest_frame():
    frames = [as_rgb(simulate_ovary(np.random.default_rng(40), count, Scanner()).grey) for count in (3, 13, 6)]
    frames.insert(0, 0 * frames[0])
    assert Picture.read(Scan("clip", frames[0], frame_count=4, frames=lambda first: iter(frames[first:]))).frame == 2


def test_volume_from_two_planes_or_typed(section):
    def plane(*mm):
        return picture(replace(section, ovary=Ovary(geometry.ellipse((0, 0), np.array(mm) / 0.145 / 2), False, 0)))

    case = Case({VIEWS[0]: plane(40, 20), VIEWS[1]: plane(27, 21)})
    assert case.findings("First ovary").volume_ml == pytest.approx(volume_ml(40, 20, 27))
    typed = replace(case, typed=(Typed(None, (30, 20, 10)), Typed()))
    assert typed.findings("First ovary").volume_ml == pytest.approx(np.pi)


def test_another_patients_scan_does_not_join_a_case(section):
    case = Case({VIEWS[0]: picture(replace(section, scan=replace(SCAN, dicom={"PatientID": "1"})))}, VIEWS[2])
    with pytest.raises(EchoslideError, match="patient id"):
        case.joined(replace(SCAN, dicom={"PatientID": "2"}))


def test_the_samples_read_sensibly():
    many, few = (read_section(make(name)) for name, make in demo.OVARIES.items())
    assert (len(many.follicles), len(few.follicles)) == (14, 4)
    assert (conclusion(many).morphology, conclusion(few).morphology) == ("polycystic", "cannot_assess")
    assert many.pconet.score > 0.5 > few.pconet.score


def test_a_neck_has_no_ovary():
    assert read_section(demo.neck_scan("neck", 5, 0)[0]).ovary is None


@pytest.mark.parametrize("centre", [(150, 150), (450, 110)])
def test_how_far_outside_a_click_may_fall_does_not_depend_on_where_the_ovary_lies(section, centre):
    ovary = replace(section.ovary, outline=geometry.ellipse(centre, (100, 100), count=200))
    section = replace(section, ovary=ovary, follicles=())
    assert [len(section.toggled(np.add(centre, (-100 - beyond, 0.0))).follicles) for beyond in (9, 11)] == [1, 0]
