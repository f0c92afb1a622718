"""What is drawn over a scan, in the viewer and in exports alike."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from ..scan import Box

Style = Literal[
    "outline",
    "mass",
    "nodule",
    "follicle",
    "uncounted",
    "mitotic",
    "lookalike",
    "rejected",
    "fine",
    "spot",
    "window",
    "ruler",
    "caliper",
    "hidden",
]


@dataclass(frozen=True)
class Pen:
    colour: str
    width: float
    dash: tuple[int, ...] = ()
    centred: bool = False  # its label lies inside it
    close_only: bool = False
    filled: bool = False


# Styles that appear together differ by dash or width as well as by colour.
PENS: dict[Style, Pen] = {
    "outline": Pen("#ffd43b", 2),
    "mass": Pen("#ff8a5c", 2, (8, 4)),
    "nodule": Pen("#4dd8ff", 1.5),
    "follicle": Pen("#4dd8ff", 1.5, centred=True),
    "uncounted": Pen("#ff8a5c", 1.5, (3, 3), centred=True),
    "mitotic": Pen("#00f050", 3),
    "lookalike": Pen("#ffffff", 1.5, (3, 4)),
    "rejected": Pen("#9aa0a6", 1),
    "fine": Pen("#ffffff", 0.8, close_only=True),
    "spot": Pen("#ffffff", 3),
    "window": Pen("#8ce99a", 1.2, centred=True),
    "ruler": Pen("#ff9ff3", 2),
    "caliper": Pen("#ff9ff3", 1.2, (4, 3)),
    "hidden": Pen("#ff9ff3", 1, filled=True),
}
_COLOURS = ("#4dd8ff", "#8ce99a", "#ffa8a8", "#b197fc", "#ffc078", "#63e6be", "#f783ac", "#d8f5a2", "#91a7ff")


@dataclass(frozen=True, eq=False)
class Shape:
    points: np.ndarray
    style: Style
    label: str = ""
    colour: str = ""  # in place of its pen's


@dataclass(frozen=True, eq=False)
class Finding:
    """An outlined thing and its measurements, whose names end in their units."""

    kind: str
    outline: np.ndarray
    values: dict[str, float] = field(default_factory=dict)
    decided_by: Literal["model", "person"] = "model"


def colour_of(number: int) -> str:
    """For one of many things that are told apart. Its number is always shown too."""
    return _COLOURS[number % len(_COLOURS)]


def box(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    return np.array([low, (high[0], low[1]), high, (low[0], high[1])])


def frame(bounds: Box) -> np.ndarray:
    return box(*np.reshape(bounds, (2, 2)))


def boxes_between(corners: np.ndarray) -> tuple[Box, ...]:
    """One for each pair of opposite corners."""
    pairs = np.nan_to_num(corners[: len(corners) // 2 * 2]).clip(0, 10**6).round().astype(int).reshape(-1, 2, 2)
    return tuple(map(tuple, np.hstack([pairs.min(axis=1), pairs.max(axis=1) + 1]).tolist()))
