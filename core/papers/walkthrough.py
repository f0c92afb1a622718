"""A paper's method on one picture, and ours on the same."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..imaging.geometry.shapes import Shape
from ..imaging.scan import Scan
from ..reports.formats.overlay import for_print
from ..reports.report import View

_DRAWN_PX = 900


@dataclass(frozen=True, eq=False)
class Answer:
    picture: np.ndarray
    words: str


@dataclass(frozen=True, eq=False)
class Walkthrough:
    stages: dict[str, np.ndarray]  # RGB, by caption
    theirs: Answer
    ours: Answer


def drawn(scan: Scan, shapes: Sequence[Shape] = ()) -> np.ndarray:
    return for_print(View("", scan, list(shapes), []), _DRAWN_PX)
