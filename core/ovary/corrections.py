"""A section's findings, from the proposals and the physician's decisions on that picture."""

import math
from collections.abc import Mapping, Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from ..imaging import geometry
from ..review.pictures import CasePicture
from .edits import ConfirmSizes, JudgeMass, MarkFollicle, ResizeFollicle, SetCalipers
from .follicles import Follicle, Guess, follicle_at, guess_at
from .section import OvaryProposal, Section, SectionProposal

_SAME_OVARY_DICE = 0.7
_CLICK_RIM = 0.05  # a click this far outside the outline, as a share of its length, still adds a follicle
# How far outside the outline a follicle's centre may lie, as shares of the ovary's length.
_PROPOSED_RIM, MARKED_RIM = 0.015, 0.2
_SAME_PLACE_PX = 0.002
_marked: WeakKeyDictionary[MarkFollicle, Follicle] = WeakKeyDictionary()


def ovary_of(answer: OvaryProposal | SectionProposal) -> OvaryProposal:
    return answer.automatic if isinstance(answer, SectionProposal) else answer


def corrected(picture: CasePicture, asked: str, proposals: Mapping[str, Any]) -> Section:
    """`asked` is the question whose answer gives the outline."""
    proposal = ovary_of(proposals[asked])
    mass = _mass(picture, proposal)
    if proposal.ovary is None:
        return Section(picture.scan, None, mass, ())
    outline = proposal.ovary.outline
    marks = [mark for mark in picture.each(MarkFollicle) if mark.frame == picture.frame]
    reviewed = [ovary_of(proposals[name]) for name in dict.fromkeys(mark.seen_with for mark in marks)]
    follicles = _proposed_follicles(proposal, reviewed)
    places: dict[bytes, int] = {}  # of those that were removed, so that each comes back to its number
    for mark in marks:
        marked = _as_marked(mark)
        gone = Follicle(mark.was, added=True) if isinstance(mark, ResizeFollicle) else marked
        replaced = [same_follicle(follicle, gone) for follicle in follicles]
        place = [*replaced, True].index(True)
        follicles = [follicle for follicle, goes in zip(follicles, replaced, strict=True) if not goes]
        if mark.present and (mark.seen_with == asked or _in_this_ovary(picture, outline, marked.centre)):
            as_it_was = places.get(mark.outline.tobytes(), len(follicles))
            follicles.insert(place if isinstance(mark, ResizeFollicle) else as_it_was, marked)
        elif not mark.present:
            places[mark.outline.tobytes()] = place
    scan = picture.original.scan
    clip = f"{scan.name} {scan.frame_count}" if scan.frame_count > 1 else ""
    confirmed = sizes_confirmed(picture, follicles)
    return Section(
        picture.scan.under(outline),
        outline,
        mass,
        tuple(follicles),
        confirmed,
        moved_calipers(picture, outline),
        clip=clip,
    )


def _as_marked(mark: MarkFollicle) -> Follicle:
    """Every click replays all those before it, so what is worked out for each is kept."""
    if mark not in _marked:
        _marked[mark] = (Follicle if mark.measured else Guess)(mark.outline, added=not mark.proposed)
    return _marked[mark]


def _in_this_ovary(picture: CasePicture, outline: np.ndarray, point: np.ndarray) -> bool:
    return picture.shows(point) and within(outline, point, MARKED_RIM)


def moved_calipers(picture: CasePicture, outline: np.ndarray) -> np.ndarray | None:
    """Those that she placed on this ovary, which hold when its outline is redrawn."""
    for edit in reversed(picture.each(SetCalipers)):
        if edit.frame == picture.frame and within(outline, edit.ends.mean(axis=(0, 1)), 0):
            return edit.ends
    return None


def within(outline: np.ndarray, point: np.ndarray, rim: float) -> bool:
    """Inside an outline, or beyond it by less than the share `rim` of its length."""
    return bool(geometry.depth_inside(outline, point) > -rim * np.ptp(outline, axis=0).max())


def same_follicle(first: Follicle, second: Follicle) -> bool:
    """Whether either holds the other's centre. One that was added may lie across a neighbour, so then it takes both."""
    if math.dist(first.centre, second.centre) < _SAME_PLACE_PX:  # a crescent does not hold its own
        return True
    holds = _holds(first, second.centre), _holds(second, first.centre)
    return all(holds) if first.added or second.added else any(holds)


