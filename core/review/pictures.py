"""One picture of a case, as the decisions on it leave it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from ..contour.fit import Seed
from ..errors import EchoslideError
from ..imaging.geometry import Point
from ..imaging.scan import Box, Scale, Scan, Side
from .edits import AddPicture, ChooseFrame, ChoosePane, PictureEdit, Redact, SeedEdit, SetScale, SetSeeds
from .proposals import FEWEST_SEEDS

_Edit = TypeVar("_Edit", bound=PictureEdit)
_Seeds = TypeVar("_Seeds", bound=SeedEdit)


@dataclass(frozen=True, eq=False)
class Original:
    """A file as it was read, and each frame of it that has been chosen. Only those frames are stored."""

    scan: Scan
    stills: Mapping[int, Scan] = field(default_factory=dict)

    @property
    def frames_at_hand(self) -> Sequence[int]:
        return range(self.scan.frame_count) if self.scan.frames else sorted(self.stills)

    def with_frame(self, frame: int) -> "Original":
        if frame in self.stills:
            return self
        if frame not in self.frames_at_hand:
            raise EchoslideError(f"Frame {frame + 1} is not in this case. Add the clip again to choose it.")
        return replace(self, stills={**self.stills, frame: self.scan.frame(frame)})


@dataclass(frozen=True, eq=False)
class CasePicture:
    number: int
    original: Original
    edits: tuple[PictureEdit, ...]  # those that stand, in order

    def each(self, kind: type[_Edit]) -> list[_Edit]:
        return [edit for edit in self.edits if isinstance(edit, kind)]

    def latest(self, kind: type[_Edit]) -> _Edit | None:
        return next((edit for edit in reversed(self.edits) if isinstance(edit, kind)), None)

    def after(self, *edits: PictureEdit) -> "CasePicture":
        """As it would be, such as in another frame or pane. No model is asked."""
        return replace(self, edits=(*self.edits, *edits))

    def latest_in_pane(self, kind: type[_Edit], seeds: Sequence[Seed]) -> _Edit | None:
        """Leaving out those made in the other pane of a split screen than the one that is shown, or holds `seeds`."""
        own = self.pane or (self.side_of(_middle(seeds)) if seeds else None)
        found, made_in = None, None
        for edit in self.edits:
            if isinstance(edit, ChoosePane):
                made_in = edit.pane
            elif isinstance(edit, kind) and (own is None or made_in in (None, own)):
                found = edit
        return found

    @cached_property
    def frame(self) -> int:
        return next(edit.frame for edit in reversed(self.edits) if isinstance(edit, AddPicture | ChooseFrame))

    @cached_property
    def pane(self) -> Side | None:
        chosen = self.latest(ChoosePane)
        return chosen.pane if chosen else None

    @property
    def still(self) -> Scan:
        """The chosen frame and pane, with the file's own scale."""
        return self.original.stills[self.frame].pane(self.pane)

    def in_frame(self, frame: int) -> Scan:
        """Any frame that is kept, in the chosen pane."""
        return self.original.stills[frame].passing(self.pane)

    @cached_property
    def scan(self) -> Scan:
        """The chosen frame and pane, with the scale that holds."""
        return self.still.scaled(self.given_scale)

    @cached_property
    def given_scale(self) -> Scale | None:
        """A pane's own comes first. Another's holds too, unless the scanner says that the panes differ."""
        panes_differ = self.original.scan.scales_differ
        by_pane: dict[Side | None, Scale | None] = {}
        last = None
        for edit in self.each(SetScale):
            if edit.pane is None and not panes_differ:
                by_pane.clear()
            by_pane[edit.pane] = edit.scale
            last = edit.scale
        if self.pane in by_pane:
            return by_pane[self.pane]
        return None if panes_differ else by_pane.get(None, last)

    def shows(self, point: Point | np.ndarray) -> bool:
        """Whether a place lies in the chosen pane."""
        return self.pane in (None, self.side_of(point))

    def shows_same_as(self, other: "CasePicture") -> bool:
        """Whether both are of one frame, as when a file was added twice, and are not its two panes."""
        same_frame = self.original.stills[self.frame].digest == other.original.stills[other.frame].digest
        return same_frame and {self.pane, other.pane} != {"left", "right"}

    def same_file_as(self, other: "CasePicture") -> bool:
        """A file that is added twice opens on the same frame, so the two always share one."""
        mine, theirs = ({still.digest for still in each.original.stills.values()} for each in (self, other))
        return bool(mine & theirs)

    def side_of(self, point: Point | np.ndarray) -> Side:
        return "left" if point[0] < self.original.scan.divide else "right"

    @property
    def seeds(self) -> tuple[Seed, ...]:
        """Of the outline on this frame and in this pane."""
        return self.seeds_set_by.seeds if self.seeds_set_by else ()

    @cached_property
    def seeds_set_by(self) -> SetSeeds | None:
        return self.standing(self.each(SetSeeds))

    def standing(self, edits: Sequence[_Seeds]) -> _Seeds | None:
        """Of the edits of one outline, the one for this frame and pane. Each side of a split screen keeps its own."""
        found = None
        for edit in edits:
            if edit.frame == self.frame and self._replaces(edit, found.seeds if found else ()):
                found = edit
        return found

    def _replaces(self, edit: SeedEdit, seeds: tuple[Seed, ...]) -> bool:
        if edit.pane == self.pane:
            return True
        if self.pane is None:
            return not seeds or self.side_of(_middle(seeds)) == edit.pane
        if edit.pane is not None:
            return False
        if not edit.seeds:
            return True
        # Two points outline nothing yet, and may be the start of an outline on the other side.
        return len(edit.seeds) >= FEWEST_SEEDS and self.shows(_middle(edit.seeds))

    @cached_property
    def redactions(self) -> tuple[Box, ...]:
        hidden = {edit.box: edit.hidden for edit in self.each(Redact)}
        return tuple(box for box in hidden if hidden[box])

    def set_scale(self, scale: Scale | None) -> SetScale:
        return SetScale(self.number, self.pane, scale)

    def set_seeds(self, seeds: Sequence[Seed]) -> SetSeeds:
        return SetSeeds(self.number, self.frame, self.pane, tuple(seeds))


def _middle(seeds: Sequence[Seed]) -> np.ndarray:
    return np.mean([seed.at for seed in seeds], axis=0)
