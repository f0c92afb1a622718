"""Closed outlines as (n, 2) arrays of [x, y] pixels, with the top-left pixel's centre at 0, 0."""

import cv2
import numpy as np

Point = tuple[float, float]


def signed_area(outline: np.ndarray) -> float:
    """Positive when the outline runs clockwise on screen."""
    x, y = outline.T
    return float(x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2


def area(outline: np.ndarray) -> float:
    return abs(signed_area(outline))


def equivalent_diameter(outline: np.ndarray) -> float:
    """Diameter of the circle with the same area."""
    return float(2 * np.sqrt(area(outline) / np.pi))


def arc_lengths(outline: np.ndarray) -> np.ndarray:
    """Distance along the outline to each point and, last, back to the first: n + 1 values."""
    steps = np.diff(outline, axis=0, append=outline[:1])
    return np.concatenate([[0], np.cumsum(np.hypot(steps[:, 0], steps[:, 1]))])


def points_along(outline: np.ndarray, fractions: np.ndarray) -> np.ndarray:
    """The points at the given fractions of the perimeter."""
    along = arc_lengths(outline)
    closed = np.concatenate([outline, outline[:1]])
    at = fractions % 1 * along[-1]
    return np.column_stack([np.interp(at, along, closed[:, 0]), np.interp(at, along, closed[:, 1])])


def resample(outline: np.ndarray, count: int) -> np.ndarray:
    return points_along(outline, np.arange(count) / count)


def smoothed(outline: np.ndarray, reach: int) -> np.ndarray:
    """Each point averaged with `reach` neighbours to either side, at the same area."""
    mean = np.mean([np.roll(outline, shift, axis=0) for shift in range(-reach, reach + 1)], axis=0)
    centre = mean.mean(axis=0)
    return centre + (mean - centre) * np.sqrt(area(outline) / area(mean))


def distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Every point of `first` to every point of `second`."""
    (x, y), (other_x, other_y) = first.T, second.T
    return np.sqrt((x[:, None] - other_x) ** 2 + (y[:, None] - other_y) ** 2)


def kept_on(points: np.ndarray, picture: np.ndarray) -> np.ndarray:
    """Points beyond the picture go to its nearest pixel."""
    return points.clip(0, np.array(picture.shape[1::-1]) - 1)


def depth_inside(outline: np.ndarray, point: Point | np.ndarray) -> float:
    """Distance from a point to the outline: positive inside, negative outside."""
    return cv2.pointPolygonTest(outline.astype(np.float32), (float(point[0]), float(point[1])), True)


def depth_map(outline: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """About each pixel's distance to the outline: positive inside, negative outside."""
    inside = fill(outline, shape).astype(np.uint8)
    return cv2.distanceTransform(inside, cv2.DIST_L2, 3) - cv2.distanceTransform(1 - inside, cv2.DIST_L2, 3)


def _crossings(outline: np.ndarray) -> np.ndarray:
    """Index pairs of the sides that cross, the lower first."""
    x, y = outline.T
    step_x, step_y = (np.roll(outline, -1, axis=0) - outline).T
    # Row i tells, by its sign, which way each point lies from side i.
    side = step_x[:, None] * (y - y[:, None]) - step_y[:, None] * (x - x[:, None])
    straddles = side * np.roll(side, -1, axis=1) < -1e-9
    return np.argwhere(straddles & straddles.T)


def crosses_itself(outline: np.ndarray) -> bool:
    return bool(len(_crossings(outline)))


def without_loops(outline: np.ndarray) -> np.ndarray:
    """Cut a clockwise outline wherever it crosses itself, and keep the main part."""
    while len(crossings := _crossings(outline)):
        first, second = crossings[0] + 1
        outline = max(outline[first:second], np.concatenate([outline[:first], outline[second:]]), key=signed_area)
    return outline


def fill(outline: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Boolean mask of the pixels whose centres lie inside the outline."""
    height, width = shape[:2]
    start, end = outline, np.roll(outline, -1, axis=0)
    rows = np.arange(height)[:, None]
    row, edge = np.nonzero((start[:, 1] <= rows) != (end[:, 1] <= rows))
    (x0, y0), (x1, y1) = start[edge].T, end[edge].T
    column = np.ceil(x0 + (row - y0) / (y1 - y0) * (x1 - x0)).clip(0, width).astype(int)
    crossings = np.zeros((height, width + 1), np.uint8)
    np.add.at(crossings, (row, column), 1)
    return np.bitwise_xor.accumulate(crossings & 1, axis=1)[:, :width].astype(bool)


def outlines_of(mask: np.ndarray) -> list[np.ndarray]:
    """The outer edge of each part of a mask, largest first."""
    # Traced at double size, then grown by the quarter pixel that tracing pixel centres loses.
    doubled = cv2.resize(mask.astype(np.uint8), None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST)
    traced, _ = cv2.findContours(doubled, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    edges = [(points[::-1, 0] - 0.5) / 2 for points in traced]
    return sorted((edge + 0.25 * outward_normals(edge) for edge in edges), key=area, reverse=True)


def outward_normals(outline: np.ndarray) -> np.ndarray:
    """Unit normals of an outline that runs clockwise on screen."""
    wrapped = np.concatenate([outline[-1:], outline, outline[:1]])
    along_x, along_y = (wrapped[2:] - wrapped[:-2]).T
    return np.column_stack([along_y, -along_x]) / (np.hypot(along_x, along_y)[:, None] + 1e-9)


def ellipse(centre: Point | np.ndarray, radii: Point | np.ndarray, angle: float = 0, count: int = 48) -> np.ndarray:
    turn = np.arange(count) * 2 * np.pi / count
    return rotate(np.column_stack([np.cos(turn), np.sin(turn)]) * radii, angle) + centre


def rotate(points: np.ndarray, angle: float) -> np.ndarray:
    """Turn about the origin, in radians, clockwise on screen."""
    return points @ np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])


def hull(points: np.ndarray) -> np.ndarray:
    return cv2.convexHull(points.astype(np.float32))[:, 0].astype(float)


def hull_dice(first: np.ndarray, second: np.ndarray) -> float:
    """Dice of two outlines' convex hulls, which needs no picture to draw them on."""
    one, other = hull(first).astype(np.float32), hull(second).astype(np.float32)
    shared, _ = cv2.intersectConvexConvex(one, other)
    return 2 * shared / max(area(one) + area(other), 1e-9)


def outline_dice(first: np.ndarray, second: np.ndarray, shape: tuple[int, ...]) -> float:
    return dice(fill(first, shape), fill(second, shape))


def dice(first: np.ndarray, second: np.ndarray) -> float:
    """Overlap of two masks, from 0 to 1."""
    return float(2 * (first & second).sum() / max(first.sum() + second.sum(), 1))
