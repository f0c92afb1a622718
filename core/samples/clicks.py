"""Simulated clicks on a known outline."""

import numpy as np

from ..imaging import geometry


def simulated_clicks(
    outline: np.ndarray, rng: np.random.Generator, count: int, error: float, unevenness: float = 0
) -> np.ndarray:
    """Points round an outline, each off by `error` of its diameter and `unevenness` of a gap (1 sd each)."""
    places = np.sort(np.arange(count) + rng.normal(0, unevenness, count)) + rng.uniform(0, count)
    exact = geometry.points_along(outline, places / count)
    return exact + rng.normal(0, error * geometry.equivalent_diameter(outline), exact.shape)


def clicks_at_extremes(outline: np.ndarray, rng: np.random.Generator, count: int, error: float) -> np.ndarray:
    """Three or four points where calipers would end: on the longest chord or level with the screen, then across."""
    apart = geometry.distances(outline, outline)
    first, second = outline[list(np.unravel_index(apart.argmax(), apart.shape))]
    x, y = second - first if rng.random() < 0.6 else (1, 0)
    along, aside = outline @ (x, y), outline @ (-y, x)
    # The ends of a straight side are all about as far out, and people choose its middle.
    sides = [np.flatnonzero(reach >= reach.max() - 0.03 * np.ptp(reach)) for reach in (along, aside, -along, -aside)]
    exact = outline[[side[np.abs(outline[side] - outline[side].mean(axis=0)).sum(axis=1).argmin()] for side in sides]]
    if count == 3:
        exact = np.delete(exact, rng.choice([1, 3]), axis=0)
    return exact + rng.normal(0, error * geometry.equivalent_diameter(outline), exact.shape)
