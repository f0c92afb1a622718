"""The depth ticks that a scanner draws in an upright column beside the echoes. Their spacing gives the scale."""

from dataclasses import dataclass

import cv2
import numpy as np

_WORKING_ROWS = 800  # a taller screen is shrunk to this, at which the other lengths are given
_CLEAR_PX = (4, 7)  # from and to: this far above and below a tick all is darker, which is seldom so of a letter
_CLEAR_WIDTH_PX = 5
_THICKEST_PX = 7
_LONGEST_PX = 24
_CLOSEST_PX = 8
_BLUR_PX = 2
_WORD_GAP_PX = 20  # the next letter in a line lies within this
_OFF_STEP_PX = 1.0  # scanners round each tick to a whole row

# In grey levels.
_FAINTEST = 25
_TYPICAL_CONTRAST = 60  # the least for a column's median tick
_BLANK = 8  # the most by which a screen's background varies

_FEWEST = 5
_LEAST_SPAN = 0.4  # of the screen's height
_LEAST_NEIGHBOURS = 0.7  # the share of gaps in which no tick is missing
_MOST_BETWEEN = 0.2  # of the ticks' contrast, for whatever recurs between them
_MOST_FLANKING = 0.8  # of the ticks' contrast, for whatever lies left or right of them
_SIDE = 0.3  # of the screen's width: ticks lie no farther in
_RIM = 0.1  # of the screen's width: farther in than this, dots with echoes on both sides are a caliper's
_AGREEMENT = 0.02  # between the spacings of two columns


@dataclass(frozen=True, eq=False)
class Ticks:
    points: np.ndarray  # (n, 2): x and y of each tick, from top to bottom

    @property
    def spacing_px(self) -> float:
        """The least-squares distance between neighbours. A gap where a tick is missing counts as two."""
        rows = self.points[:, 1]
        return float(np.polyfit(_steps(rows), rows, 1)[0])


