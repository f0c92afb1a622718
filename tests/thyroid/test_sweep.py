import functools

import cv2
import numpy as np
import pytest

from echoslide.core.contour.fit import as_hints
from echoslide.core.errors import EchoslideError
from echoslide.core.imaging import geometry
from echoslide.core.imaging.io.pictures import as_rgb
from echoslide.core.imaging.scan import Scan
from echoslide.core.reports.tools import report_of
from echoslide.core.samples.neck import simulate_neck
from echoslide.core.thyroid import moves
from echoslide.core.thyroid.case import ThyroidCase
from echoslide.core.thyroid.edits import MeasureIsthmus, SetPlane, SetSide
from echoslide.core.thyroid.sweep import Opened

from ..examples import reopened


@functools.cache
def swept(count=21):
    """Frames in which the lobe grows, shrinks again and drifts to the right, and its outline in each."""
    neck, frames, lobes = simulate_neck(7003, 0), [], []
    for place in np.linspace(-1, 1, count):
        pose = cv2.getRotationMatrix2D(neck.lobe.mean(axis=0).tolist(), 0, 1 - 0.4 * abs(place))
        pose[0, 2] += 40 * place
        frames.append(as_rgb(cv2.warpAffine(neck.grey, pose, neck.grey.shape[::-1], borderMode=cv2.BORDER_REPLICATE)))
        lobes.append(neck.lobe @ pose[:, :2].T + pose[:, 2])
    return frames, lobes


def as_clip(frames):
    return Scan("sweep", frames[0], frame_count=len(frames), frames=lambda first: iter(frames[first:]))


def outlined(frames):
    case = ThyroidCase().added(Opened(as_clip(frames), 10, as_clip(frames).frame(10)))
    return case.decided(case.pictures[1].set_seeds(as_hints(geometry.resample(swept()[1][10], 6))))


def at(case, frame):
    return case.decided(*moves.to_frame(case, case.pictures[1], frame))


def test_a_sweep_opens_where_the_lobe_is_largest():
    frames, _ = swept()
    assert abs(Opened.read(as_clip([np.zeros_like(frames[0])] * 3 + frames[5:])).frame - 8) <= 2


@pytest.mark.parametrize("frame", [9, 16, 2])
def test_an_outline_follows_the_lobe_to_another_frame(frame):
    frames, lobes = swept()
    lobe = at(outlined(frames), frame).lobes[1]
    assert (geometry.outline_dice(lobe.outline.points, lobes[frame], frames[0].shape) > 0.9, lobe.carried_from) == (
        True,
        10,
    )


def test_an_outline_is_not_carried_across_a_cut():
    frames = [*swept()[0][:12], *[as_rgb(simulate_neck(7009, 0, left=True).grey[::-1])] * 3]
    assert at(outlined(frames), 13).lobes[1].outline is None


def test_what_she_drew_or_cleared_in_a_frame_is_never_replaced():
    start = outlined(swept()[0])
    case = at(start, 12)
    case = at(case.decided(case.pictures[1].set_seeds(())), 10)
    assert (case.pictures[1].seeds, case.lobes[1].carried_from) == (start.pictures[1].seeds, None)
    assert at(case, 12).lobes[1].outline is None


def test_measurements_in_another_frame_stop_the_signature_until_they_are_kept_or_left_out():
    case = outlined(swept()[0]).decided(SetSide(1, "left"), SetPlane(1, "transverse"))
    seeds = tuple(as_hints(geometry.ellipse(swept()[1][10].mean(axis=0), (20, 15), count=4)))
    isthmus = MeasureIsthmus(1, 10, None, np.array([[300.0, 90], [300, 120]]))
    case = case.decided(case.nodule(case.pictures[1], 1).with_seeds(seeds), isthmus)
    lengths, away = case.nodules_in[1][1].lengths, reopened(at(case, 12))
    with pytest.raises(EchoslideError, match="not in view"):
        away.signed("first")
    (work,) = away.out_of_view
    kept = reopened(moves.kept(away, work).signed("first"))
    (section,) = kept.gland.nodules[1].solid.sections
    assert (section.picture.frame, section.side, section.lengths) == (10, "left", lengths)
    assert (kept.gland.isthmus.length, len(kept.gland.lobes["left"].sections)) == (30, 1)
    dropped = away.decided(*work.cleared()).signed("first")
    assert (at(dropped, 10).gland.nodules, at(dropped, 10).gland.isthmus) == ({}, None)


def test_a_caliper_that_she_moved_is_not_left_behind_without_a_word():
    case = outlined(swept()[0]).decided(SetSide(1, "left"), SetPlane(1, "transverse"))
    assert "carried over from frame 11" in " ".join(report_of(at(case, 12).signed("first")).summary.reasons)
    away = at(case.decided(case.lobes[1].with_caliper("width", np.array([[150.0, 170], [230, 170]]))), 12)
    (work,) = away.out_of_view
    assert "not in view" in away.unfinished()
    assert away.decided(*work.gone_to()).lobes[1].lengths["width"] == 80
    assert (moves.kept(away, work).lobes[2].lengths["width"], moves.kept(away, work).out_of_view) == (80, [])
    assert away.decided(*work.cleared()).unfinished() is None
