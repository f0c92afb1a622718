"""A PCOS case: the pictures and sweeps of each ovary, and what the physician knows besides."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from ..errors import EchoslideError
from ..imaging import geometry
from ..imaging.clips import distinct_frames
from ..imaging.geometry.shapes import Finding
from ..imaging.scan import OTHER_SIDE, Scan
from ..review.edits import ChoosePane, Edit, PictureEdit, Redact, RemovePicture, SetScale
from ..review.measurements import Measurement, known, of_scale
from ..review.pictures import CasePicture, Original
from ..review.study import Question
from . import corrections, edits, questions
from .edits import (
    DIAMETERS,
    OVARIES,
    SECOND_PLANE,
    VIEWS,
    AnswerHistory,
    ChooseGuideline,
    ConfirmSizes,
    ExcludeMass,
    JudgeMass,
    KeepConclusion,
    SetDiameter,
    SetView,
    SetWholeCount,
    SetYearsSinceMenarche,
    TapOvary,
)
from .examined import ExaminedOvary, same_section
from .follicles import Follicle
from .morphology import Conclusion, Edition, Findings, History, assess
from .pattern import pattern
from .roles import Roles
from .section import Section, SectionProposal, propose_section
from .sweep.edits import FollowClip
from .sweep.proposal import MASS_FROM_SHARE, SweepProposal, propose_sweep
from .sweep.review import Sweep

FEWEST_FOR_A_SWEEP = 8  # distinct frames


@dataclass(frozen=True, eq=False)
class Picture:
    """A scan that the models have read, ready to join a case."""

    scan: Scan
    frame: int
    still: Scan  # that frame
    proposal: SectionProposal
    swept: Mapping[int, Scan] = field(default_factory=dict)  # the frames of a sweep
    sweep: SweepProposal | None = None

    @classmethod
    def read(cls, scan: Scan) -> "Picture":
        """A clip opens on the frame with most follicles."""
        stills = distinct_frames(scan)
        if len(stills) < FEWEST_FOR_A_SWEEP:
            return _most_telling([cls(scan, frame, still, propose_section(still)) for frame, still in stills.items()])
        sweep = propose_sweep(questions.echoes_of(stills))
        frame = sweep.richest_frame()
        frame = list(stills)[len(stills) // 2] if frame is None else frame
        return cls(scan, frame, stills[frame], propose_section(stills[frame]), stills, sweep)


def _most_telling(readings: list[Picture]) -> Picture:
    """Frames that show a mass go first, unless they are few."""
    outlined = [(each, ovary) for each in readings if (ovary := each.proposal.automatic.ovary)]
    mass = sum(ovary.mass for _, ovary in outlined) >= MASS_FROM_SHARE * len(outlined)
    alike = [each for each, ovary in outlined if ovary.mass == mass]
    return max(alike or readings, key=lambda each: len(each.proposal.automatic.follicles))


class Case(Roles):
    tool = "pcos"

    def added(self, picture: Picture, by: str = "", opening: bool = False) -> Self:
        known_answers: dict[str, Any] = {questions.unaided(picture.still): picture.proposal}
        own = self._role_on_arrival(picture.scan)
        if picture.sweep:
            known_answers[questions.of_sweep(picture.swept, None, None)] = picture.sweep
            own.append(FollowClip(self.next_number, tuple(picture.swept)))
        # Of a sweep, only the frames that were analysed can be chosen.
        scan = replace(picture.scan, frames=None) if picture.sweep else picture.scan
        original = Original(scan, {picture.frame: picture.still, **picture.swept})
        return self.knowing(known_answers)._with_original(original, *own, by=by, opening=opening)

    def with_picture(self, picture: Picture, view: str = VIEWS[0]) -> Self:
        """With this picture as one of the `VIEWS`, in place of any that was there."""
        replaced = [RemovePicture(other.number) for other in self.showing(view)]
        case = self.added(picture, opening=True)
        return case.decided(*replaced, SetView(self.next_number, view), opening=True)

    def with_other_ovary_in(self, picture: CasePicture, by: str = "") -> Self:
        """With the same still once more, as the other ovary: in its other pane, or to be tapped."""
        number, ovary = self.next_number, OVARIES[self.ovary_of(picture) == OVARIES[0]]
        own: list[Edit] = [replace(edit, picture=number) for edit in (*picture.each(SetScale), *picture.each(Redact))]
        if picture.pane:
            own.append(ChoosePane(number, OTHER_SIDE[picture.pane]))
        original = Original(picture.original.scan, {picture.frame: picture.original.stills[picture.frame]})
        return self._with_original(original, self.set_ovary(number, ovary), *own, by=by, opening=False)

    def questions(self, picture: CasePicture) -> Iterator[Question]:
        return questions.asked_of(picture)

    def scan_of(self, picture: CasePicture) -> Scan:
        return self.sections[picture.number].scan

    def proposal(self, picture: CasePicture) -> SectionProposal:
        """What the models said unaided."""
        proposal: SectionProposal = self.proposals[questions.unaided(picture.still)]
        return proposal

    def outline_problem(self, picture: CasePicture) -> str | None:
        """Why her tap or her points gave no outline."""
        if picture.number not in self.sweeps and picture.each(FollowClip) and questions.tap_on(picture):
            return "No ovary could be followed through the clip from that tap."
        return questions.problem(picture, self.proposals)

    def versions(self, picture: CasePicture) -> dict[str, str]:
        outlined = corrections.ovary_of(self.proposals[questions.of_outline(picture, self.proposals)])
        sweep = self.sweeps.get(picture.number)
        return (
            self.proposal(picture).automatic.versions | outlined.versions | (sweep.proposal.versions if sweep else {})
        )

    def mass_score(self, picture: CasePicture) -> float | None:
        """How like a cyst or a tumour the network found a still's outline, from 0 to 1."""
        ovary = corrections.ovary_of(self.proposals[questions.of_outline(picture, self.proposals)]).ovary
        return ovary.mass_score if ovary and picture.number not in self.sweeps else None

    @cached_property
    def sweeps(self) -> dict[int, Sweep]:
        """The clips through which an ovary was followed, by picture number."""
        clips = {n: self.proposals[asked] for n, own in self.pictures.items() if (asked := questions.of_clip(own))}
        return {number: Sweep(self.pictures[number], found) for number, found in clips.items() if found.ovary.frames}

    @cached_property
    def sections(self) -> dict[int, Section]:
        """The corrected findings, by picture number. Those of a clip are of its chosen frame."""
        found = {}
        for number, picture in self.pictures.items():
            asked = questions.of_outline(picture, self.proposals)
            if number in self.sweeps:
                drawn = self.proposals[asked] if asked == questions.from_seeds(picture) else None
                found[number] = self.sweeps[number].section(drawn.ovary.outline if drawn else None)
            else:
                found[number] = corrections.corrected(picture, asked, self.proposals)
        return found

    def follicle_clicked(self, picture: CasePicture, point: np.ndarray) -> list[Edit]:
        """Removes the follicle under a click, puts back one that was removed, or adds one. Far outside, nothing."""
        if sweep := self.sweeps.get(picture.number):
            return [*sweep.clicked(picture.frame, point)]
        asked = questions.of_outline(picture, self.proposals)
        return [*corrections.clicked(picture, self.sections[picture.number], asked, point)]

    def follicle_at(self, picture: CasePicture, frame: int, point: np.ndarray) -> Follicle | None:
        """As that frame shows it. A still has only its chosen frame."""
        if sweep := self.sweeps.get(picture.number):
            swept = sweep.follicle_at(frame, point)
            return swept.in_frame(frame) if swept else None
        own = self.sections[picture.number].follicles if frame == picture.frame else ()
        return next((each for each in reversed(own) if geometry.depth_inside(each.outline, point) >= 0), None)

    def resize_follicle(self, picture: CasePicture, frame: int, was: np.ndarray, outline: np.ndarray) -> Edit:
        """From the outline `was` to another."""
        if sweep := self.sweeps.get(picture.number):
            return sweep.resized(frame, was.mean(axis=0), outline)
        asked = questions.of_outline(picture, self.proposals)
        return edits.ResizeFollicle(picture.number, frame, outline, True, False, asked, True, was)

    def tap(self, picture: CasePicture, point: np.ndarray) -> list[Edit]:
        """A point inside the ovary, in place of any points round it."""
        x, y = point.tolist()
        if not (
            -0.5 <= x <= picture.still.width - 0.5 and -0.5 <= y <= picture.still.height - 0.5 and picture.shows(point)
        ):
            raise EchoslideError(f"The tap at {x:g},{y:g} is outside the picture.")
        return [TapOvary(picture.number, picture.frame, (x, y)), *([picture.set_seeds(())] if picture.seeds else [])]

    def judge_mass(self, picture: CasePicture, mass: bool) -> list[JudgeMass]:
        outline = self.sections[picture.number].outline
        if outline is None:
            return []
        x, y = outline.mean(axis=0).tolist()
        return [JudgeMass(picture.number, picture.frame, (x, y), mass)]

    def exclude_mass(self, ovary: str) -> ExcludeMass:
        outlines = {picture.number: self.sections[picture.number].outline for picture in self.pictures_of(ovary)}
        middles = {n: None if own is None else tuple(own.mean(axis=0).tolist()) for n, own in outlines.items()}
        return ExcludeMass(ovary, tuple(middles.items()), self.ovaries[ovary].volume_ml or 0)

    def confirm_sizes(self, picture: CasePicture) -> ConfirmSizes:
        centres = [follicle.centre for follicle in self.sections[picture.number].follicles]
        return ConfirmSizes(picture.number, picture.frame, np.reshape(centres, (-1, 2)))

    @property
    def edition(self) -> Edition:
        chosen = self.latest(ChooseGuideline)
        return chosen.edition if chosen else "2023"

    @cached_property
    def history(self) -> History:
        answers: dict[str, Any] = {edit.question: edit.answer for edit in self.each(AnswerHistory)}
        menarche = self.latest(SetYearsSinceMenarche)
        return History(**answers, years_since_menarche=menarche.years if menarche else None)

    def whole_count(self, ovary: str) -> int | None:
        """As typed."""
        return {edit.ovary: edit.count for edit in self.each(SetWholeCount)}.get(ovary)

    def typed_diameters_mm(self, ovary: str) -> dict[str, float | None]:
        typed = {edit.diameter: edit.mm for edit in self.each(SetDiameter) if edit.ovary == ovary}
        return {name: typed.get(name) for name in DIAMETERS}

    @cached_property
    def ovaries(self) -> dict[str, ExaminedOvary]:
        return {ovary: self._examined(ovary) for ovary in OVARIES}

    def _examined(self, ovary: str) -> ExaminedOvary:
        numbers = [picture.number for picture in self.pictures_of(ovary)]
        planes = [*self.showing(ovary), *self.showing(ovary + SECOND_PLANE)]
        return ExaminedOvary(
            {number: self.sections[number] for number in numbers},
            [self.sections[picture.number] for picture in planes],
            [self.sweeps[number] for number in numbers if number in self.sweeps],
            self.whole_count(ovary),
            self.typed_diameters_mm(ovary),
            [edit for edit in self.each(ExcludeMass) if edit.ovary == ovary],
            as_saved=self._kept is not None,
        )

    def findings(self, ovary: str) -> Findings | None:
        found, (first, other) = self.ovaries[ovary].findings, self.ovaries.values()
        copied = ovary == OVARIES[1] and any(same_section(a, b) for a in first.sections for b in other.sections)
        return replace(found, copied=True) if found and copied else found

    @cached_property
    def _kept(self) -> KeepConclusion | None:
        kept = None
        for edit in self.each(Edit):
            if isinstance(edit, KeepConclusion):
                kept = edit
            elif type(edit).__module__ == edits.__name__ or (
                isinstance(edit, PictureEdit) and not isinstance(edit, Redact)
            ):
                kept = None
        return kept

    def conclusion(self, edition: Edition | None = None) -> Conclusion:
        """By the chosen guideline, unless another is named.

        A picture with no view may show a mass, or the polycystic ovary, so nothing is concluded past it.
        """
        if to_do := self.unfinished():
            return Conclusion("cannot_assess", (to_do,))
        ovaries = {self.title(ovary): found for ovary in OVARIES if (found := self.findings(ovary))}
        if self._kept and edition in (None, self.edition):
            note = "This is as it was saved. The rules now ask for more, and apply once any finding is changed."
            return Conclusion(self._kept.morphology, (*self._kept.reasons, note))
        return assess(ovaries, self.history, edition or self.edition)

    def findings_in(self, picture: CasePicture) -> list[Finding]:
        return self.sections[picture.number].outlined()

    def measurements(self) -> list[Measurement]:
        found = known("", morphology=self.conclusion().morphology, guideline=self.edition, **vars(self.history))
        for view, picture in self.views.items():
            section = self.sections[picture.number]
            found += known(
                view,
                picture=picture.number,
                mass=section.mass,
                pattern=pattern(section).kind,
                follicles=len(section.follicles),
                antral_follicles=section.antral_count,
                pconet_score=self.proposal(picture).pconet.score,
            )
            found += of_scale(view, section.scan.scale)
            if sweep := self.sweeps.get(picture.number):
                found += sweep.measurements(view)
        for ovary, examined in self.ovaries.items():
            if own := examined.findings:
                title = self.title(ovary)
                found += known(title, whole_count=own.whole_count, mass_excluded=own.mass_excluded or None)
                found += known(title, "mL", volume=own.volume_ml)
            found += known(self.title(ovary), "mm", **examined.typed_mm)
        return found
