"""The edits behind a sonographer's larger steps: changing frame, joining two nodules, and using a file again."""

from dataclasses import replace

from ..imaging.scan import OTHER_SIDE
from ..review.edits import ChooseFrame, ChoosePane, Edit, SetSeeds
from ..review.pictures import CasePicture
from . import scans, sweep
from .case import ThyroidCase
from .edits import CarryOutline, SetPlane, SetSide
from .gland import Nodule
from .scans import Outlined
from .unseen import Unseen


def to_frame(case: ThyroidCase, picture: CasePicture, frame: int) -> list[Edit]:
    """The lobe's outline goes along to a nearby frame, unless she has outlined or cleared that one herself.

    It starts from her nearest own outline, so that errors do not add up as she steps through the clip.
    """
    number, clip = picture.number, picture.original.scan
    views = {edit.frame: picture.after(ChooseFrame(number, edit.frame)) for edit in picture.each(SetSeeds)}
    own = {at: view for at, view in views.items() if type(view.seeds_set_by) is SetSeeds}
    edits: list[Edit] = [ChooseFrame(number, frame)]
    if frame in own or not clip.frames:
        return edits
    outlines = {at: found for at, view in own.items() if (found := scans.outlined(view, None, case.proposals).outline)}
    origin = min(outlines, key=lambda at: abs(at - frame), default=None)
    if origin is None or abs(origin - frame) > sweep.REACH_FRAMES:
        return edits
    seeds = sweep.carried(outlines[origin].points, sweep.frames_between(clip.pane(picture.pane), origin, frame))
    return [*edits, CarryOutline(number, frame, picture.pane, seeds, origin)] if seeds else edits


def other_planes(case: ThyroidCase, section: Outlined) -> list[Nodule]:
    """The nodules that this one may be: those outlined only in the other plane, and not in the other lobe."""
    if section.nodule is None or not section.plane or len(case.gland.nodules[section.nodule].solid.sections) != 1:
        return []

    def fits(other: Outlined) -> bool:
        same_lobe = section.side == other.side or None in (section.side, other.side)
        return same_lobe and other.plane not in (None, section.plane) and other.picture is not section.picture

    nodules = case.gland.nodules.values()
    return [each for each in nodules if each.solid.sections and all(map(fits, each.solid.sections))]


def as_nodule(case: ThyroidCase, section: Outlined, key: int) -> list[Edit]:
    """Its outline and calipers become those of the nodule with this key."""
    calipers = [replace(edit, nodule=key) for edit in section.moves.values()]
    return [section.with_seeds(()), case.nodule(section.picture, key).with_seeds(section.seeds), *calipers]


def used_again(case: ThyroidCase, picture: CasePicture, by: str = "") -> ThyroidCase:
    """With the file once more: its other pane, the clip for another frame, or the still for its other lobe."""
    number, lobe = case.next_number, case.lobes[picture.number]
    if picture.pane:
        view = picture.after(ChoosePane(picture.number, OTHER_SIDE[picture.pane]))
        for work in case.out_of_view:
            if (work.view.number, work.view.frame, work.view.pane) == (view.number, view.frame, view.pane):
                return kept(case, work, by)
        there = scans.outlined(view, None, case.proposals)
        return case.with_copy(view, SetSide(number, there.side), SetPlane(number, there.plane), by=by)
    if len(picture.original.frames_at_hand) > 1:
        return case.with_copy(picture, SetSide(number, lobe.side), SetPlane(number, lobe.plane), by=by)
    side = OTHER_SIDE[lobe.side] if lobe.side and lobe.plane == "transverse" else None
    return case.with_copy(picture, SetSide(number, side), SetPlane(number, lobe.plane if side else None), by=by)


def kept(case: ThyroidCase, work: Unseen, by: str = "") -> ThyroidCase:
    """With its frame and pane as a picture of their own, to which the work moves."""
    number, lobe = case.next_number, scans.outlined(work.view, None, case.proposals)
    role = SetSide(number, lobe.side), SetPlane(number, lobe.plane)
    return case.with_copy(work.view, *work.cleared(), *role, *work.moved_to(number), by=by)
