"""An open case as one tab shows it. What is on screen here is no part of the case."""

import secrets
import threading
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from typing import Any, Generic
from weakref import WeakKeyDictionary

from ...core.contour.fit import Seed
from ...core.errors import EchoslideError
from ...core.imaging.geometry import Point
from ...core.records.intake import Doubt
from ...core.records.open_case import AnyStudy, OpenCase
from ...core.review.edits import Edit, PictureEdit
from ...core.review.pictures import CasePicture

# Every case that is open on this server, with how often its tabs have changed it.
_changes: WeakKeyDictionary[OpenCase[Any], int] = WeakKeyDictionary()
_turn = threading.Lock()


def open_cases() -> list[OpenCase[Any]]:
    with _turn:
        return list(_changes)


@dataclass(eq=False)
class Bench(Generic[AnyStudy]):
    opened: OpenCase[AnyStudy]
    worker: Executor  # for long work
    name: str = ""  # of the file that it was started from
    id: str = field(default_factory=lambda: secrets.token_hex(4))
    doubts: list[Doubt] = field(default_factory=list)
    shown: int = 0  # a picture's number
    tool: str | None = None  # what a click on the picture does
    ruler: tuple[Seed, ...] = ()
    corner: Point | None = None  # the first of a box over text
    figure: int = 0  # under review
    jumps: int = 0  # how often the view has been sent to that figure
    show_next_added: bool = False
    waited: bool = False  # for the long work that is going on
    identifiers: bool = False  # whether exports name the patient
    wanted_export: str | None = None
    input_rounds: dict[str, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.case = self.opened.case  # as it is on screen
        self._pictures_seen = set(self.case.originals)
        self._unseen_work = False  # whether `case` has taken in a change that has not been drawn
        with _turn:
            self._changes_seen = _changes.setdefault(self.opened, 0)

    def for_another_tab(self) -> "Bench[AnyStudy]":
        """Both work on the one case."""
        return replace(self, wanted_export=None, input_rounds={})

    def refresh(self) -> None:
        """Take in what long work and other tabs have done. The whole page is then drawn from one state."""
        self._changes_seen, self._unseen_work = _changes[self.opened], False
        self.case = self.opened.case
        arrived = [number for number in self.case.pictures if number not in self._pictures_seen]
        self._pictures_seen = set(self.case.originals)
        if arrived and self.show_next_added:
            self.show_next_added = False
            self.show(arrived[0])

    @property
    def picture(self) -> CasePicture | None:
        return self.case.pictures.get(self.shown) or next(iter(self.case.pictures.values()), None)

    def show(self, number: int) -> None:
        self.shown, self.ruler, self.corner, self.figure = number, (), None, 0

    @property
    def user(self) -> str:
        return self.opened.owner.name

    def require_as_seen(self) -> None:
        if _changes[self.opened] != self._changes_seen:
            raise EchoslideError(
                "This case was changed in another tab, so nothing was done. Look again, and repeat it."
            )

    def change(self, change: Callable[[AnyStudy], AnyStudy]) -> None:
        self._unseen_work |= self.opened.case is not self.case
        self.opened.change(change)
        with _turn:
            _changes[self.opened] += 1
        self._changes_seen += 1
        self.case = self.opened.case

    def decide(self, *edits: Edit) -> None:
        """For a value that means the same whatever else has changed."""
        if edits:
            self.change(lambda case: case.decided(*edits, by=self.user))

    def decide_as_seen(self, *edits: Edit) -> None:
        """For a judgement of what was on screen."""
        self.require_as_seen()
        self.decide(*edits)

    def decide_slowly(self, label: str, *edits: Edit) -> None:
        """For a decision after which models must run over whole fields."""
        self.opened.start(self.worker, label, lambda: lambda case: case.decided(*edits, by=self.user))

    def undo(self) -> list[PictureEdit]:
        return self._step(lambda case: case.undone(self.user))

    def redo(self) -> list[PictureEdit]:
        return self._step(lambda case: case.redone(self.user))

    def _step(self, change: Callable[[AnyStudy], AnyStudy]) -> list[PictureEdit]:
        """Gives the edits on pictures that it took back or put back, and goes there, so that nothing changes unseen."""
        self.require_as_seen()
        before = set(self.opened.case.standing)
        self.change(change)
        edits = [edit for decision in before ^ set(self.case.standing) for edit in decision.edits]
        touched = [edit for edit in edits if isinstance(edit, PictureEdit) and edit.picture in self.case.pictures]
        if touched and not (self.picture and self.picture.number in [edit.picture for edit in touched]):
            self.show(touched[0].picture)
        return touched

    def save(self, as_new: bool = False) -> None:
        self.require_as_seen()
        self.opened.save(as_new)

    def sign(self) -> None:
        """A signed case is saved at once, so that this revision of it is kept."""
        self.require_as_seen()
        if self.opened.pending or self.doubts or self._unseen_work or self.case is not self.opened.case:
            raise EchoslideError("This case is still being read, or has just changed. Look at it again, and then sign.")
        self.change(lambda case: case.signed(self.user))
        self.opened.save()
