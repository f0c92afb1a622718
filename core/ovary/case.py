"""A PCOS case: up to two planes of each ovary, and what the physician knows besides."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from ..errors import EchoslideError
from ..imaging import geometry
from ..imaging.geometry.shapes import Finding
from ..imaging.scan import Scan
from ..review.edits import RemovePicture
from ..review.measurements import Measurement, known, of_scale
from ..review.pictures import CasePicture, Original
from ..review.proposals import FEWEST_SEEDS, NoOutline, places, question
from ..review.study import Question, Study
from . import corrections
from .edits import (
    DIAMETERS,
    OVARIES,
    SECOND_PLANE,
    VIEWS,
    AnswerHistory,
    ChooseGuideline,
    ConfirmSizes,
    JudgeMass,
    MarkFollicle,
    SetDiameter,
    SetView,
    SetWholeCount,
    SetYearsSinceMenarche,
)
from .morphology import Conclusion, Edition, Findings, History, assess, volume_ml
from .section import OvaryProposal, Section, SectionProposal, propose_from_seeds, propose_section, sweep

_CLICK_RIM = 0.05  # a click this far outside the outline, as a share of its length, still adds a follicle


@dataclass(frozen=True, eq=False)
class Picture:
    """A scan that the models have read, ready to join a case."""

    scan: Scan
    frame: int
    still: Scan  # that frame
    proposal: SectionProposal

    @classmethod
    def read(cls, scan: Scan) -> "Picture":
        """Of a clip, the frame with most follicles in an ovary that is not a mass."""
        readings = (cls(scan, frame, still, propose_section(still)) for frame, still in sweep(scan))
        richest = max(readings, key=cls._worth, default=None)
        if richest is None:
            raise EchoslideError("The clip is blank. Export it again.")
        return richest

    def _worth(self) -> tuple[bool, bool, int]:
        ovary = self.proposal.automatic.ovary
        if ovary is None:
            return False, False, 0
        return True, not ovary.mass, len(self.proposal.automatic.follicles)


class Case(Study):
    tool = "pcos"

    def added(self, picture: Picture, by: str = "", opening: bool = False) -> Self:
        """The first picture shows the first ovary. Any other counts only once it is given a view."""
        views = [] if self.pictures else [SetView(self.next_number, VIEWS[0])]
        case = self.knowing({_unaided(picture.still): picture.proposal})
        return case._with_original(
            Original(picture.scan, {picture.frame: picture.still}), *views, by=by, opening=opening
        )

    def with_picture(self, picture: Picture, view: str = VIEWS[0]) -> Self:
        """With this picture as one of the `VIEWS`, in place of any that was there."""
        replaced = [RemovePicture(self.views[view].number)] if view in self.views else []
        case = self.added(picture, opening=True)
        return case.decided(*replaced, SetView(self.next_number, view), opening=True)

    def questions(self, picture: CasePicture) -> Iterator[Question]:
        yield _unaided(picture.still), lambda: propose_section(picture.still)
        if len(picture.seeds) >= FEWEST_SEEDS:
            yield _from_seeds(picture), lambda: propose_from_seeds(picture.still, picture.seeds)

    def proposal(self, picture: CasePicture) -> SectionProposal:
        """What the models said unaided."""
        proposal: SectionProposal = self.proposals[_unaided(picture.still)]
        return proposal

    def outline_problem(self, picture: CasePicture) -> str | None:
        """Why her points gave no outline."""
        answer = self.proposals.get(_from_seeds(picture))
        return answer.reason if isinstance(answer, NoOutline) else None

    def _outline_question(self, picture: CasePicture) -> str:
        drawn = _from_seeds(picture)
        return drawn if isinstance(self.proposals.get(drawn), OvaryProposal) else _unaided(picture.still)

    def versions(self, picture: CasePicture) -> dict[str, str]:
        outlined = corrections.ovary_of(self.proposals[self._outline_question(picture)])
        return self.proposal(picture).automatic.versions | outlined.versions

    @cached_property
    def sections(self) -> dict[int, Section]:
        """The corrected findings, by picture number."""
        return {
            number: corrections.corrected(picture, self._outline_question(picture), self.proposals)
            for number, picture in self.pictures.items()
        }

    def follicle_clicked(self, picture: CasePicture, point: np.ndarray) -> list[MarkFollicle]:
        """Removes the follicle under a click, puts back one that was removed, or adds one. Far outside, nothing."""
        section = self.sections[picture.number]

        def mark(outline: np.ndarray, present: bool, proposed: bool) -> list[MarkFollicle]:
            seen_with = self._outline_question(picture)
            return [MarkFollicle(picture.number, picture.frame, outline, present, proposed, seen_with)]

        for follicle in reversed(section.follicles):
            if geometry.depth_inside(follicle.outline, point) >= 0:
                return mark(follicle.outline, False, not follicle.added)
        if section.outline is None:
            return []
        near_ovary = corrections.within(section.outline, point, _CLICK_RIM)
        for earlier in reversed(picture.each(MarkFollicle)):
            removed_here = earlier.frame == picture.frame and geometry.depth_inside(earlier.outline, point) >= 0
            if removed_here and (near_ovary or earlier.seen_with == self._outline_question(picture)):
                return mark(earlier.outline, True, earlier.proposed)
        if not near_ovary:
            return []
        return mark(corrections.added_follicle(section, point).outline, True, False)

    def judge_mass(self, picture: CasePicture, mass: bool) -> list[JudgeMass]:
        outline = self.sections[picture.number].outline
        if outline is None:
            return []
        x, y = outline.mean(axis=0).tolist()
        return [JudgeMass(picture.number, picture.frame, (x, y), mass)]

    def confirm_sizes(self, picture: CasePicture) -> ConfirmSizes:
        centres = [follicle.centre for follicle in self.sections[picture.number].follicles]
        return ConfirmSizes(picture.number, picture.frame, np.reshape(centres, (-1, 2)))

    def view_of(self, picture: CasePicture) -> str | None:
        chosen = picture.latest(SetView)
        return chosen.view if chosen else None

    @cached_property
    def views(self) -> dict[str, CasePicture]:
        """The pictures that count, in the order of `VIEWS`."""
        by_view = {self.view_of(picture): picture for picture in self.pictures.values()}
        return {view: by_view[view] for view in VIEWS if view in by_view}

    def set_view(self, picture: CasePicture, view: str | None) -> list[SetView]:
        """A picture that has the view already changes places with this one."""
        edits = [SetView(picture.number, view)]
        if view in self.views and self.views[view].number != picture.number:
            edits.append(SetView(self.views[view].number, self.view_of(picture)))
        return edits

    def unfinished(self) -> str | None:
        for number, picture in self.pictures.items():
            if self.view_of(picture) is None:
                return f"Picture {number} is not counted. Say which ovary and plane it shows, or remove it."
        return super().unfinished()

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
        return {edit.ovary: edit.count for edit in self.each(SetWholeCount)}.get(ovary)

    def typed_diameters_mm(self, ovary: str) -> dict[str, float | None]:
        typed = {edit.diameter: edit.mm for edit in self.each(SetDiameter) if edit.ovary == ovary}
        return {name: typed.get(name) for name in DIAMETERS}

    def _planes(self, ovary: str) -> list[Section]:
        return [self.sections[self.views[view].number] for view in (ovary, ovary + SECOND_PLANE) if view in self.views]

    def diameters_mm(self, ovary: str) -> tuple[float, ...] | None:
        """Typed, or from two planes. The planes share one diameter, which is taken to be the closest pair."""
        typed = tuple(side for side in self.typed_diameters_mm(ovary).values() if side)
        if len(typed) == len(DIAMETERS):
            return typed
        planes = [section.diameters_mm for section in self._planes(ovary) if section.diameters_mm]
        if len(planes) < 2:
            return None
        first_plane, second_plane = planes

        def gap_to_first_plane(mm: float) -> float:
            return min(abs(mm - side) for side in first_plane)

        _shared, third = sorted(second_plane, key=gap_to_first_plane)
        return (*first_plane, third)

    def findings(self, ovary: str) -> Findings | None:
        """The richer plane gives the count. A mass or a dominant follicle in either one counts."""
        planes = [section.findings() for section in self._planes(ovary)]
        whole, sides = self.whole_count(ovary), self.diameters_mm(ovary)
        if not planes and whole is None and not sides:
            return None
        best = max(planes, key=lambda plane: (plane.section_count or 0, plane.seen), default=Findings(found=False))
        return replace(
            best,
            mass=any(plane.mass for plane in planes),
            largest_follicle_mm=max((plane.largest_follicle_mm for plane in planes), default=0),
            length_mm=max(sides) if sides else best.length_mm,
            whole_count=whole,
            volume_ml=volume_ml(*sides) if sides else None,
        )

    def conclusion(self) -> Conclusion:
        """A picture with no view may show a mass, or the polycystic ovary, so nothing is concluded past it."""
        if to_do := self.unfinished():
            return Conclusion("cannot_assess", (to_do,))
        ovaries = {ovary: found for ovary in OVARIES if (found := self.findings(ovary))}
        return assess(ovaries, self.history, self.edition)

    def findings_in(self, picture: CasePicture) -> list[Finding]:
        section, found = self.sections[picture.number], []
        for follicle, size_mm in zip(section.follicles, section.sizes_mm, strict=True):
            values = {"diameter_px": follicle.diameter_px}
            if size_mm:
                values["diameter_mm"] = size_mm
            found.append(Finding("follicle", follicle.outline, values, "person" if follicle.added else "model"))
        if section.outline is not None:
            sides = {}
            if section.diameters_mm:
                sides["length_mm"], sides["width_mm"] = section.diameters_mm
            found.append(Finding("mass" if section.mass else "ovary", section.outline, sides))
        return found

    def measurements(self) -> list[Measurement]:
        found = known("", morphology=self.conclusion().morphology, guideline=self.edition, **vars(self.history))
        for view, picture in self.views.items():
            section = self.sections[picture.number]
            found += known(
                view,
                picture=picture.number,
                mass=section.mass,
                follicles=len(section.follicles),
                antral_follicles=section.antral_count,
                pconet_score=self.proposal(picture).pconet.score,
            )
            found += of_scale(view, section.scan.scale)
        for ovary in OVARIES:
            sides = self.diameters_mm(ovary)
            found += known(ovary, whole_count=self.whole_count(ovary))
            found += known(ovary, "mm", **self.typed_diameters_mm(ovary))
            found += known(ovary, "mL", volume=volume_ml(*sides) if sides else None)
        return found


def _unaided(still: Scan) -> str:
    return question("section", still.digest)


def _from_seeds(picture: CasePicture) -> str:
    return question("ovary", picture.still.digest, places(picture.seeds))
