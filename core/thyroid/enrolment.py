"""What a person should see before scans are stored under a name."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from .gallery import Gallery
from .identify import Candidate, ranked
from .matcher import metric
from .template import Acquisition, Template

WORTH_A_LOOK = 0.0  # even odds: far less than it takes to name someone
_MOST_NAMED = 3


@dataclass(frozen=True)
class Concern:
    text: str
    grave: bool = False  # the scans are probably someone else's


@dataclass(frozen=True)
class Preview:
    new: tuple[int, ...]  # which of the scans the person does not have already
    own: Candidate | None  # their closest earlier scan
    others: tuple[Candidate, ...]  # the closest other people
    concerns: tuple[Concern, ...]


def preview(gallery: Gallery, person: str | None, scans: Sequence[Template]) -> Preview:
    """`person` is None for someone who is not on record.

    Other people's scans are compared however they were taken, since a duplicate may come from another scanner.
    """
    theirs = gallery.scans_of(person)
    held, new = [gallery.templates[entry] for entry in np.flatnonzero(theirs)], []
    for number, scan in enumerate(scans):
        if not any(scan.repeats(earlier) for earlier in held):
            held.append(scan)
            new.append(number)
    if not gallery.people:
        return Preview(tuple(new), None, (), ())
    scores = gallery.scores(scans)
    others = _closest(gallery, scores, ~theirs)
    naming = metric().threshold(len(gallery.people)) if gallery.can_name else np.inf
    concerns = _taken(gallery, theirs, scans) or _lookalikes(others, naming)
    own = next(iter(_closest(gallery, scores, theirs)), None)
    if person and own and new:
        concerns += _unlike(gallery, person, {number: scans[number] for number in new}, scores)
    return Preview(tuple(new), own, others, tuple(concerns))


def _closest(gallery: Gallery, scores: np.ndarray, among: np.ndarray) -> tuple[Candidate, ...]:
    """By the closest of the scans, so that one picture of another patient is not drowned by the rest."""
    found = ranked(gallery, np.where(among, scores.max(axis=0), -np.inf)[None])
    return tuple(replace(each, probe=int(scores[:, each.entry].argmax())) for each in found)


def _taken(gallery: Gallery, theirs: np.ndarray, scans: Sequence[Template]) -> list[Concern]:
    digests = {scan.digest for scan in scans}
    entries = [entry for entry in np.flatnonzero(~theirs) if gallery.templates[entry].digest in digests]
    owners = dict.fromkeys(gallery.people[entry] for entry in entries)
    return [Concern(f"This same image is already enrolled, for {owner}.", grave=True) for owner in owners]


def _lookalikes(others: Sequence[Candidate], naming: float) -> list[Concern]:
    matched = [each.person for each in others if each.score >= naming]
    similar = [each.person for each in others if WORTH_A_LOOK <= each.score < naming]
    concerns = [Concern(f"This matches {name}, who is already enrolled.", grave=True) for name in matched]
    if similar:
        more = ", and others" if len(similar) > _MOST_NAMED else ""
        concerns.append(Concern(f"This could be someone already enrolled: {'; '.join(similar[:_MOST_NAMED])}{more}."))
    return concerns


def _unlike(gallery: Gallery, person: str, scans: dict[int, Template], scores: np.ndarray) -> list[Concern]:
    """A scan is held against the person's earlier ones of that lobe and plane or, with none, against all of them."""
    theirs, concerns = gallery.scans_of(person), []
    for number, scan in scans.items():
        like, _ = gallery.comparable(Acquisition(scan.view.side, scan.view.plane), theirs)
        if scores[number, like if like.any() else theirs].max() < WORTH_A_LOOK:
            which = f"The scan of the {scan.view.title.lower()}" if len(scans) > 1 else "This"
            why = "." if like.any() else ", which are of another lobe or plane."
            concerns.append(Concern(f"{which} does not resemble the earlier scans of {person}{why}"))
    return list(dict.fromkeys(concerns))
