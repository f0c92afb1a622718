"""The choice of a thyroid sweep's frame, and an outline carried along it."""

from pathlib import Path

import numpy as np

from ...contour.fit import fit_contour
from ...imaging import geometry, marks
from ...imaging.scan import Scan
from ...thyroid import sweep
from ..datasets import data, thyroids
from .figures import Evaluation, Track

_STEPS = (1, 2, 4)


def measure(root: Path, part: data.Part, report: Evaluation, track: Track) -> None:
    if not (sweeps := [frames for _, frames in thyroids.gland_sweeps(root, part)]):
        return
    chosen: list[list[object]] = [["Sweep", "First frame", "Middle frame", "Chosen frame"]]
    for frames in sweeps:
        areas = np.array([geometry.area(frame.outline) for frame in frames])
        best = sweep.best_frame([Scan("", frame.pixels) for frame in frames])
        chosen.append([frames[0].person, *(areas[[0, len(areas) // 2, best]] / areas.max()).tolist()])
    report.tables["The gland's area in a sweep's frame, as a share of its largest"] = chosen

    carried: list[list[object]] = [
        ["Frames on", "Tries", "Share carried", "Dice where carried", "Dice of a plain copy"]
    ]
    for steps in track(_STEPS):
        runs = [frames[start : start + steps + 1] for frames in sweeps for start in range(0, len(frames) - steps, 2)]
        if scores := [found for run in runs if (found := _carried(run))]:
            carried.append([steps, len(runs), len(scores) / len(runs), *np.mean(scores, axis=0).tolist()])
    report.tables["The expert's outline, carried along a sweep"] = carried


def _carried(run: list[thyroids.OutlinedNeck]) -> tuple[float, float] | None:
    """Dice in the last frame: of the carried outline, and of the first one left where it was."""
    greys = [marks.echoes(frame.pixels) for frame in run]
    if (seeds := sweep.carried(run[0].outline, greys)) is None:
        return None
    found, truth, shape = fit_contour(greys[-1], seeds).outline, run[-1].outline, greys[-1].shape
    return geometry.outline_dice(found, truth, shape), geometry.outline_dice(run[0].outline, truth, shape)