def depth_ticks(pixels: np.ndarray) -> Ticks | None:
    """The evenly spaced ticks at either side of an 8-bit RGB screen. None if there are none, or columns disagree."""
    bright = np.maximum(np.maximum(pixels[..., 0], pixels[..., 1]), pixels[..., 2])
    zoom = min(_WORKING_ROWS / len(bright), 1)
    if min(bright.shape) * zoom < _FEWEST * _CLOSEST_PX:
        return None
    bright = cv2.resize(bright, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    height, width = bright.shape
    centres, lefts, rights, contrasts = _marks(bright)
    columns = []
    for x in np.unique(centres[:, 0].round().astype(int)):
        crossed = np.flatnonzero((lefts <= x) & (x <= rights))
        if len(crossed) < _FEWEST or _SIDE * width < x < (1 - _SIDE) * width:
            continue
        run = crossed[_even_run(centres[crossed, 1])]
        if len(run) < _FEWEST or np.ptp(centres[run, 1]) < _LEAST_SPAN * height:
            continue
        ticks, contrast = Ticks(centres[run]), float(np.median(contrasts[run]))
        left, right = int(np.median(lefts[run])), int(np.median(rights[run])) + 1
        if (
            contrast >= _TYPICAL_CONTRAST
            and _between(bright[:, max(left - 1, 0) : right + 1], ticks) <= _MOST_BETWEEN * contrast
            and _flanking(bright, left, right, ticks) <= _MOST_FLANKING * contrast
            and _beside_echoes(bright, x, ticks)
        ):
            columns.append(ticks)
    spacings = [ticks.spacing_px for ticks in columns]
    if not columns or max(spacings) > (1 + _AGREEMENT) * min(spacings):
        return None
    fullest = max(columns, key=lambda ticks: len(ticks.points))
    return Ticks((fullest.points + 0.5) / zoom - 0.5)


def _marks(bright: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Dots and dashes that stand clear, from top to bottom: their centres, first and last columns, and contrasts."""
    near, far = _CLEAR_PX
    above_and_below = np.ones((2 * far + 1, _CLEAR_WIDTH_PX), np.uint8)
    above_and_below[far - near + 1 : far + near] = 0
    contrast = cv2.subtract(bright, cv2.dilate(bright, above_and_below))
    peak = cv2.dilate(contrast, np.ones((_THICKEST_PX, _THICKEST_PX), np.uint8))
    marked = (contrast >= _FAINTEST) & (contrast > peak // 2)
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(marked.astype(np.uint8))
    ys, xs = np.divmod(np.flatnonzero(marked), bright.shape[1])
    mark, weight = labels[ys, xs] - 1, contrast[ys, xs].astype(float)
    left, _, width, height, area = boxes[1:].T
    mass = np.bincount(mark, weight)
    centres = np.column_stack([np.bincount(mark, weight * along) / mass for along in (xs, ys)])
    small = np.flatnonzero((width <= _LONGEST_PX) & (height <= _THICKEST_PX))
    kept = small[np.argsort(centres[small, 1])]
    return centres[kept], left[kept], (left + width - 1)[kept], (mass / area)[kept]


def _even_run(rows: np.ndarray) -> np.ndarray:
    """Indices of the most rows that fall on even steps, with few steps left empty and never two in a row."""
    best = np.empty(0, int)
    for start, gap in zip(rows, np.diff(rows), strict=False):
        if gap < _CLOSEST_PX or len(best) == len(rows):
            continue
        origin, spacing = start, gap
        for tolerance in (3 * _OFF_STEP_PX, 2 * _OFF_STEP_PX, _OFF_STEP_PX):
            steps = np.round((rows - origin) / spacing)
            run = np.flatnonzero(np.abs(rows - origin - steps * spacing) <= tolerance)
            if len(np.unique(steps[run])) < _FEWEST - 1:
                break
            spacing, origin = np.polyfit(steps[run], rows[run], 1)
        else:
            run = max(np.split(run, np.flatnonzero(np.diff(steps[run]) > 2) + 1), key=len)
            gaps = np.diff(steps[run])
            if len(run) > max(len(best), 1) and gaps.min() == 1 and np.mean(gaps == 1) >= _LEAST_NEIGHBOURS:
                best = run
    return best


def _steps(rows: np.ndarray) -> np.ndarray:
    """How many spacings each row lies below the first."""
    gaps = np.diff(rows)
    single = gaps[gaps < 1.5 * gaps.min()].mean()
    return np.concatenate([[0], np.round(gaps / single).cumsum()])


def _between(strip: np.ndarray, ticks: Ticks) -> float:
    """The contrast of what recurs between the ticks: lettering, or fainter ticks that would change the spacing."""
    profile = strip.max(axis=1, keepdims=True)
    thin = cv2.morphologyEx(profile, cv2.MORPH_TOPHAT, np.ones((_THICKEST_PX, 1), np.uint8)).ravel()
    offsets = np.arange(_CLEAR_PX[0], max(ticks.spacing_px - _CLEAR_PX[0], _CLEAR_PX[0]) + 0.5)
    rows = (ticks.points[:-1, 1:] + offsets).round().astype(int)
    return float(np.median(thin.take(rows, mode="clip"), axis=0).max())


def _flanking(bright: np.ndarray, left: int, right: int, ticks: Ticks) -> float:
    """The contrast beside the barest quarter of the ticks. Numbers label only some; letters flank every hyphen."""
    before = bright[:, max(left - _WORD_GAP_PX, 0) : max(left - _BLUR_PX, 0)]
    sides = np.hstack([before, bright[:, right + _BLUR_PX : right + _WORD_GAP_PX]])
    rows = ticks.points[:, 1:].round().astype(int) + np.arange(-_THICKEST_PX, _THICKEST_PX + 1)
    return float(np.percentile(np.ptp(sides.take(rows, axis=0, mode="clip"), axis=1).max(axis=1), 25))


def _beside_echoes(bright: np.ndarray, x: int, ticks: Ticks) -> bool:
    """Whether the column is at the screen's rim, or has blank screen on its outer side."""
    width = bright.shape[1]
    if min(x, width - x) <= _RIM * width:
        return True
    top, bottom = ticks.points[[0, -1], 1].astype(int)
    outer = bright[top:bottom, x - _CLEAR_PX[1] if x < width / 2 else x + _CLEAR_PX[1]]
    return bool(np.ptp(np.percentile(outer, (25, 75))) <= _BLANK)
