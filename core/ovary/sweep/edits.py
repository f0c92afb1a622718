"""What a physician decides on a sweep."""

from dataclasses import dataclass

import numpy as np

from ...imaging.geometry import Point
from ...review.edits import PictureEdit
from .proposal import Followed


@dataclass(frozen=True)
class FollowClip(PictureEdit):
    """Comes with a clip that is long enough to be a sweep."""

    frames: tuple[int, ...]  # that are analysed

    def words(self) -> str:
        return f"followed through {len(self.frames)} frames"


@dataclass(frozen=True, eq=False)
class SweepEdit(PictureEdit):
    """About the follicle at one place of one frame, in all of its frames."""

    frame: int
    at: Point

    @property
    def which(self) -> str:
        return "the follicle at {:.0f},{:.0f} in frame {}".format(*self.at, self.frame + 1)


@dataclass(frozen=True, eq=False)
class KeepSwept(SweepEdit):
    present: bool

    def words(self) -> str:
        return f"{'put back' if self.present else 'removed'} {self.which}"


@dataclass(frozen=True, eq=False)
class AddSwept(SweepEdit):
    follicle: Followed
    measured: bool

    def words(self) -> str:
        return f"added {self.which}"


@dataclass(frozen=True, eq=False)
class ResizeSwept(SweepEdit):
    outline: np.ndarray

    def words(self) -> str:
        return f"resized {self.which}"


@dataclass(frozen=True, eq=False)
class SplitSwept(SweepEdit):
    def words(self) -> str:
        return f"began a new follicle with {self.which}"


@dataclass(frozen=True, eq=False)
class JoinSwept(SweepEdit):
    other_frame: int
    other_at: Point

    def words(self) -> str:
        return "joined {} to that at {:.0f},{:.0f} in frame {}".format(self.which, *self.other_at, self.other_frame + 1)


@dataclass(frozen=True)
class ConfirmSweep(PictureEdit):
    count: int
    whole: bool

    def words(self) -> str:
        return f"confirmed the sweep's count of {'' if self.whole else 'at least '}{self.count}"
