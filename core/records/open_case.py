"""A case that someone is working on: each change is kept as a draft, and long work goes on beside it."""

import functools
import logging
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from .. import progress
from ..errors import EchoslideError
from ..review.decisions import replay
from ..review.study import Study
from . import audit, cases, drafts, remains, timeline, tombstones
from .cases import Target
from .drafts import Origin
from .store import Store
from .tombstones import Behind, Tombstone, Traces
from .users import User

AnyStudy = TypeVar("AnyStudy", bound=Study)
_Written = TypeVar("_Written")
SaveState = Literal["new", "saved", "changed", "superseded", "deleted"]

# Python waits for these threads as it exits, so a draft that is due is written even then.
_draft_writers = ThreadPoolExecutor(2, "drafts")


@dataclass(frozen=True, eq=False)
class Task:
    label: str
    future: Future[None]


class OpenCase(Generic[AnyStudy]):
    """Safe to use from several threads. A change is a function of the case, applied to whatever it is by then."""

    def __init__(
        self,
        store: Store,
        owner: User,
        case: AnyStudy,
        origin: Origin | None = None,
        draft: Target | None = None,
        erasures_seen: int | None = None,
    ) -> None:
        """`erasures_seen` is the number of the last erasure from before the case was read."""
        self._erasures_seen = tombstones.latest(store) if erasures_seen is None else erasures_seen
        self.store, self.owner, self.case, self.origin = store, owner, case, origin
        self.draft = draft or Target(drafts.new_id(), 0)
        self.draft_error: str | None = None
        self.failures: list[str] = []  # of long work, until they are dismissed
        self.closed = False  # discarded or erased: it takes no more changes, and is never written again
        self._tasks: list[Task] = []
        self._task_share = 0.0  # that is done, of the task in hand
        self._written = case
        self._changing, self._writing = threading.Lock(), threading.Lock()

    @classmethod
    def of_saved(cls, store: Store, owner: User, case_id: str, revision: int | None = None) -> "OpenCase[Any]":
        seen = tombstones.latest(store)
        saved = cases.reopen(store, case_id, owner, revision)
        origin = Origin(saved.target, saved.listing.revision, len(saved.case.decisions))
        return OpenCase(store, owner, saved.case, origin, None, seen)

    @classmethod
    def of_draft(cls, store: Store, owner: User, draft_id: str) -> "OpenCase[Any]":
        seen = tombstones.latest(store)
        draft, case = drafts.reopen(store, draft_id, owner)
        return OpenCase(store, owner, case, draft.origin, Target(draft_id, draft.listing.revision), seen)

    def change(self, change: Callable[[AnyStudy], AnyStudy]) -> None:
        with self._changing:
            self._require_open()
            self.case = change(self.case)
        _draft_writers.submit(self.keep_draft)

    def start(self, worker: Executor, label: str, prepare: Callable[[], Callable[[AnyStudy], AnyStudy]]) -> None:
        """Long work, which holds up no other change. `prepare` reads what it needs, and gives the change to make."""

        def work() -> None:
            progress.listener.set(lambda share: setattr(self, "_task_share", share))
            try:
                change = prepare()
                trial = change(self.case)  # runs the models, whose answers then make the real change quick
                trial.measurements()
                self.change(lambda case: change(case.knowing(trial.proposals)))
            except EchoslideError as error:
                self.failures.append(f"{label}: {error}")
            except Exception as error:  # on this thread nobody else would ever see it
                logging.getLogger(__name__).exception("Long work failed")
                self.failures.append(f"{label}: an unexpected fault ({type(error).__name__}) stopped it.")
            self._task_share = 0

        with self._changing:
            earlier = self._tasks if self.pending else []
            self._tasks = [*earlier, Task(label, worker.submit(work))]

    @property
    def pending(self) -> list[Task]:
        return [task for task in self._tasks if not task.future.done()]

    @property
    def share_done(self) -> float:
        return min(1 - (len(self.pending) - self._task_share) / len(self._tasks), 1) if self._tasks else 1

    def wait(self, seconds: float | None = None) -> None:
        wait([task.future for task in self.pending], seconds)

    def cancel(self) -> None:
        """The long work that has not begun."""
        for task in self.pending:
            task.future.cancel()

    @property
    def case_id(self) -> str | None:
        """Of the saved case that it goes on from."""
        return self.origin.target.id if self.origin else None

    @property
    def unsaved(self) -> bool:
        """Whether it holds decisions that are not in the saved case."""
        return _differs(self.case, self.origin)

    def save_state(self) -> SaveState:
        """It asks the records, since someone else may have saved or deleted the case."""
        if self.origin is None:
            return "new"
        latest = cases.latest_revision(self.store, self.origin.target.id)
        if latest is None:
            return "deleted"
        if latest != self.origin.target.revision:
            return "superseded"
        return "changed" if self.unsaved else "saved"

    def save(self, as_new: bool = False) -> None:
        """Add a revision, unless the latest is this already. The draft is then no longer needed."""
        with self._writing:
            self._require_open()
            over = None if as_new or self.origin is None else self.origin.target
            if not self.case.pictures:
                raise EchoslideError("There is nothing to save. Add a picture first.")
            if over and self.origin and self.origin.revision == over.revision and self.save_state() == "saved":
                return
            case, listing = self._write(lambda case, seen: cases.save(self.store, case, self.owner, over, seen))
            self.origin = Origin(Target(listing.id, listing.revision), listing.revision, len(case.decisions))
            self._drop_draft()
            self._written = case
        self.keep_draft()  # of whatever was decided meanwhile

    def sign(self, name: str = "") -> None:
        """Sign and save, or do neither, so that whatever was signed is kept as a revision."""
        self._require_own_comparison()
        unsigned = self.case
        self.change(lambda case: case.signed(self.owner.name, name))
        signed = self.case
        try:
            if self.save_state() != "saved":
                self.save()
        except EchoslideError:
            self.change(lambda case: unsigned if case is signed else case)
            raise

    def keep_draft(self) -> None:
        """Bring the draft up to date now. A failure is noted, and the next change tries again."""
        with self._writing:
            case = self.case
            if self.closed or case is self._written:
                return
            try:
                if _differs(case, self.origin):
                    case, self.draft = self._write(
                        lambda case, seen: drafts.write(self.store, case, self.owner, self.origin, self.draft, seen)
                    )
                else:
                    self._drop_draft()
                self._written, self.draft_error = case, None
            except EchoslideError as error:
                self.draft_error = None if self.closed else str(error)
            except Exception as error:  # on a writer's thread nobody else would ever see it
                logging.getLogger(__name__).exception("A draft could not be written")
                self.draft_error = f"An unexpected fault ({type(error).__name__}) stopped it."

    def discard(self, seen: Target) -> None:
        """Remove its draft, if that is still as it was seen, and close it."""
        self.keep_draft()
        with self._writing:
            drafts.discard(self.store, seen, self.owner)
            self.closed = True

    def close(self) -> None:
        """Once this returns, nothing of it is written again."""
        with self._writing:
            self.closed = True
        self.cancel()

    def note_export(self, by: User, file: str, named: bool) -> None:
        """Before a file that was just made of this case is handed over. It refuses if that names someone erased."""
        with self._writing:
            self._require_open()
            self._require_own_comparison()
            source = Target(self.origin.target.id, self.origin.revision) if self.origin else None
            what = f"{file} with unsaved changes" if source and self.unsaved else file
            audit.exported(self.store, by, self.case.patient, what, named, source, self._erasures_seen)

    def catch_up(self, latest: int | None = None) -> None:
        """With erasures made anywhere: an erased person's case closes, and any other loses what it had of them.

        `latest` is the number of the last erasure, if the caller has just asked for it.
        """
        if (tombstones.latest(self.store) if latest is None else latest) > self._erasures_seen:
            with self._writing:
                self._take_in_erasures()

    def _write(self, write: Callable[[AnyStudy, int], _Written]) -> tuple[AnyStudy, _Written]:
        """Gives the case that was written too. The write refuses, in its own transaction, if it missed an erasure."""
        while True:
            self._require_open()
            case = self.case
            try:
                return case, write(case, self._erasures_seen)
            except Behind:
                self._take_in_erasures()

    def _take_in_erasures(self) -> None:
        for number, tombstone in tombstones.since(self.store, self._erasures_seen).items():
            with self._changing:
                self._take_in(tombstone)
            self._erasures_seen = number
            if self.closed:
                self.cancel()
                if tombstone:  # its draft may be from just before her name was typed
                    self._drop_draft()
                return

    def _take_in(self, tombstone: Tombstone | None) -> None:
        """One that has expired may have been about anyone."""
        key, case = self.store.key, self.case
        ids = [self.draft.id, self.origin.target.id] if self.origin else [self.draft.id]
        if tombstone is None or tombstone.takes(key, Traces.of(key, case, ids)):
            self.closed = True
            return
        if (cleaned := remains.removed_from(case, key, tombstone)) is not case:
            self.case = cleaned
            if self._written is case:
                self._written = self.case

    def _drop_draft(self) -> None:
        if self.draft.revision:
            drafts.discard_if_unchanged(self.store, self.draft, self.owner)
            self.draft = Target(drafts.new_id(), 0)

    def _require_own_comparison(self) -> None:
        if timeline.compares_with_someone_else(self.store, self.case, self.case_id):
            raise EchoslideError("This case is compared with one that is no longer this patient's. Drop that first.")

    def _require_open(self) -> None:
        if self.closed:
            raise EchoslideError("This case has been discarded or erased.")


def catch_up(opened: Iterable[OpenCase[Any]]) -> None:
    """All of them, with one question to the records."""
    latest = functools.cache(tombstones.latest)
    for each in opened:
        each.catch_up(latest(each.store))


def _differs(case: Study, origin: Origin | None) -> bool:
    if origin is None:
        return case.worked_on
    return case.standing != replay(case.decisions[: origin.steps]).standing
