"""The edits behind a sonographer's larger steps: changing frame, joining two nodules, and using a file again."""

from dataclasses import replace

from ..imaging.scan import OTHER_SIDE
from ..review.edits import ChooseFrame, ChoosePane, Edit, SetSeeds
from ..review.pictures import CasePicture
from . import scans, sweep
from .case import ThyroidCase
from .edits import CarryOutline, MeasureIsthmus, MoveCaliper, OutlineNodule, SetPlane, SetSide
from .gland import Nodule
from .scans import Outlined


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
        return case.with_copy(view, *_lobe_of(case, view, number), by=by)
    if len(picture.original.frames_at_hand) > 1:
        return case.with_copy(picture, SetSide(number, lobe.side), SetPlane(number, lobe.plane), by=by)
    side = OTHER_SIDE[lobe.side] if lobe.side and lobe.plane == "transverse" else None
    return case.with_copy(picture, SetSide(number, side), SetPlane(number, lobe.plane if side else None), by=by)


def _lobe_of(case: ThyroidCase, view: CasePicture, number: int) -> list[Edit]:
    """What was said and drawn of the lobe in this view, for the picture `number`."""
    lobe = scans.outlined(view, None, case.proposals)
    drawn = [view.set_seeds(lobe.seeds), *lobe.moves.values()] if lobe.seeds else []
    return [
        SetSide(number, lobe.side),
        SetPlane(number, lobe.plane),
        *(replace(edit, picture=number) for edit in drawn),
    ]


def left_out(case: ThyroidCase, view: CasePicture) -> list[Edit]:
    """Clears what was measured in a view of `out_of_view`."""
    return [
        replace(edit, seeds=()) if isinstance(edit, OutlineNodule) else replace(edit, ends=None)
        for edit in _unseen(case, view)
    ]


def kept(case: ThyroidCase, view: CasePicture, by: str = "") -> ThyroidCase:
    """With a view of `out_of_view` as a picture of its own. Its nodules and its isthmus move there."""
    number, lobe = case.next_number, scans.outlined(view, None, case.proposals)
    other_frame = view.frame != case.pictures[view.number].frame
    # Another frame's lobe would be a second outline in the same plane.
    role = [SetSide(number, lobe.side), SetPlane(number, lobe.plane)] if other_frame else _lobe_of(case, view, number)
    calipers = [edit for edit in view.each(MoveCaliper) if edit.nodule is not None]
    moved = [replace(edit, picture=number) for edit in (*_unseen(case, view), *calipers)]
    return case.with_copy(view, *left_out(case, view), *role, *moved, by=by)


def _unseen(case: ThyroidCase, view: CasePicture) -> list[OutlineNodule | MeasureIsthmus]:
    picture, isthmus = case.pictures[view.number], case.last_isthmus
    shown = scans.nodule_seeds(picture) if view.frame == picture.frame else {}
    found: list[OutlineNodule | MeasureIsthmus] = [
        OutlineNodule(view.number, view.frame, view.pane, seeds, key)
        for key, seeds in scans.nodule_seeds(view).items()
        if shown.get(key) != seeds
    ]
    here = isthmus and (isthmus.picture, isthmus.frame, isthmus.pane) == (view.number, view.frame, view.pane)
    return [*found, isthmus] if isthmus and here and not case.gland.isthmus else found
