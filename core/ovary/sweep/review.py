"""A sweep's follicles once the physician has corrected them. Each correction is made once for the whole clip."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...errors import EchoslideError
from ...imaging import geometry
from ...imaging.geometry import Point
from ...imaging.scan import Scale
from ...review.measurements import Measurement, known
from ...review.pictures import CasePicture
from ..corrections import MARKED_RIM, moved_calipers, sizes_confirmed, within
from ..edits import JudgeMass, TapOvary
from ..follicles import Follicle, Guess, follicle_at
from ..morphology import is_antral
from ..section import Section
from .edits import AddSwept, ConfirmSweep, JoinSwept, KeepSwept, ResizeSwept, SplitSwept, SweepEdit
from .proposal import Followed, SweepProposal

_CLICK_RIM = 0.15  # of a follicle's length
_SAME_FOLLICLE_DICE = 0.6  # between neighbouring frames
_MOST_TRACED_FRAMES = 20  # each way from a click


@dataclass(frozen=True, eq=False)
class SweptFollicle:
    number: int  # it keeps this whatever happens to the others
    sections: Mapping[int, np.ndarray]  # outlines by frame
    present: bool = True
    added: bool = False
    measured: bool = True
    sized_on: int | None = None  # the frame in which she set its calipers

    @cached_property
    def widest_frame(self) -> int:
        """A frame whose area is well over both its neighbours' is passed over, so that one bad outline is no size."""
        if self.sized_on is not None and self.sized_on in self.sections:
            return self.sized_on
        frames = sorted(self.sections)
        areas = np.array([geometry.area(self.sections[frame]) for frame in frames])
        usual = np.median(np.lib.stride_tricks.sliding_window_view(np.pad(areas, 1, "edge"), 3), axis=1)
        return frames[int(np.where(areas <= 1.2 * usual, areas, 0).argmax())]

    @cached_property
    def widest(self) -> Follicle:
        return self.in_frame(self.widest_frame)

    def in_frame(self, frame: int) -> Follicle:
        return (Follicle if self.measured else Guess)(self.sections[frame], self.added)

    def holds(self, frame: int, point: Point | np.ndarray) -> bool:
        return frame in self.sections and within(self.sections[frame], np.asarray(point), _CLICK_RIM)


@dataclass(frozen=True, eq=False)
class Sweep:
    picture: CasePicture
    proposal: SweepProposal

    @cached_property
    def ovaries(self) -> dict[int, np.ndarray]:
        return self.proposal.ovary.by_frame()

    @cached_property
    def scale(self) -> Scale | None:
        return self.picture.scan.under(np.concatenate(list(self.ovaries.values()))).scale

    @cached_property
    def _every(self) -> list[SweptFollicle]:
        """The removed ones too, by number."""
        every = [SweptFollicle(number, each.by_frame()) for number, each in enumerate(self.proposal.follicles, 1)]
        for edit in self.picture.each(SweepEdit):
            if self._in_ovary(edit.frame, edit.at):
                _apply(every, edit)
        return every

    @cached_property
    def follicles(self) -> list[SweptFollicle]:
        return [follicle for follicle in self._every if follicle.present and follicle.sections]

    def _in_ovary(self, frame: int, point: Point | np.ndarray) -> bool:
        return frame in self.ovaries and within(self.ovaries[frame], np.asarray(point), MARKED_RIM)

    @cached_property
    def mass(self) -> bool:
        mass = self.proposal.mass
        for verdict in self.picture.each(JudgeMass):
            if self.picture.shows(verdict.at) if verdict.mass else self._in_ovary(verdict.frame, verdict.at):
                mass = verdict.mass
        return mass

    def counts(self, follicle: SweptFollicle) -> bool:
        """Whether it is of 2 to 9 mm. With no scale, none is ruled out."""
        size = follicle.widest.diameter_mm(self.scale)
        return self.scale is None or (size is not None and is_antral(size))

    @cached_property
    def count(self) -> int:
        return sum(map(self.counts, self.follicles))

    @property
    def needs(self) -> str | None:
        """The step before its count enters the guideline. Any later correction of it takes off her word."""
        if self.scale is None:
            return "sweep scale"
        if not all(follicle.measured for follicle in self.follicles):
            return "size"
        said = [edit for edit in self.picture.edits if isinstance(edit, ConfirmSweep | SweepEdit | TapOvary)]
        return None if said[-1:] == [self.confirm()] else "confirm count"

    def confirm(self) -> ConfirmSweep:
        return ConfirmSweep(self.picture.number, self.count, self.proposal.whole)

    def section(self, drawn: np.ndarray | None) -> Section:
        """Of the chosen frame. `drawn` is an outline that she has given it."""
        picture, frame = self.picture, self.picture.frame
        if (outline := self.ovaries.get(frame) if drawn is None else drawn) is None:
            return Section(picture.scan, None, self.mass, ())
        cut = {each.number: each.in_frame(frame) for each in self.follicles if frame in each.sections}
        follicles, clip = tuple(cut.values()), picture.original.stills[min(picture.original.stills)].digest
        confirmed, ends = sizes_confirmed(picture, follicles), moved_calipers(picture, outline)
        return Section(picture.scan, outline, self.mass, follicles, confirmed, ends, tuple(cut), clip)

    def measurements(self, subject: str) -> list[Measurement]:
        found = known(
            subject, swept_follicles=self.count, swept_whole=self.proposal.whole, swept_confirmed=not self.needs
        )
        for each in self.follicles:
            own = f"{subject}, follicle {each.number}"
            found += known(own, frame=each.widest_frame) + known(
                own, "mm", diameter=each.widest.diameter_mm(self.scale)
            )
        return found

    def follicle_at(self, frame: int, point: np.ndarray) -> SweptFollicle | None:
        return _at(self.follicles, frame, point)

    def clicked(self, frame: int, point: np.ndarray) -> list[SweepEdit]:
        """Removes the follicle under a click, puts back one that was removed, or adds one. Far outside, nothing."""
        if not self._in_ovary(frame, point):
            return []
        if there := _at(self._every, frame, point):
            return [KeepSwept(*self._place(there, frame), not there.present)]
        first, (x, y) = self._traced(frame, point), point.tolist()
        sections = {frame: first.outline} | (self._traced_on(frame, first) if first.measured else {})
        return [AddSwept(self.picture.number, frame, (x, y), Followed.of(sections), first.measured)]

    def joined(self, first: tuple[int, np.ndarray], second: tuple[int, np.ndarray]) -> JoinSwept:
        """Each is a frame, and a point on a follicle there."""
        one, other = self.require(*first), self.require(*second)
        if one is other:
            raise EchoslideError(f"Both clicks were on follicle {one.number}. Click two that are really one.")
        _, other_frame, other_at = self._place(other, second[0])
        return JoinSwept(*self._place(one, first[0]), other_frame, other_at)

    def split(self, frame: int, point: np.ndarray) -> SplitSwept:
        follicle = self.require(frame, point)
        if frame == min(follicle.sections):
            raise EchoslideError(f"Follicle {follicle.number} begins here. Go on to where the second one begins.")
        return SplitSwept(*self._place(follicle, frame))

    def resized(self, frame: int, point: np.ndarray, outline: np.ndarray) -> ResizeSwept:
        return ResizeSwept(*self._place(self.require(frame, point), frame), outline)

    def require(self, frame: int, point: np.ndarray) -> SweptFollicle:
        if (follicle := self.follicle_at(frame, point)) is None:
            raise EchoslideError("There is no marked follicle there.")
        return follicle

    def _place(self, follicle: SweptFollicle, frame: int) -> tuple[int, int, Point]:
        x, y = follicle.sections[frame].mean(axis=0).tolist()
        return self.picture.number, frame, (x, y)

    def _traced(self, frame: int, point: np.ndarray) -> Follicle:
        others = tuple(follicle.in_frame(frame) for follicle in self.follicles if frame in follicle.sections)
        return follicle_at(self.picture.in_frame(frame).grey, self.ovaries[frame], point, others)

    def _traced_on(self, start: int, first: Follicle) -> dict[int, np.ndarray]:
        """Through the frames before and after, for as long as it has a clear wall and belongs to no other."""
        frames, sections = sorted(self.ovaries), {}
        at = frames.index(start)
        for way in (frames[at + 1 :], frames[:at][::-1]):
            last = first
            for frame in way[:_MOST_TRACED_FRAMES]:
                traced = self._traced(frame, last.centre)
                same = traced.measured and geometry.hull_dice(traced.outline, last.outline) > _SAME_FOLLICLE_DICE
                if not same or _at(self._every, frame, last.centre):
                    break
                sections[frame], last = traced.outline, traced
        return sections


