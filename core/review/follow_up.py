"""The earlier examination that a case is compared with. Its figures are copied in, so the signature covers them."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from .body_parts import BodyPart
from .edits import Edit
from .patient import Patient


@dataclass(frozen=True)
class Earlier:
    """One revision of a saved case."""

    case_id: str
    revision: int
    examined: date | None
    signed: bool
    parts: tuple[BodyPart, ...]


@dataclass(frozen=True, eq=False)
class CompareWith(Edit):
    whose: str  # `mark_of` the patient. It holds only while the case is theirs
    earlier: Earlier | None

    def words(self) -> str:
        return "compared it with an earlier examination" if self.earlier else "compared it with no earlier examination"

    def identifiers(self) -> str:
        return f"case {self.earlier.case_id}, revision {self.earlier.revision}" if self.earlier else ""


@dataclass(frozen=True)
class PairNodule(Edit):
    nodule: int  # its key
    case_id: str  # of the earlier examination
    was: int | None  # its key there. None says that it is none of those

    def words(self) -> str:
        return (
            "said that a nodule is none of the earlier ones"
            if self.was is None
            else "paired a nodule with an earlier one"
        )


@dataclass(frozen=True)
class Pair:
    """One part of the body at both examinations, or at only one."""

    now: BodyPart | None
    before: BodyPart | None
    assumed: bool = False  # that these two nodules are one, since each is the only one in its lobe


def mark_of(patient: Patient) -> str:
    return hashlib.sha256(patient.identity.encode()).hexdigest()


def pairs(now: Sequence[BodyPart], earlier: Earlier, said: Sequence[PairNodule]) -> list[Pair]:
    """A nodule's number says nothing of which one it was last time, so only a person or a lone place pairs them."""
    chosen: dict[int, int | None] = {}
    for edit in said:
        if edit.case_id == earlier.case_id:
            chosen = {key: None if was == edit.was else was for key, was in chosen.items()} | {edit.nodule: edit.was}
    now, before = ([part for part in parts if part.organ != "follicle"] for parts in (now, earlier.parts))
    found = [_paired(part, now, before, chosen) for part in now]
    return found + [Pair(None, part) for part in before if not any(pair.before is part for pair in found)]


def _paired(
    part: BodyPart, now: Sequence[BodyPart], before: Sequence[BodyPart], chosen: Mapping[int, int | None]
) -> Pair:
    is_nodule = part.organ == "nodule"
    if is_nodule and part.key in chosen:
        return Pair(part, next((old for old in before if old.organ == "nodule" and old.key == chosen[part.key]), None))
    if part.side is None and part.organ in ("ovary", "nodule"):
        return Pair(part, None)
    # A nodule of no known side may lie in this lobe too.
    here, there = (
        [each for each in parts if each.organ == part.organ and each.side in (part.side, None)]
        for parts in (now, before)
    )
    if len(here) != 1 or len(there) != 1 or there[0].side != part.side:
        return Pair(part, None)
    taken = is_nodule and any(chosen.get(other.key) == there[0].key for other in now if other.organ == "nodule")
    return Pair(part, None) if taken else Pair(part, there[0], assumed=is_nodule)
