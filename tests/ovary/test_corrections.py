"""A correction holds until it is undone."""

import itertools

import numpy as np
import pytest

from echoslide.core.contour.fit import Seed, as_hints
from echoslide.core.imaging import geometry
from echoslide.core.imaging.read import read_file
from echoslide.core.imaging.scan import Scale
from echoslide.core.ovary.case import OVARIES, Case, Picture
from echoslide.core.ovary.edits import SetDiameter, SetWholeCount, SetYearsSinceMenarche
from echoslide.core.reports.tools import report_of
from echoslide.core.review.edits import ChooseFrame, ChoosePane

from .. import examples


def opened(scan):
    return Case().added(Picture.read(scan), opening=True)


def clicked(case, point):
    return case.decided(*case.follicle_clicked(case.pictures[1], point))


def down_to(count, case):
    for follicle in case.sections[1].follicles[count:]:
        case = clicked(case, follicle.centre)
    return case


def outlined(case, points):
    return case.decided(case.pictures[1].set_seeds(as_hints(points)))


def nudges(case, clicks=6):
    """The ovary outlined again nearly as it was, then each point dragged in turn, then the points cleared."""
    seeds = as_hints(geometry.resample(case.sections[1].outline, clicks))
    yield (case := case.decided(case.pictures[1].set_seeds(seeds)))
    for index, seed in enumerate(seeds):
        seeds[index] = Seed(seed.hint, (seed.at[0] + 3, seed.at[1] - 2))
        yield (case := case.decided(case.pictures[1].set_seeds(seeds)))
    yield case.decided(case.pictures[1].set_seeds([]))


def stroma(section, step_px):
    """Points of a grid that lie in the ovary and in no follicle."""
    (left, top), (right, bottom) = section.outline.min(axis=0), section.outline.max(axis=0)
    for point in itertools.product(np.arange(left, right, step_px), np.arange(top, bottom, step_px)):
        in_follicle = any(geometry.depth_inside(follicle.outline, point) >= 0 for follicle in section.follicles)
        if geometry.depth_inside(section.outline, point) > 0 and not in_follicle:
            yield np.array(point)


def marks(case):
    section = case.sections[1]
    return section.mass, sorted((follicle.added, *follicle.centre) for follicle in section.follicles)


def fully_corrected(case):
    """With 8 of the model's follicles left, one added, and called a mass."""
    section = case.sections[1]
    deepest = max(stroma(section, 8), key=lambda point: geometry.depth_inside(section.outline, point))
    case = clicked(down_to(8, case), deepest)
    case = case.decided(*case.judge_mass(case.pictures[1], True))
    assert case.sections[1].mass
    assert [follicle.added for follicle in case.sections[1].follicles] == [False] * 8 + [True]
    return case


def test_corrections_hold_through_a_nudge_of_the_outline():
    case = fully_corrected(opened(examples.ovary_scan()))
    outlines = set()
    for nudged in nudges(case):
        assert marks(nudged) == marks(case)
        outlines.add(nudged.sections[1].outline.tobytes())
    assert len(outlines) == 8


@pytest.mark.parametrize("clicks", [5, 6, 12])
def test_a_real_ovary_stays_at_the_8_follicles_that_were_left(real_data, clicks):
    case = opened(
        read_file(real_data / "ovary/web_frames/images/f04616.jpg").scaled(Scale.square(0.2, "a typed value"))
    )
    assert case.conclusion().morphology == "polycystic"
    for nudged in nudges(down_to(8, case), clicks):
        assert (len(nudged.sections[1].follicles), nudged.conclusion().morphology) == (8, "cannot_assess")


def test_an_outline_that_takes_in_new_ground_brings_the_follicles_there():
    whole = opened(examples.ovary_scan())
    edge, follicles = whole.sections[1].outline, whole.sections[1].follicles
    cut_at = np.percentile(edge[:, 0], 65)
    part = outlined(whole, geometry.resample(np.minimum(edge, (cut_at, np.inf)), 16))
    assert len(part.sections[1].follicles) < len(follicles) - 1
    gone = min(part.sections[1].follicles, key=lambda follicle: follicle.centre[0]).centre
    widened = outlined(clicked(part, gone), geometry.resample(edge, 16)).sections[1]
    assert len(widened.follicles) == len(follicles) - 1
    assert all(geometry.depth_inside(follicle.outline, gone) < 0 for follicle in widened.follicles)


@pytest.mark.parametrize("away", [ChooseFrame(1, 1), ChoosePane(1, "right"), ChoosePane(1, None)])
def test_corrections_hold_through_a_change_of_frame_or_pane_and_back(away):
    many, few = (examples.ovary_scan(count).pixels for count in (14, 4))
    case = opened(examples.split_clip([[many, few], [few, few]], examples.ovary_scan().scale))
    back = ChooseFrame(1, 0), ChoosePane(1, "left")
    case = fully_corrected(case.decided(*back))
    assert marks(case.decided(away).decided(*back)) == marks(case)
    assert marks(examples.reopened(case.decided(away)).decided(*back)) == marks(case)


def test_corrections_do_not_stray_into_the_other_pane():
    many = examples.ovary_scan().pixels
    case = opened(examples.split_clip([[many, many]]))
    right = ChoosePane(1, "right")
    assert marks(fully_corrected(case.decided(ChoosePane(1, "left"))).decided(right)) == marks(case.decided(right))


def test_adding_a_follicle_never_costs_a_neighbour_and_a_second_click_takes_it_back():
    case = opened(examples.ovary_scan())
    points = list(stroma(case.sections[1], 7))
    assert len(points) > 100
    for point in points:
        added = clicked(case, point)
        assert len(added.sections[1].follicles) == 15
        assert marks(clicked(added, point)) == marks(case)


@pytest.mark.parametrize(
    ("typed", "cleared"),
    [
        (SetWholeCount(OVARIES[0], 3), SetWholeCount(OVARIES[0], None)),
        (SetWholeCount(OVARIES[1], 0), SetWholeCount(OVARIES[1], None)),
        (SetDiameter(OVARIES[0], "depth", 25.0), SetDiameter(OVARIES[0], "depth", None)),
        (SetYearsSinceMenarche(0.0), SetYearsSinceMenarche(None)),
    ],
)
def test_a_typed_value_can_be_cleared(typed, cleared):
    case = examples.ovary().decided(cleared)
    assert report_of(case.decided(typed)).summary != report_of(case).summary
    again = case.decided(typed).decided(cleared)
    assert (report_of(again).summary, again.measurements()) == (report_of(case).summary, case.measurements())
