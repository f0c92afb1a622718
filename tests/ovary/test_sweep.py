"""The whole-ovary count, on simulated sweeps."""

import functools
from dataclasses import replace

import numpy as np
import pytest

from echoslide.core import progress
from echoslide.core.errors import EchoslideError
from echoslide.core.imaging import geometry
from echoslide.core.imaging.clips import distinct_frames
from echoslide.core.imaging.scan import Scale
from echoslide.core.ovary.case import Case, Picture
from echoslide.core.ovary.follicles import Follicle
from echoslide.core.ovary.outline import Look
from echoslide.core.ovary.sweep import proposal
from echoslide.core.ovary.sweep.follow import Plane
from echoslide.core.reports.tools import report_of
from echoslide.core.reports.tools.ovary import swept_shapes
from echoslide.core.review.edits import ChooseFrame
from echoslide.core.samples import demo
from echoslide.core.samples.ovary import Scanner
from echoslide.core.samples.sweep import Solid

from .. import examples

COUNT = 23


@functools.cache
def clip():
    return demo.sweep_scan("sweep", COUNT)


@pytest.fixture(scope="module")
def case():
    return Case().with_picture(Picture.read(clip()))


def replayed(order):
    frames = list(clip().frames(0))
    frames = [frames[index] for index in order(list(range(len(frames))))]
    return replace(clip(), pixels=frames[0], frame_count=len(frames), frames=lambda first: iter(frames[first:]))


def place(follicle, frame=None):
    frame = follicle.widest_frame if frame is None else frame
    return frame, follicle.sections[frame].mean(axis=0)


def numbers(case):
    return [follicle.number for follicle in case.sweeps[1].follicles]


def test_each_follicle_is_counted_once_and_sized_at_its_widest(case):
    sweep, solid = case.sweeps[1], Solid(np.random.default_rng(3), COUNT, Scanner(), 384)
    assert (sweep.count, sweep.proposal.whole, sweep.mass) == (len(solid.balls), True, False)
    sizes = sorted(follicle.widest.diameter_mm(sweep.scale) for follicle in sweep.follicles)
    assert sizes == pytest.approx(sorted(2 * solid.balls[:, 3]), abs=0.5)


def test_a_follicle_has_one_number_and_one_colour_throughout(case):
    looks = {(shape.label, shape.colour) for shapes in swept_shapes(case.sweeps[1]).values() for shape in shapes}
    assert len(looks) == len(dict(looks)) == COUNT


def test_the_count_enters_the_guideline_once_confirmed_and_only_while_it_stands(case):
    assert (case.conclusion().morphology, case.conclusion().step) == ("cannot_assess", "confirm count")
    confirmed = case.decided(case.sweeps[1].confirm())
    assert confirmed.conclusion().morphology == "polycystic"
    assert "simulated sweeps only" in " ".join(report_of(confirmed).limits)
    fewer = confirmed.decided(*confirmed.sweeps[1].clicked(*place(confirmed.sweeps[1].follicles[0])))
    assert fewer.conclusion().step == "confirm count"
    as_many = fewer.decided(
        fewer.sweeps[1].split(*place(max(fewer.sweeps[1].follicles, key=lambda f: len(f.sections))))
    )
    assert (as_many.sweeps[1].count, as_many.sweeps[1].needs) == (COUNT, "confirm count")
    assert confirmed.decided(confirmed.pictures[1].set_scale(Scale.square(0.06, "x"))).sweeps[1].needs


def test_a_removal_holds_in_every_frame_and_a_click_in_another_brings_it_back(case):
    gone = case.sweeps[1].follicles[4]
    fewer = case.decided(*case.sweeps[1].clicked(*place(gone)))
    assert numbers(fewer) == [number for number in numbers(case) if number != gone.number]
    other_frame = min(gone.sections)
    assert gone.number not in fewer.decided(ChooseFrame(1, other_frame)).sections[1].numbers
    assert numbers(fewer.decided(*fewer.sweeps[1].clicked(*place(gone, other_frame)))) == numbers(case)


def test_a_split_makes_two_and_a_join_makes_them_one_again(case):
    one = max(case.sweeps[1].follicles, key=lambda follicle: len(follicle.sections))
    first, *_, last = sorted(one.sections)
    with pytest.raises(EchoslideError, match="begins here"):
        case.sweeps[1].split(*place(one, first))
    split = case.decided(case.sweeps[1].split(*place(one)))
    assert numbers(split) == [*numbers(case), COUNT + 1]
    joined = split.decided(split.sweeps[1].joined(place(one, last), place(one, first)))
    assert numbers(joined) == numbers(case)
    assert joined.sweeps[1].follicles[one.number - 1].sections.keys() == one.sections.keys()


def test_a_size_that_she_set_outlasts_a_split_and_a_join(case):
    one = max(case.sweeps[1].follicles, key=lambda follicle: len(follicle.sections))
    case = case.decided(case.sweeps[1].resized(*place(one), geometry.ellipse(one.widest.centre, (9, 9))))
    case = case.decided(case.sweeps[1].split(*place(one, max(one.sections))))
    case = case.decided(case.sweeps[1].joined(place(one), place(one, max(one.sections))))
    assert case.sweeps[1].follicles[one.number - 1].widest.diameter_px == pytest.approx(18)


def test_one_clip_is_not_both_ovaries_whichever_frames_are_chosen(case):
    twice = case.with_picture(Picture.read(replace(clip(), name="copy")), "Other ovary")
    assert twice.decided(ChooseFrame(2, case.pictures[1].frame + 4)).findings("Other ovary").copied


