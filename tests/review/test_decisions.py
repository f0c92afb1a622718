from dataclasses import replace
from datetime import date

import pytest

from echoslide.core.contour.fit import as_hints
from echoslide.core.errors import EchoslideError
from echoslide.core.imaging.scale import Region
from echoslide.core.imaging.scan import Scale
from echoslide.core.ovary.edits import AnswerHistory, SetDiameter, SetView
from echoslide.core.review.edits import (
    ChooseFrame,
    ChoosePane,
    Redact,
    RemovePicture,
    SetExamDate,
    SetNote,
    SetPatient,
)
from echoslide.core.review.patient import Patient
from echoslide.core.samples import demo
from echoslide.core.thyroid.case import ThyroidCase
from echoslide.core.thyroid.edits import SetPlane, SetSide

from .. import examples
from .machine import everything, signed_part

each_tool = pytest.mark.parametrize("make", examples.EACH)
RULED = Scale.square(0.08, "a ruler")


@each_tool
def test_undo_goes_back_to_what_the_models_said_and_redo_returns(make):
    case = make()
    states = []
    while case.can_undo:
        states.append(everything(case))
        case = case.undone()
        assert everything(case) != states[-1]
    assert (len(states), list(case.pictures)) == (len(make().log()), [1])
    assert case.undone() is case
    for state in reversed(states):
        case = case.redone()
        assert everything(case) == state
    assert case.redone() is case


def test_undo_and_redo_are_logged_and_a_new_decision_ends_redo():
    case = examples.thyroid().undone("second").redone("first").undone("second")
    assert [(line.by, line.change) for line in case.log()[-3:-1]] == [
        ("second", "Undid: picture 1: shows the left lobe"),
        ("first", "Redid: picture 1: shows the left lobe"),
    ]
    assert case.can_redo()
    assert not case.decided(SetNote("x")).can_redo()


@each_tool
def test_a_removed_picture_comes_back_with_its_corrections(make):
    removed = examples.reopened(make().decided(RemovePicture(1)))
    assert removed.pictures == {}
    with pytest.raises(EchoslideError, match="Add a picture first"):
        removed.signed("first")
    assert signed_part(removed.undone()) == signed_part(make())


def test_a_new_picture_takes_neither_the_number_nor_the_decisions_of_a_removed_one():
    case = examples.histology().decided(RemovePicture(1)).added(examples.field_scan())
    assert (list(case.pictures), case.count.mitoses, case.count.unreviewed) == ([2], 2, 2)


@each_tool
@pytest.mark.parametrize(
    "edit", [SetNote("Rescan."), SetPatient(Patient(id="7")), SetExamDate(date(2024, 5, 1)), RemovePicture(1)]
)
def test_a_change_takes_the_signature_off_until_it_is_undone(make, edit):
    changed = make().signed("first").decided(edit, by="second")
    assert changed.signature is None
    assert changed.undone("second").signature.by == "first"


@each_tool
def test_a_new_scale_takes_the_signature_off_and_a_redaction_does_not(make):
    case = make().signed("first")
    picture = case.pictures[1]
    finer = Scale.square(0.99 * picture.scan.scale.mm_per_px[0], "a ruler")
    assert case.decided(picture.set_scale(finer)).signature is None
    assert case.decided(Redact(1, (0, 0, 50, 20), True), by="second").signature.by == "first"


@each_tool
def test_only_its_signer_can_redo_a_withdrawn_signature(make):
    withdrawn = examples.reopened(make().signed("first").undone("first"))
    assert not withdrawn.can_redo("second")
    assert withdrawn.redone("second").signature is None
    assert withdrawn.redone("first").signature.by == "first"


def split_neck(frames=1):
    """A thyroid case on a split screen with no scale, and the seeds round the lobe in each pane of its first frame."""
    (left, left_clicks), (right, right_clicks) = (demo.neck_scan("neck", 7000, visit) for visit in (0, 1))
    scan = examples.split_clip([[left.pixels, right.pixels], [right.pixels, left.pixels]][:frames])
    return scan, {"left": as_hints(left_clicks), "right": as_hints(right_clicks + (left.width, 0))}


def test_a_thyroid_scale_and_outline_hold_through_a_change_of_pane_and_frame():
    scan, seeds = split_neck(frames=2)
    case = ThyroidCase().added(scan).decided(ChoosePane(1, "left"))
    case = case.decided(case.pictures[1].set_scale(RULED), case.pictures[1].set_seeds(seeds["left"]))
    size = case.lobes[1].size
    for away, back in ((ChoosePane(1, "right"), ChoosePane(1, "left")), (ChooseFrame(1, 1), ChooseFrame(1, 0))):
        case = case.decided(away)
        assert (case.pictures[1].scan.scale, case.lobes[1].outline) == (RULED, None)
        case = case.decided(back)
        assert (case.lobes[1].size, size.unit) == (size, "mm")


def test_a_scale_stays_in_its_pane_where_the_scanner_says_that_the_panes_differ():
    scan, _ = split_neck()
    half = scan.width // 2
    left, right = (Region((n * half, 0, (n + 1) * half, scan.height), Scale.square(0.1 * (n + 1), "")) for n in (0, 1))
    case = ThyroidCase().added(replace(scan, regions=(left, right))).decided(ChoosePane(1, "left"))
    case = case.decided(case.pictures[1].set_scale(RULED), ChoosePane(1, "right"))
    assert case.pictures[1].scan.scale == right.scale
    case = case.decided(ChoosePane(1, "left"))
    assert case.pictures[1].scan.scale == RULED
    assert case.decided(case.pictures[1].set_scale(None)).pictures[1].scan.scale == left.scale


def with_plane(case, scan, pane, seeds, plane):
    number = case.next_number
    case = case.added(scan.scaled(RULED)).decided(ChoosePane(number, pane))
    return case.decided(case.pictures[number].set_seeds(seeds), SetSide(number, "left"), SetPlane(number, plane))


def test_a_plane_stated_in_one_pane_is_not_the_other_panes():
    scan, seeds = split_neck()
    case = with_plane(ThyroidCase(), scan, "left", seeds["left"], "transverse").decided(ChoosePane(1, "right"))
    assert (case.lobes[1].side, case.lobes[1].plane) == (None, None)
    case = case.decided(SetPlane(1, "longitudinal")).decided(ChoosePane(1, "left"))
    assert (case.lobes[1].side, case.lobes[1].plane) == ("left", "transverse")


@pytest.mark.parametrize(
    "edit",
    [
        lambda: AnswerHistory("irregular", True),
        lambda: SetDiameter("First ovary", "height", 3),
        lambda: SetView(1, "x"),
    ],
)
def test_a_misspelt_name_in_an_edit_is_refused(edit):
    with pytest.raises(EchoslideError, match="should be one of"):
        edit()
