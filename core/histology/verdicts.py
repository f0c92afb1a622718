"""Lays the pathologist's verdicts over whatever a detector found."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..imaging import geometry
from .detection.figures import Figure, centres
from .edits import JudgeFigure


def judged(figures: tuple[Figure, ...], edits: Sequence[JudgeFigure]) -> tuple[Figure, ...]:
    """Each verdict goes to the nearest candidate within its reach. One with no candidate is a figure of its own."""
    verdicts = _last_at_each_place(edits)
    if not verdicts:
        return figures
    apart = geometry.distances(np.array([verdict.centre for verdict in verdicts]), centres(figures))
    within_reach = apart < np.array([verdict.reach_px for verdict in verdicts])[:, None]
    result, unplaced = list(figures), dict(enumerate(verdicts))
    for row, column in sorted(np.argwhere(within_reach).tolist(), key=lambda pair: apart[*pair]):
        if row in unplaced and result[column].accepted is None:
            result[column] = replace(figures[column], accepted=unplaced.pop(row).accepted)
    return (*result, *(Figure(own.centre, None, own.outline, own.accepted) for own in unplaced.values()))


def _last_at_each_place(edits: Sequence[JudgeFigure]) -> list[JudgeFigure]:
    """In the order in which the places were first judged."""
    kept: list[JudgeFigure] = []
    places = np.empty((len(edits), 2))
    for edit in edits:
        apart = np.hypot(*(places[: len(kept)] - edit.centre).T)
        if apart.min(initial=np.inf) < edit.reach_px:
            place = int(apart.argmin())
            kept[place] = edit
        else:
            place = len(kept)
            kept.append(edit)
        places[place] = edit.centre
    return kept
