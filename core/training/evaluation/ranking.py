"""Average precision and recall over all thresholds, as detection papers give them."""

import numpy as np

SCORE, TRUTHS, HITS = 0, 1, slice(2, None)  # the columns of `rows`


def hits(fit: np.ndarray, least: float) -> np.ndarray:
    """`fit` is detections, best first, by truths. Each in turn takes the free truth that it fits best."""
    free, found = np.ones(fit.shape[1], bool), np.zeros(len(fit), bool)
    for row, fits in enumerate(fit):
        if (open_to_it := free & (fits >= least)).any():
            free[np.where(open_to_it, fits, -np.inf).argmax()], found[row] = False, True
    return found


def rows(scores: np.ndarray, found: np.ndarray, truths: int) -> np.ndarray:
    """A field as rows of [score, truths, a hit at each level]. Its truths stand in one extra row, of score -1."""
    return np.vstack([np.column_stack([scores, np.zeros(len(scores)), found]), [-1, truths, *[0] * found.shape[1]]])


def average_precision(table: np.ndarray) -> float:
    """The mean over the levels."""
    hit = table[np.argsort(-table[:, SCORE], kind="stable"), HITS]
    precision = np.cumsum(hit, axis=0) / np.arange(1, len(hit) + 1)[:, None]
    best_from_here = np.maximum.accumulate(precision[::-1])[::-1]
    return float((best_from_here * hit).sum(axis=0).mean() / max(table[:, TRUTHS].sum(), 1))


def average_recall(table: np.ndarray) -> float:
    return float(table[:, HITS].sum(axis=0).mean() / max(table[:, TRUTHS].sum(), 1))


def overlap(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Intersection over union, of every box in `first` with every box in `second`."""
    low, high = np.maximum(first[:, None, :2], second[:, :2]), np.minimum(first[:, None, 2:], second[:, 2:])
    shared = (high - low).clip(0).prod(axis=2)
    one, other = ((boxes[:, 2:] - boxes[:, :2]).prod(axis=1) for boxes in (first, second))
    return shared / (one[:, None] + other - shared)
