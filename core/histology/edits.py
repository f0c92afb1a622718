"""What a pathologist decides on a case. A figure is known by its place, so a verdict outlasts the detector."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..imaging.scan import Box
from ..review.edits import Edit, PictureEdit
from .detection.blocks import Detector

GradePart = Literal["tubules", "pleomorphism"]
DETECTOR_TITLES: dict[Detector, str] = {"fast": "Fast detector", "imfrcnn": "IMFRCNN"}


@dataclass(frozen=True, eq=False)
class JudgeFigure(PictureEdit):
    centre: np.ndarray
    reach_px: float  # a candidate this near is the same figure
    outline: np.ndarray  # for where no detector offers one
    accepted: bool

    def words(self) -> str:
        x, y = self.centre
        return f"{'accepted' if self.accepted else 'rejected'} the figure at {x:.0f},{y:.0f}"


@dataclass(frozen=True, eq=False)
class RejectWithTheRest(JudgeFigure):
    """One of many unlikely candidates that went in one step, which a report tells of."""

    def words(self) -> str:
        return "rejected a candidate with the rest"


@dataclass(frozen=True)
class CountInSquare(PictureEdit):
    """Holds a large field's counted square still, so that no verdict moves it to other tissue."""

    box: Box
    mm_per_px: tuple[float, float]  # at another scale it would hold another area

    def words(self) -> str:
        return "counted in the square from {},{} to {},{}".format(*self.box)


@dataclass(frozen=True)
class ConfirmScale(PictureEdit):
    mm_per_px: tuple[float, float]  # that she vouches for, whatever size the nuclei then have

    def words(self) -> str:
        return f"confirmed the scale of {1000 * self.mm_per_px[0]:.4g} µm per pixel"


@dataclass(frozen=True)
class JudgeOverlap(Edit):
    pictures: tuple[int, ...]  # it holds while just these are counted
    overlapping: bool

    def words(self) -> str:
        return "some fields show the same tissue" if self.overlapping else "no two fields show the same tissue"


@dataclass(frozen=True)
class ReportTissueScore(PictureEdit):
    score: float | None  # None leaves it out of the report
    reading: str

    def words(self) -> str:
        return "took the tissue score out of the report" if self.score is None else "put the tissue score in the report"


@dataclass(frozen=True)
class ChooseDetector(Edit):
    detector: Detector

    def words(self) -> str:
        return f"chose the detector: {DETECTOR_TITLES[self.detector]}"


@dataclass(frozen=True)
class SetThreshold(Edit):
    detector: Detector
    threshold: float | None  # None is the shipped one

    def words(self) -> str:
        return "went back to the shipped threshold" if self.threshold is None else f"threshold {self.threshold:.2f}"


@dataclass(frozen=True)
class ConfirmInvasive(Edit):
    pictures: tuple[int, ...]  # that she vouches for, which leaves out any added later

    def words(self) -> str:
        return "confirmed invasive tumour" if self.pictures else "took back the confirmation of invasive tumour"


@dataclass(frozen=True)
class SetGradePart(Edit):
    part: GradePart
    score: int | None

    def words(self) -> str:
        return f"{self.part}: {self.score or 'cleared'}"
