"""What was measured in a frame or a pane that is no longer shown, so that it is never lost without a word."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..review.edits import ChooseFrame, ChoosePane, PictureEdit, SeedEdit
from ..review.pictures import CasePicture
from . import scans
from .edits import MeasureIsthmus, MoveCaliper, OutlineNodule
from .scans import Outlined


@dataclass(frozen=True, eq=False)
class Unseen:
    view: CasePicture  # its picture, at that frame and pane
    other_frame: bool
    lobe: Outlined | None
    nodules: tuple[OutlineNodule, ...]
    isthmus: MeasureIsthmus | None

    def gone_to(self) -> list[PictureEdit]:
        return [ChooseFrame(self.view.number, self.view.frame), ChoosePane(self.view.number, self.view.pane)]

    def cleared(self) -> list[PictureEdit]:
        """Of another frame's lobe only the calipers go, since its outline may be carried to the one that is shown."""
        edits: list[PictureEdit] = [replace(edit, seeds=()) for edit in self.nodules]
        if self.isthmus:
            edits.append(replace(self.isthmus, ends=None))
        if self.lobe:
            edits += [replace(edit, ends=None) for edit in self.lobe.moves.values()]
            edits += [] if self.other_frame else [self.lobe.with_seeds(())]
        return edits

    def moved_to(self, number: int) -> list[PictureEdit]:
        """The same work, as edits of another picture."""
        edits: list[PictureEdit] = [*self.nodules, *(e for e in self.view.each(MoveCaliper) if e.nodule is not None)]
        if self.isthmus:
            edits.append(self.isthmus)
        if self.lobe:
            edits += [self.lobe.with_seeds(self.lobe.seeds), *self.lobe.moves.values()]
        return [replace(edit, picture=number) for edit in edits]


def unseen(
    pictures: Sequence[CasePicture], proposals: Mapping[str, Any], isthmus: MeasureIsthmus | None
) -> list[Unseen]:
    """`isthmus` is the case's, if it is not in view."""
    found = []
    for picture in pictures:
        own = isthmus if isthmus and isthmus.picture == picture.number else None
        edits: list[SeedEdit | MeasureIsthmus] = [*picture.each(SeedEdit), *([own] if own else [])]
        for frame, pane in dict.fromkeys((edit.frame, edit.pane) for edit in edits):
            view = picture.after(ChooseFrame(picture.number, frame), ChoosePane(picture.number, pane))
            other_frame = frame != picture.frame
            shown = {} if other_frame else scans.nodule_seeds(picture)
            nodules = tuple(
                OutlineNodule(picture.number, frame, pane, seeds, key)
                for key, seeds in scans.nodule_seeds(view).items()
                if shown.get(key) != seeds
            )
            lobe = _lobe(view, other_frame, pictures, proposals)
            here = own if own and (own.frame, own.pane) == (frame, pane) else None
            if lobe or nodules or here:
                found.append(Unseen(view, other_frame, lobe, nodules, here))
    return found


def _lobe(
    view: CasePicture, other_frame: bool, pictures: Sequence[CasePicture], proposals: Mapping[str, Any]
) -> Outlined | None:
    """She goes through a sweep to find a better outline, so another frame's counts only if she placed its calipers."""
    lobe = scans.outlined(view, None, proposals)
    if lobe.outline is None or (other_frame and not lobe.moves):
        return None
    return None if any(each.seeds == lobe.seeds and each.shows_same_as(view) for each in pictures) else lobe
