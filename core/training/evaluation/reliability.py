"""Whether scores can be read as probabilities."""

import itertools

import numpy as np

from .figures import Plot

_EDGES = (0, 0.03, 0.1, 0.25, 0.5, 0.75, 0.9, 1)


def bands(scores: np.ndarray, truths: np.ndarray) -> list[tuple[str, int, float, float]]:
    """For each band of scores that has any: its name, how many, their mean, and the share that are true."""
    numbers, rows = np.digitize(scores, _EDGES[1:-1]), []
    for number, (low, high) in enumerate(itertools.pairwise(_EDGES)):
        inside = numbers == number
        if inside.any():
            rows.append((f"{low} to {high}", int(inside.sum()), scores[inside].mean(), truths[inside].mean()))
    return rows


def table(scores: np.ndarray, truths: np.ndarray) -> list[list[object]]:
    return [["Score", "Figures", "Mean score", "Share that are mitoses"], *map(list, bands(scores, truths))]


def plot(scores: np.ndarray, truths: np.ndarray) -> Plot:
    rows = bands(scores, truths)
    curve = ([mean for _, _, mean, _ in rows], [share for _, _, _, share in rows])
    return Plot("Reliability", "Mean score", "Share that are mitoses", {"Measured": curve, "Ideal": ([0, 1], [0, 1])})