def _at(follicles: list[SweptFollicle], frame: int, point: Point | np.ndarray) -> SweptFollicle | None:
    there = [follicle for follicle in follicles if follicle.holds(frame, point)]
    return min(there, key=lambda follicle: np.hypot(*(follicle.sections[frame].mean(axis=0) - point)), default=None)


def _apply(every: list[SweptFollicle], edit: SweepEdit) -> None:
    """An edit finds its follicle by place, and does nothing where there is none."""

    def change(follicle: SweptFollicle, **changes: object) -> None:
        every[follicle.number - 1] = replace(follicle, **changes)  # type: ignore[arg-type]

    own = _at(every, edit.frame, edit.at)
    if own is None:
        if isinstance(edit, AddSwept):
            every.append(SweptFollicle(len(every) + 1, edit.follicle.by_frame(), added=True, measured=edit.measured))
    elif isinstance(edit, KeepSwept):
        change(own, present=edit.present)
    elif isinstance(edit, ResizeSwept):
        change(own, sections={**own.sections, edit.frame: edit.outline}, measured=True, sized_on=edit.frame)
    elif isinstance(edit, SplitSwept):
        later = {frame: outline for frame, outline in own.sections.items() if frame >= edit.frame}
        every.append(replace(own, number=len(every) + 1, sections=later))
        change(own, sections={frame: outline for frame, outline in own.sections.items() if frame not in later})
    elif isinstance(edit, JoinSwept) and (other := _at(every, edit.other_frame, edit.other_at)) not in (None, own):
        assert other
        kept, gone = sorted((own, other), key=lambda follicle: follicle.number)
        sized = [(each.sized_on, rest) for each, rest in ((kept, gone), (gone, kept)) if each.sized_on in each.sections]
        sized_on = next((frame for frame, rest in sized if frame not in rest.sections), None)
        change(kept, sections=_together(kept, gone), measured=kept.measured or gone.measured, sized_on=sized_on)
        change(gone, sections={})


def _together(first: SweptFollicle, second: SweptFollicle) -> dict[int, np.ndarray]:
    """Where both are in one frame, they are two halves of it."""
    sections = {**first.sections, **second.sections}
    for frame in first.sections.keys() & second.sections.keys():
        both = geometry.hull(np.vstack([first.sections[frame], second.sections[frame]]))
        sections[frame] = geometry.resample(both, len(first.sections[frame]))
    return sections
