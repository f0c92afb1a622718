"""Lays the pathologist's verdicts over whatever a detector found."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..imaging import geometry
from .detection.figures import Figure, centres
from .edits import JudgeFigure


def judged(figures: tuple[Figure, ...], edits: Sequence[JudgeFigure]) -> tuple[Figure, ...]:
    """The candidates with their verdicts and, after them, a figure for each verdict that has no candidate."""
    result = list(figures)
    for index, verdict in sorted(verdicts_by_figure(figures, edits).items()):
        if index < len(figures):
            result[index] = replace(figures[index], accepted=verdict.accepted)
        else:
            result.append(Figure(verdict.centre, None, verdict.outline, verdict.accepted))
    return tuple(result)


def verdicts_by_figure(figures: tuple[Figure, ...], edits: Sequence[JudgeFigure]) -> dict[int, JudgeFigure]:
    """By index into what `judged` gives. Each goes to the nearest free candidate within its reach.

    A verdict replaces only one at the very same place, so that judging a figure never costs its neighbour's.
    """
    verdicts = list({tuple(edit.centre.tolist()): edit for edit in edits}.values())
    if not verdicts:
        return {}
    apart = geometry.distances(np.array([verdict.centre for verdict in verdicts]), centres(figures))
    within_reach = apart < np.array([verdict.reach_px for verdict in verdicts])[:, None]
    nearest_first = np.argsort(apart[within_reach], kind="stable")
    placed: dict[int, JudgeFigure] = {}
    unplaced = dict(enumerate(verdicts))
    for verdict_index, figure_index in np.argwhere(within_reach)[nearest_first].tolist():
        if verdict_index in unplaced and figure_index not in placed:
            placed[figure_index] = unplaced.pop(verdict_index)
    return placed | dict(enumerate(unplaced.values(), len(figures)))
