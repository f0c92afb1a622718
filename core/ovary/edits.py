"""What a physician decides on a PCOS case. A follicle is known by its place, never by its number."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from ..errors import EchoslideError
from ..imaging.geometry import Point
from ..imaging.scan import Side
from ..review.edits import Edit, PictureEdit
from .morphology import GUIDELINES, HISTORY_LABELS, Edition, Morphology

DIAMETERS = ("length", "width", "depth")
# Which of them is the right ovary is said apart, since it may be unknown.
OVARIES = ("First ovary", "Other ovary")
SECOND_PLANE, FURTHER = ", second plane", ", further picture"
PLANES = ("", SECOND_PLANE, FURTHER)
VIEWS = tuple(ovary + plane for ovary in OVARIES for plane in ("", SECOND_PLANE))  # each has one picture at most
ROLES = tuple(ovary + plane for ovary in OVARIES for plane in PLANES)


def _require(name: str, known: Collection[str]) -> None:
    if name not in known:
        raise EchoslideError(f"'{name}' should be one of: {'; '.join(known)}.")


@dataclass(frozen=True, eq=False)
class MarkFollicle(PictureEdit):
    frame: int
    outline: np.ndarray
    present: bool
    proposed: bool  # a model drew this outline, not a click
    seen_with: str  # the question whose answer was on screen
    measured: bool  # its outline is its size, and not just its place

    def words(self) -> str:
        x, y = self.outline.mean(axis=0)
        return f"{'added' if self.present else 'removed'} the follicle at {x:.0f},{y:.0f}"


@dataclass(frozen=True, eq=False)
class ResizeFollicle(MarkFollicle):
    was: np.ndarray  # its outline before

    def words(self) -> str:
        x, y = self.outline.mean(axis=0)
        return f"resized the follicle at {x:.0f},{y:.0f}"


@dataclass(frozen=True)
class TapOvary(PictureEdit):
    frame: int
    at: Point

    def words(self) -> str:
        return "tapped the ovary at {:.0f},{:.0f}".format(*self.at)


@dataclass(frozen=True, eq=False)
class SetCalipers(PictureEdit):
    frame: int
    ends: np.ndarray  # of the two across the ovary

    def words(self) -> str:
        return "moved the ovary's calipers"


@dataclass(frozen=True)
class JudgeMass(PictureEdit):
    frame: int
    at: Point  # the middle of the outline that was judged
    mass: bool

    def words(self) -> str:
        return "called it a cyst or a mass" if self.mass else "called it an ovary with no mass"


@dataclass(frozen=True, eq=False)
class ConfirmSizes(PictureEdit):
    frame: int
    centres: np.ndarray  # of the follicles that were vouched for

    def words(self) -> str:
        return "confirmed that the marked follicles are 2 to 9 mm"


@dataclass(frozen=True)
class SetView(PictureEdit):
    view: str | None

    def __post_init__(self) -> None:
        if self.view is not None:
            _require(self.view, ROLES)

    def words(self) -> str:
        return f"shows the {self.view.lower()}" if self.view else "ovary and plane not stated"


@dataclass(frozen=True)
class NameSides(Edit):
    first: Side  # the patient's side of the first ovary

    def words(self) -> str:
        return f"the first ovary is the {self.first}"


@dataclass(frozen=True)
class ExcludeMass(Edit):
    ovary: str
    looked_at: tuple[tuple[int, Point | None], ...]  # each picture, and the middle of its outline
    volume_ml: float  # a much larger one is asked about again

    def __post_init__(self) -> None:
        _require(self.ovary, OVARIES)

    def words(self) -> str:
        return f"{self.ovary}: confirmed that it holds no cyst or mass"


@dataclass(frozen=True)
class KeepConclusion(Edit):
    """What a case of format 0001 was saved with, where today's rules ask for more. It holds until a finding changes."""

    morphology: Morphology
    reasons: tuple[str, ...]

    def words(self) -> str:
        return "kept the conclusion that it was saved with"


@dataclass(frozen=True)
class SetWholeCount(Edit):
    ovary: str
    count: int | None

    def __post_init__(self) -> None:
        _require(self.ovary, OVARIES)

    def words(self) -> str:
        return f"{self.ovary}: whole-ovary count {'cleared' if self.count is None else self.count}"


@dataclass(frozen=True)
class SetDiameter(Edit):
    ovary: str
    diameter: str  # one of DIAMETERS
    mm: float | None

    def __post_init__(self) -> None:
        _require(self.ovary, OVARIES)
        _require(self.diameter, DIAMETERS)

    def words(self) -> str:
        return f"{self.ovary}: {self.diameter} {'cleared' if self.mm is None else f'{self.mm:g} mm'}"


@dataclass(frozen=True)
class AnswerHistory(Edit):
    question: str  # a field of `History`
    answer: bool | None

    def __post_init__(self) -> None:
        _require(self.question, HISTORY_LABELS)

    def words(self) -> str:
        answer = {True: "yes", False: "no", None: "unknown"}[self.answer]
        return f"{HISTORY_LABELS[self.question]}: {answer}"


@dataclass(frozen=True)
class SetYearsSinceMenarche(Edit):
    years: float | None

    def words(self) -> str:
        return f"years since menarche: {'unknown' if self.years is None else f'{self.years:g}'}"


@dataclass(frozen=True)
class ChooseGuideline(Edit):
    edition: Edition

    def __post_init__(self) -> None:
        _require(self.edition, GUIDELINES)

    def words(self) -> str:
        return f"chose the {GUIDELINES[self.edition].name}"
