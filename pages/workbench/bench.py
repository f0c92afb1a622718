"""An open case as one tab shows it. What is on screen here is no part of the case."""

import secrets
import threading
import time
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from typing import Any, Generic
from weakref import WeakSet

from ...core.contour.fit import Seed
from ...core.errors import EchoslideError
from ...core.imaging.geometry import Point
from ...core.imaging.io.sources import Source
from ...core.records import inbox
from ...core.records.cases import Saved
from ...core.records.intake import Doubt
from ...core.records.open_case import AnyStudy, OpenCase
from ...core.reports.tools import report_of
from ...core.review.decisions import Decision
from ...core.review.edits import AddPicture, Edit, PictureEdit
from ...core.review.pictures import CasePicture
from .actions import GLANCE_SECONDS

_open: WeakSet[OpenCase[Any]] = WeakSet()
_turn = threading.Lock()


def open_cases() -> list[OpenCase[Any]]:
    """All that are open on this server."""
    with _turn:
        return list(_open)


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
    figure: tuple[int, Point] | None = None  # under review: its picture and its centre
    picked: tuple[int, Point] | None = None  # a follicle to be sized or joined: its frame and a point in it
    offered: tuple[object, Any] = (None, None)  # what was last asked of the picture, and the outlines that it gave
    nodule: int | None = None  # the key of the one that is being outlined
    comparison: Any = None  # with enrolled people, shown in place of the picture
    jumps: int = 0  # how often the view has been sent to the figure under review
    show_next_added: bool = False
    progress_shown: bool = False
    identifiers: bool = False  # whether exports name the patient
    wanted_export: tuple[str, bool] | None = None  # its format, and whether it names the patient
    asking_name: bool = False  # of the signer
    beside: bool = False  # the earlier examination is shown, in place of the findings
    earlier: Saved | None = None  # the last that was opened for that
    passed_over: set[str] = field(default_factory=set)  # the tags of pictures in the inbox that she has answered for

    def __post_init__(self) -> None:
        self.case = self.opened.case  # as last drawn, or as this tab has changed it since
        self._drawn = self.case
        self._own: list[Decision] = []  # made by this tab since then
        self._conclusion_changed_at = -GLANCE_SECONDS  # by a typed value
        with _turn:
            _open.add(self.opened)

    def for_another_tab(self) -> "Bench[AnyStudy]":
        """Both work on the one case."""
        return replace(self, wanted_export=None, comparison=None)

    def refresh(self) -> None:
        """Take in what long work and other tabs have done. The whole page is then drawn from one state."""
        self.case = self.opened.case
        arrived = [number for number in self.case.pictures if number not in self._drawn.originals]
        self._drawn, self._own = self.case, []
        if arrived and self.show_next_added:
            self.show_next_added = False
            self.show(arrived[0])

    @property
    def picture(self) -> CasePicture | None:
        return self.case.pictures.get(self.shown) or next(iter(self.case.pictures.values()), None)

    def show(self, number: int) -> None:
        self.shown, self.ruler, self.corner, self.figure, self.picked = number, (), None, None, None
        self.nodule = None

    @property
    def user(self) -> str:
        return self.opened.owner.name

    def _unseen(self) -> list[Decision]:
        """What long work and other tabs have decided since the page was drawn."""
        since = self.opened.case.decisions[len(self._drawn.decisions) :]
        return [decision for decision in since if decision not in self._own]

    def require_as_seen(self) -> None:
        """A picture that has arrived meanwhile changes nothing that she was looking at."""
        if any(not isinstance(decision.edits[0], AddPicture) for decision in self._unseen()):
            raise EchoslideError("This case had changed, perhaps in another tab, so nothing was done. Look again.")

    def require_at_rest(self) -> None:
        """For what concerns the whole case."""
        self.require_as_seen()
        if self.opened.pending or self._unseen():
            raise EchoslideError(
                "This case was still being worked on, so nothing was done. Try again once it is ready."
            )

    def change(self, change: Callable[[AnyStudy], AnyStudy]) -> None:
        def as_own(case: AnyStudy) -> AnyStudy:
            changed = change(case)
            self._own += changed.decisions[len(case.decisions) :]
            return changed

        self.opened.change(as_own)
        self.case = self.opened.case

    def decide(self, *edits: Edit) -> None:
        """For a value that means the same whatever else has changed."""
        if edits:
            self.change(lambda case: case.decided(*edits, by=self.user))

    def decide_typed(self, *edits: Edit) -> None:
        """For a number, which may be entered by the very click on Sign that leaves its box."""
        before = report_of(self.case).summary.headline
        self.decide(*edits)
        if report_of(self.case).summary.headline != before:
            self._conclusion_changed_at = time.monotonic()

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
        self.require_at_rest()
        before = set(self.opened.case.standing)
        self.change(change)
        edits = [edit for decision in before ^ set(self.case.standing) for edit in decision.edits]
        touched = [edit for edit in edits if isinstance(edit, PictureEdit) and edit.picture in self.case.pictures]
        if touched and not (self.picture and self.picture.number in [edit.picture for edit in touched]):
            self.show(touched[0].picture)
        return touched

    def save(self, as_new: bool = False) -> None:
        """An earlier revision that was only looked at does not become the latest."""
        self.require_as_seen()
        if as_new or self.opened.save_state() != "saved":
            self.opened.save(as_new)

    def late_pictures(self) -> dict[str, Source]:
        """Of its study, in the inbox, that she has neither added nor left out."""
        found = inbox.missing_from(self.opened.store, self.case)
        return {tag: source for tag, source in found.items() if tag not in self.passed_over}

    def sign(self, name: str) -> None:
        self.require_at_rest()
        if self.late_pictures():
            raise EchoslideError("More pictures of this study have come. Add them, or leave them out, and then sign.")
        if self.doubts:
            raise EchoslideError("First say whether the scan that is waiting should join this case.")
        if time.monotonic() - self._conclusion_changed_at < GLANCE_SECONDS:
            raise EchoslideError("What you just typed changed the conclusion. Read it, and then sign.")
        try:
            self.opened.sign(name)
        finally:
            self.refresh()
