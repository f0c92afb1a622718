"""A case that someone is working on: each change is kept as a draft, and long work goes on beside it."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from ..errors import EchoslideError
from ..review.decisions import replay
from ..review.study import Study
from . import cases, drafts
from .cases import Target
from .drafts import Origin
from .store import Store
from .users import User

AnyStudy = TypeVar("AnyStudy", bound=Study)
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
        self, store: Store, owner: User, case: AnyStudy, origin: Origin | None = None, draft: Target | None = None
    ) -> None:
        self.store, self.owner, self.case, self.origin = store, owner, case, origin
        self.draft = draft or Target(drafts.new_id(), 0)
        self.draft_error: str | None = None
        self.failures: list[str] = []  # of long work, until they are dismissed
        self.closed = False  # discarded or erased: it takes no more changes, and is never written again
        self._tasks: list[Task] = []
        self._written = case
        self._changing, self._writing = threading.Lock(), threading.Lock()

    @classmethod
    def of_saved(cls, store: Store, owner: User, case_id: str, revision: int | None = None) -> "OpenCase[Any]":
        saved = cases.reopen(store, case_id, owner, revision)
        origin = Origin(saved.target, saved.listing.revision, len(saved.case.decisions))
        return OpenCase(store, owner, saved.case, origin)

    @classmethod
    def of_draft(cls, store: Store, owner: User, draft_id: str) -> "OpenCase[Any]":
        draft, case = drafts.reopen(store, draft_id, owner)
        return OpenCase(store, owner, case, draft.origin, Target(draft_id, draft.listing.revision))

    def change(self, change: Callable[[AnyStudy], AnyStudy]) -> None:
        with self._changing:
            self._require_open()
            self.case = change(self.case)
        _draft_writers.submit(self.keep_draft)

    def start(self, worker: Executor, label: str, prepare: Callable[[], Callable[[AnyStudy], AnyStudy]]) -> None:
        """Long work, which holds up no other change. `prepare` reads what it needs, and gives the change to make."""

        def work() -> None:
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

        with self._changing:
            earlier = self._tasks if self.pending else []
            self._tasks = [*earlier, Task(label, worker.submit(work))]

    @property
    def pending(self) -> list[Task]:
        return [task for task in self._tasks if not task.future.done()]

    @property
    def share_done(self) -> float:
        return 1 - len(self.pending) / len(self._tasks) if self._tasks else 1

    def wait(self, seconds: float | None = None) -> None:
        wait([task.future for task in self.pending], seconds)

    def cancel(self) -> None:
        """The long work that has not begun."""
        for task in self.pending:
            task.future.cancel()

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
            case, over = self.case, None if as_new or self.origin is None else self.origin.target
            if not case.pictures:
                raise EchoslideError("There is nothing to save. Add a picture first.")
            if over and self.origin and self.origin.revision == over.revision and self.save_state() == "saved":
                return
            listing = cases.save(self.store, case, self.owner, over)
            self.origin = Origin(Target(listing.id, listing.revision), listing.revision, len(case.decisions))
            self._drop_draft()
            self._written = case
        self.keep_draft()  # of whatever was decided meanwhile

    def sign(self) -> None:
        """Sign and save, or do neither, so that whatever was signed is kept as a revision."""
        unsigned = self.case
        self.change(lambda case: case.signed(self.owner.name))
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
                    self.draft = drafts.write(self.store, case, self.owner, self.origin, self.draft)
                else:
                    self._drop_draft()
                self._written, self.draft_error = case, None
            except EchoslideError as error:
                self.draft_error = str(error)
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

    def _drop_draft(self) -> None:
        if self.draft.revision:
            drafts.discard_if_unchanged(self.store, self.draft, self.owner)
            self.draft = Target(drafts.new_id(), 0)

    def _require_open(self) -> None:
        if self.closed:
            raise EchoslideError("This case has been discarded or erased.")


def _differs(case: Study, origin: Origin | None) -> bool:
    if origin is None:
        return case.worked_on
    return case.standing != replay(case.decisions[: origin.steps]).standing
