"""A clip through a lobe: its best frame, and an outline carried from frame to frame."""

import itertools
from dataclasses import dataclass, replace

import cv2
import numpy as np

from ..contour import hints
from ..contour.fit import Seed, as_hints, fit_contour
from ..errors import EchoslideError
from ..imaging import geometry
from ..imaging.clips import distinct_frames
from ..imaging.geometry.crop import Crop
from ..imaging.modality import require_ultrasound
from ..imaging.scan import Scan
from ..models.network import network, sigmoid

REACH_FRAMES = 40
_MOST_JUDGED = 48  # frames, in the search for the best
_MOST_STEPS = 8
_CARRIED_POINTS = 7  # with more, the outline would pass through them, and not find its own edge
_FLOW_PX = 96
_LEAST_OVERLAP = 0.75  # between where the echoes moved and where the edge is found
_LEAST_LIKENESS = 0.5  # correlation of the echoes round the lobe, from one step to the next


@dataclass(frozen=True, eq=False)
class Opened:
    """A scan, and the frame that it opens on."""

    scan: Scan
    frame: int
    still: Scan

    @classmethod
    def at_the_start(cls, scan: Scan) -> "Opened":
        require_ultrasound(scan)
        return cls(scan, 0, scan)

    @classmethod
    def read(cls, scan: Scan) -> "Opened":
        """A clip opens where the gland is largest, since that is where a lobe is measured."""
        stills = distinct_frames(scan, _MOST_JUDGED)
        frames = list(stills)
        frame = frames[0] if len(frames) == 1 else frames[best_frame(list(stills.values()))]
        require_ultrasound(stills[frame])
        return cls(scan, frame, stills[frame])


def best_frame(stills: list[Scan]) -> int:
    """A place in the list. The areas are smoothed, so that one frame's mistake is not chosen."""
    crop = _round_the_echoes(stills)
    areas = [
        sigmoid(network("contour")(hints.unprompted_input(replace(still).grey, crop)[None])).sum() for still in stills
    ]
    return int(np.convolve(np.pad(areas, 1, "edge"), (1, 2, 1), "valid").argmax())


def _round_the_echoes(stills: list[Scan]) -> Crop:
    """They are what changes through a clip. The scanner's text and margins do not."""
    changing = np.ptp([still.pixels[::4, ::4, 1] for still in stills], axis=0) > 24
    columns, rows = (np.flatnonzero(changing.mean(axis=axis) > 0.1) for axis in (0, 1))
    if len(columns) < 8 or len(rows) < 8:
        return Crop.whole(stills[0].pixels.shape, hints.CROP_PX)
    corners = 4.0 * np.array([[columns[0], rows[0]], [columns[-1], rows[-1]]])
    return Crop.square_round(corners, 0.1, hints.CROP_PX)


def frames_between(clip: Scan, start: int, end: int) -> list[np.ndarray]:
    """The echoes of a few frames from `start` to `end`, with both. The clip must still have its frames."""
    assert clip.frames
    first, count = min(start, end), abs(end - start)
    wanted = set(np.linspace(0, count, min(count, _MOST_STEPS) + 1).round().astype(int).tolist())
    frames = enumerate(itertools.islice(clip.frames(first), count + 1))
    found = [replace(clip, pixels=pixels).grey for index, pixels in frames if index in wanted]
    return found if start < end else found[::-1]


def carried(outline: np.ndarray, frames: list[np.ndarray]) -> tuple[Seed, ...] | None:
    """Points round the lobe in the last of the grey `frames`, from its outline in the first. None if it is lost."""
    seeds: tuple[Seed, ...] | None = None
    for before, after in itertools.pairwise(frames):
        if (moved := _moved(outline, before, after)) is None:
            return None
        seeds = tuple(as_hints(geometry.kept_on(geometry.resample(moved, _CARRIED_POINTS), after).round(1)))
        try:
            outline = fit_contour(after, seeds).outline
        except EchoslideError:
            return None
        if geometry.outline_dice(outline, moved, after.shape) < _LEAST_OVERLAP:
            return None
    return seeds


def _moved(outline: np.ndarray, before: np.ndarray, after: np.ndarray) -> np.ndarray | None:
    """By the optical flow round it. None where the two frames do not show the same place."""
    crop = Crop.square_round(outline, 0.8, _FLOW_PX)
    first, second = (cv2.GaussianBlur(crop.cut(grey), (0, 0), 0.8) for grey in (before, after))
    if np.nan_to_num(cv2.matchTemplate(second, first[12:-12, 12:-12], cv2.TM_CCOEFF_NORMED)).max() < _LEAST_LIKENESS:
        return None
    flow = cv2.calcOpticalFlowFarneback(
        first, second, np.zeros((*first.shape, 2), np.float32), 0.5, 3, 15, 3, 5, 1.1, 0
    )
    points = crop.to_crop(outline)
    columns, rows = points.round().astype(int).clip(0, _FLOW_PX - 1).T
    return crop.to_image(points + flow[rows, columns])
