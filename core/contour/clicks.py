"""From clicks as people make them to an ordered ring and a first outline."""

import itertools

import numpy as np

from ..errors import EchoslideError
from ..imaging import geometry

MOST_CLICKS = 200
_SMALLEST_SPAN_PX = 8


def parse_clicks(text: str) -> np.ndarray:
    """Read `x,y x,y x,y` as an (n, 2) array."""
    points = []
    for pair in ",".join(part.strip() for part in text.split(",")).split():
        try:
            x, y = map(float, pair.split(","))
        except ValueError:
            raise EchoslideError(
                f"The click '{pair[:40]}' is not two numbers. Write clicks as 'x,y x,y x,y', with a point for decimals."
            ) from None
        points.append((x, y))
    return np.array(points).reshape(-1, 2)


def on_image(clicks: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Move clicks that just miss the image onto its edge, and refuse those from some other image."""
    limit = np.array(shape[1::-1]) - 1
    inside = clicks.clip(0, limit)
    astray = ~(np.abs(inside - clicks) <= 0.05 * limit + 1).all(axis=1)
    if astray.any():
        x, y = clicks[astray][0]
        raise EchoslideError(f"The click {x:g},{y:g} is outside this {shape[1]} x {shape[0]} image.")
    return inside


def ring(clicks: np.ndarray) -> np.ndarray:
    """The distinct clicks in clockwise order round the region."""
    if len(clicks) > MOST_CLICKS:
        raise EchoslideError(f"{len(clicks)} clicks are more than the {MOST_CLICKS} that an outline can take.")
    if len(clicks):
        doubled = geometry.distances(clicks, clicks) <= max(1.5, 0.015 * np.ptp(clicks, axis=0).max())
        kept: list[int] = []
        for index in range(len(clicks)):
            if not doubled[index, kept].any():
                kept.append(index)
        clicks = clicks[kept]
    if len(clicks) < 3:
        raise EchoslideError("An outline needs at least three separate clicks round the region.")
    if np.ptp(clicks, axis=0).max() < _SMALLEST_SPAN_PX:
        raise EchoslideError("The clicks are too close together to outline anything. Spread them round the region.")
    long, short = np.linalg.svd(clicks - clicks.mean(axis=0), compute_uv=False)
    if short < 0.03 * long:
        raise EchoslideError("The clicks lie in a line. Add some on the far side of the region.")
    ordered = _ordered(clicks)
    return ordered if geometry.signed_area(ordered) > 0 else ordered[::-1]


def _ordered(clicks: np.ndarray) -> np.ndarray:
    """The order as clicked, which alone can describe a crescent, unless it is plainly a jumble."""
    x, y = (clicks - clicks.mean(axis=0)).T
    shortest = min((_untangled(tour) for tour in (clicks, clicks[np.argsort(np.arctan2(y, x))])), key=_perimeter)
    plausible = not geometry.crosses_itself(clicks) and _perimeter(clicks) <= 1.1 * _perimeter(shortest)
    return clicks if plausible else shortest


def _perimeter(points: np.ndarray) -> float:
    return float(geometry.arc_lengths(points)[-1])


def _untangled(points: np.ndarray) -> np.ndarray:
    """Reverse stretches of the tour while that shortens it (2-opt)."""
    between = geometry.distances(points, points).tolist()
    order = list(range(len(points)))
    improved = True
    while improved:
        improved = False
        for first, last in itertools.combinations(range(1, len(order)), 2):
            a, b, c, d = order[first - 1], order[first], order[last], order[(last + 1) % len(order)]
            if between[a][c] + between[b][d] < between[a][b] + between[c][d] - 1e-9:
                order[first : last + 1] = order[first : last + 1][::-1]
                improved = True
    return points[order]


def spline(points: np.ndarray, count: int = 100) -> np.ndarray:
    """A closed cubic through a ring of points. SciPy's gives the same, but its import doubles a command's time."""
    along = geometry.arc_lengths(points)
    gaps, onward = np.diff(along)[:, None], np.roll(np.eye(len(points)), 1, axis=1)
    slopes = (onward @ points - points) / gaps
    ties = gaps * onward + (gaps * onward).T
    bends = np.linalg.solve(ties + 2 * np.diag(ties.sum(axis=1)), slopes - onward.T @ slopes)
    at = np.linspace(0, along[-1], count, endpoint=False)
    piece = np.searchsorted(along, at, "right") - 1
    share = (at - along[piece])[:, None] / gaps[piece]
    ends = ((1 - share, piece), (share, (piece + 1) % len(points)))
    return np.sum([near * points[end] + (near**3 - near) * gaps[piece] ** 2 * bends[end] for near, end in ends], axis=0)


def roughness(points: np.ndarray) -> float:
    """How far a point of the ring typically lies from the curve through the others."""
    others = (spline(np.delete(points, index, axis=0)) for index in range(len(points)))
    return float(np.median([abs(geometry.depth_inside(*pair)) for pair in zip(others, points, strict=True)]))