def test_a_missed_follicle_is_traced_through_its_frames_and_plain_stroma_gets_no_size(case):
    read = Picture.read(clip())
    missed = max(case.sweeps[1].follicles, key=lambda follicle: follicle.widest.diameter_px)
    others = tuple(each for n, each in enumerate(read.sweep.follicles, 1) if n != missed.number)
    short = Case().with_picture(replace(read, sweep=replace(read.sweep, follicles=others)))
    added = short.decided(*short.sweeps[1].clicked(*place(missed))).sweeps[1].follicles[-1]
    assert added.widest.diameter_px == pytest.approx(missed.widest.diameter_px, rel=0.15)
    assert len(added.sections) > len(missed.sections) / 2

    end = min(case.sweeps[1].ovaries)
    guessed = case.decided(*case.sweeps[1].clicked(end, case.sweeps[1].ovaries[end].mean(axis=0)))
    guess = guessed.sweeps[1].follicles[-1]
    assert (guessed.sweeps[1].count, guessed.conclusion().step) == (COUNT, "size")
    sized = guessed.decided(guessed.sweeps[1].resized(*place(guess), geometry.ellipse(guess.widest.centre, (12, 12))))
    assert sized.sweeps[1].count == COUNT + 1


def test_a_sweep_is_reopened_with_its_frames_and_corrections(case, monkeypatch):
    corrected = case.decided(*case.sweeps[1].clicked(*place(case.sweeps[1].follicles[0])))
    signed = corrected.decided(corrected.sweeps[1].confirm()).signed("first")
    monkeypatch.setattr("echoslide.core.ovary.questions.propose_sweep", None)
    again = examples.reopened(signed)
    assert (again.signature.by, again.sweeps[1].count) == ("first", COUNT - 1)
    assert len(again.pictures[1].original.frames_at_hand) == clip().frame_count


def test_a_tap_follows_the_same_ovary_and_keeps_the_corrections(case):
    fewer = case.decided(*case.sweeps[1].clicked(*place(case.sweeps[1].follicles[9])))
    tapped = fewer.decided(*fewer.tap(fewer.pictures[1], fewer.sections[1].outline.mean(axis=0)))
    assert (tapped.sweeps[1].count, tapped.sweeps[1].proposal.whole) == (COUNT - 1, True)


def test_a_clip_that_jumps_about_gives_only_the_follicles_of_one_frame():
    case = Case().with_picture(Picture.read(replayed(lambda order: np.random.default_rng(0).permutation(order[8:-8]))))
    assert (case.sweeps[1].proposal.whole, case.sweeps[1].count) == (False, case.sections[1].antral_count)


def test_frozen_frames_are_passed_over():
    assert len(distinct_frames(replayed(lambda order: sorted(2 * order)))) == clip().frame_count


def test_reading_a_clip_reports_its_progress():
    shares = []
    token = progress.listener.set(shares.append)
    Picture.read(examples.small_sweep())
    progress.listener.reset(token)
    assert shares == pytest.approx(np.arange(1, 10) / 9)


def test_the_command_gives_a_whole_count_or_at_least(run, tmp_path):
    whole, part = (
        examples.write_clip(tmp_path / f"{n}.mp4", scan) for n, scan in enumerate((clip(), replayed(lambda o: o[:30])))
    )
    first, second = run("pcos", whole, part, "--mm-per-px", clip().scale.mm_per_px[0], "--json")[1]
    assert (first["whole_count"], first["at_least"], first["morphology"]) == (COUNT, None, "cannot_assess")
    assert (second["whole_count"], 5 < second["at_least"] < COUNT) == (None, True)


def from_true_outlines(monkeypatch, seed, stops, mass_logit=lambda frame: -5):
    """The tracking alone, with no network."""
    solid = Solid(np.random.default_rng(seed), 18, Scanner(), 64)
    cuts = list(solid.swept(round(26 * np.abs(np.diff(stops)).sum()), stops))
    planes = [
        Plane(
            n,
            None if cut.ovary is None else Look(cut.ovary, 1, mass_logit(n)),
            tuple(map(Follicle, cut.follicles.values())),
        )
        for n, cut in enumerate(cuts)
    ]
    monkeypatch.setattr(proposal, "planes", lambda *_: planes)
    return proposal.propose_sweep({}), len({index for cut in cuts for index in cut.follicles})


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("stops", "whole"),
    [
        ((-1.15, 1.15), True),
        ((-1.15, 1.15, -1.15), True),
        ((-1.15, 0.4, -0.4, 1.15), True),
        ((0, 1.15, -1.15), True),
        ((-1.15, 0.3), False),
        ((-1.15, 0.2, -1.15), False),
        ((-0.5, 0.5, -0.5), False),
    ],
)
def test_turning_back_counts_nothing_twice_and_only_a_crossing_is_whole(monkeypatch, seed, stops, whole):
    found, met = from_true_outlines(monkeypatch, seed, stops)
    assert found.whole == whole
    assert met - 2 <= len(found.follicles) <= met


@pytest.mark.parametrize(("flagged", "mass"), [(lambda n: n != 30, True), (lambda n: n == 30, False)])
def test_one_frame_does_not_outvote_the_rest_on_a_mass(monkeypatch, flagged, mass):
    assert from_true_outlines(monkeypatch, 0, (-1.15, 1.15), lambda n: 5 if flagged(n) else -5)[0].mass == mass
