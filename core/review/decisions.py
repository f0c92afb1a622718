"""The ordered list of what people decided. It only grows: an undo is an entry too."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from .edits import DescribedCorrection, Edit, PictureEdit, Redo, Undo


@dataclass(frozen=True, eq=False)
class Decision:
    """One step of a person's work. Its edits are undone together."""

    edits: tuple[Edit, ...]
    by: str
    at: str  # in UTC
    opening: bool = False  # the case came with it, as with its first pictures, so it is not work and is never undone


@dataclass(frozen=True)
class LogLine:
    at: str
    by: str
    change: str
    identifiers: str = ""


@dataclass(frozen=True)
class Replay:
    """Where a list of decisions ends up."""

    standing: tuple[Decision, ...]
    undone: tuple[Decision, ...]  # the next to be redone is the last
    log: tuple[tuple[Decision, Decision], ...]  # each entry, with the decision that it made, undid or redid


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def replay(decisions: Sequence[Decision]) -> Replay:
    standing: list[Decision] = []
    undone: list[Decision] = []
    log = []
    for decision in decisions:
        if isinstance(decision.edits[0], Undo):
            last = next(place for place in reversed(range(len(standing))) if not standing[place].opening)
            subject = standing.pop(last)
            undone.append(subject)
        elif isinstance(decision.edits[0], Redo):
            subject = undone.pop()
            standing.append(subject)
        else:
            subject = decision
            standing.append(subject)
            if not decision.opening:
                undone.clear()
        if not decision.opening or isinstance(decision.edits[0], DescribedCorrection):
            log.append((decision, subject))
    return Replay(tuple(standing), tuple(undone), tuple(log))


def log_line(entry: Decision, subject: Decision) -> LogLine:
    repeats = Counter(_words(edit) for edit in subject.edits)
    change = "; ".join(words if times == 1 else f"{words}, {times} times" for words, times in repeats.items())
    if entry is not subject:
        change = f"{entry.edits[0].words()}: {change}"
    identifiers = "; ".join(edit.identifiers() for edit in subject.edits if edit.identifiers())
    return LogLine(entry.at, entry.by, change[:1].upper() + change[1:], identifiers)


def _words(edit: Edit) -> str:
    return f"picture {edit.picture}: {edit.words()}" if isinstance(edit, PictureEdit) else edit.words()
