"""The frames of a clip that are worth analysing."""

import itertools
import math
from dataclasses import replace

import cv2
import numpy as np

from ..errors import EchoslideError
from .io import limits
from .scan import Scan

_BLANK_RANGE = 8  # grey levels
_REPEATED = 1.0  # the mean change in grey level, over the echoes, under which a frame shows nothing new


def distinct_frames(scan: Scan, most: int = limits.FRAMES) -> dict[int, Scan]:
    """By index. A long clip is sampled evenly, and frames that are blank or frozen are passed over."""
    if not scan.frames:
        return {0: scan}
    room = min(limits.frames_held(scan.width, scan.height), most)
    kept, last = {}, None
    for index, pixels in itertools.islice(enumerate(scan.frames(0)), 0, None, math.ceil(scan.frame_count / room)):
        sample = np.ascontiguousarray(pixels[::4, ::4, 1])
        lit = sample > int(sample.min()) + _BLANK_RANGE
        if lit.any() and (last is None or cv2.absdiff(sample, last)[lit].mean() > _REPEATED):
            kept[index], last = replace(scan, pixels=pixels), sample
    if not kept:
        raise EchoslideError("The clip is blank. Export it again.")
    return kept