def _holds(follicle: Follicle, point: np.ndarray) -> bool:
    return geometry.depth_inside(follicle.outline, point) >= 0


def clicked(picture: CasePicture, section: Section, asked: str, point: np.ndarray) -> list[MarkFollicle]:
    """What a click on a still means. `asked` is the question whose answer is on screen."""

    def mark(outline: np.ndarray, present: bool, proposed: bool, measured: bool) -> list[MarkFollicle]:
        return [MarkFollicle(picture.number, picture.frame, outline, present, proposed, asked, measured)]

    for follicle in reversed(section.follicles):
        if _holds(follicle, point):
            return mark(follicle.outline, False, not follicle.added, follicle.measured)
    if section.outline is None:
        return []
    near_ovary = within(section.outline, point, _CLICK_RIM)
    for earlier in reversed(picture.each(MarkFollicle)):
        removed_here = earlier.frame == picture.frame and not earlier.present and within(earlier.outline, point, 1e-9)
        if removed_here and (near_ovary or earlier.seen_with == asked):
            return mark(earlier.outline, True, earlier.proposed, earlier.measured)
    if not near_ovary:
        return []
    added = _added_follicle(section, point)
    return mark(added.outline, True, False, added.measured)


def _added_follicle(section: Section, point: np.ndarray) -> Follicle:
    """The follicle that a click on no other adds. It lies under the click, so that a second click removes it."""
    assert section.outline is not None
    traced = follicle_at(section.scan.grey, section.outline, point, section.follicles)
    if _holds(traced, point) and not any(same_follicle(traced, other) for other in section.follicles):
        return traced
    return guess_at(point, section.outline)


def _proposed_follicles(proposal: OvaryProposal, reviewed: Sequence[OvaryProposal]) -> list[Follicle]:
    """Where she has already corrected this ovary's follicles, a new outline brings more only from new ground.

    The follicle finder answers a little differently for each outline, which would otherwise undo her review.
    """
    assert proposal.ovary
    outline = proposal.ovary.outline
    follicles: list[Follicle] = []
    covered: list[np.ndarray] = []
    for source in dict.fromkeys([*reviewed, proposal]):
        if source.ovary is None or geometry.hull_dice(source.ovary.outline, outline) < _SAME_OVARY_DICE:
            continue
        from_earlier = tuple(follicles)
        for follicle in source.follicles:
            inside = source is proposal or within(outline, follicle.centre, _PROPOSED_RIM)
            on_new_ground = not any(within(earlier, follicle.centre, _PROPOSED_RIM) for earlier in covered)
            if inside and on_new_ground and not any(same_follicle(follicle, kept) for kept in from_earlier):
                follicles.append(follicle)
        covered.append(source.ovary.outline)
    return follicles


def _mass(picture: CasePicture, proposal: OvaryProposal) -> bool:
    """A mass is there on every frame and under any outline. "No mass" covers only what she looked at."""
    mass = proposal.ovary is not None and proposal.ovary.mass
    for verdict in picture.each(JudgeMass):
        applies = picture.shows(verdict.at) if verdict.mass else _is_about(verdict, picture.frame, proposal)
        if applies:
            mass = verdict.mass
    return mass


def _is_about(verdict: JudgeMass, frame: int, proposal: OvaryProposal) -> bool:
    if proposal.ovary is None or verdict.frame != frame:
        return False
    return geometry.depth_inside(geometry.hull(proposal.ovary.outline), verdict.at) >= 0


def sizes_confirmed(picture: CasePicture, follicles: Sequence[Follicle]) -> bool:
    """Whether she has vouched for each follicle that a model marked."""
    vouched = [edit.centres for edit in picture.each(ConfirmSizes) if edit.frame == picture.frame]
    if not vouched:
        return False
    centres = np.concatenate(vouched)
    for follicle in follicles:
        nearest_px = geometry.distances(centres, follicle.centre[None]).min(initial=np.inf)
        if not follicle.added and nearest_px > follicle.diameter_px / 2:
            return False
    return True
