"""A section's findings, from the proposals and the physician's decisions on that picture."""

from collections.abc import Mapping, Sequence
from typing import Any

import cv2
import numpy as np

from ..imaging import geometry
from ..review.pictures import CasePicture
from .edits import ConfirmSizes, JudgeMass, MarkFollicle
from .follicles import Follicle
from .section import OvaryProposal, Section, SectionProposal

_SAME_OVARY_DICE = 0.7
# How far outside the outline a follicle's centre may lie, as shares of the ovary's length.
_PROPOSED_RIM, _MARKED_RIM = 0.015, 0.2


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
    for mark in marks:
        follicles = [follicle for follicle in follicles if not same_follicle(follicle.outline, mark.outline)]
        if mark.present and (mark.seen_with == asked or within(outline, mark.outline.mean(axis=0), _MARKED_RIM)):
            follicles.append(Follicle(mark.outline, added=not mark.proposed))
    return Section(picture.scan, outline, mass, tuple(follicles), _sizes_confirmed(picture, follicles))


def within(outline: np.ndarray, point: np.ndarray, rim: float) -> bool:
    """Inside an outline, or beyond it by less than the share `rim` of its length."""
    return bool(geometry.depth_inside(outline, point) > -rim * np.ptp(outline, axis=0).max())


def same_follicle(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether either outline holds the other's centre."""
    one, other = first.mean(axis=0), second.mean(axis=0)
    if np.allclose(one, other):  # a crescent does not hold its own
        return True
    return geometry.depth_inside(first, other) >= 0 or geometry.depth_inside(second, one) >= 0


def _proposed_follicles(proposal: OvaryProposal, reviewed: Sequence[OvaryProposal]) -> list[Follicle]:
    """Where she has already corrected this ovary's follicles, a new outline brings more only from new ground.

    The follicle finder answers a little differently for each outline, which would otherwise undo her review.
    """
    assert proposal.ovary
    outline = proposal.ovary.outline
    follicles: list[Follicle] = []
    covered: list[np.ndarray] = []
    for source in dict.fromkeys([*reviewed, proposal]):
        if source.ovary is None or _overlap(source.ovary.outline, outline) < _SAME_OVARY_DICE:
            continue
        follicles += [
            follicle
            for follicle in source.follicles
            if (source is proposal or within(outline, follicle.centre, _PROPOSED_RIM))
            and not any(within(earlier, follicle.centre, _PROPOSED_RIM) for earlier in covered)
            and not any(same_follicle(follicle.outline, kept.outline) for kept in follicles)
        ]
        covered.append(source.ovary.outline)
    return follicles


def _hull(outline: np.ndarray) -> np.ndarray:
    return cv2.convexHull(outline.astype(np.float32))[:, 0]


def _overlap(first: np.ndarray, second: np.ndarray) -> float:
    """Dice of the two outlines' convex hulls."""
    if first is second:
        return 1
    one, other = _hull(first), _hull(second)
    shared, _ = cv2.intersectConvexConvex(one, other)
    return 2 * shared / (geometry.area(one) + geometry.area(other))


def _mass(picture: CasePicture, proposal: OvaryProposal) -> bool:
    """A mass is there on every frame and under any outline. "No mass" covers only what she looked at."""
    mass = proposal.ovary is not None and proposal.ovary.mass
    for verdict in picture.each(JudgeMass):
        if verdict.mass:
            mass = mass or picture.shows(verdict.at)
        elif proposal.ovary and verdict.frame == picture.frame:
            mass = mass and geometry.depth_inside(_hull(proposal.ovary.outline), verdict.at) < 0
    return mass


def _sizes_confirmed(picture: CasePicture, follicles: Sequence[Follicle]) -> bool:
    """Whether she has vouched for each follicle that a model marked."""
    vouched = [edit.centres for edit in picture.each(ConfirmSizes) if edit.frame == picture.frame]
    if not vouched:
        return False
    centres = np.concatenate(vouched)
    return all(
        follicle.added or (np.hypot(*(centres - follicle.centre).T) <= follicle.diameter_px / 2).any()
        for follicle in follicles
    )
