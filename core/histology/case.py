"""A histopathology case: its fields, and the pathologist's review of them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np

from ..imaging.geometry.shapes import Finding
from ..imaging.modality import require_stained
from ..imaging.scan import Box, Scale, Scan
from ..review.edits import Edit, SetScale
from ..review.measurements import Measurement, known, of_scale
from ..review.pictures import CasePicture, Original
from ..review.proposals import question
from ..review.study import Question, Study
from .counting.count import Count, count
from .counting.overlap import overlaps
from .detect import detect
from .detection.blocks import Detector
from .detection.figures import Figure, chromatin_outline
from .edits import (
    ChooseDetector,
    ConfirmInvasive,
    ConfirmScale,
    CountInSquare,
    GradePart,
    JudgeFigure,
    JudgeOverlap,
    RejectWithTheRest,
    ReportTissueScore,
    SetGradePart,
    SetThreshold,
)
from .field import ApparentScale, Field, um_per_px
from .nuclei import apparent_um_per_px, doubted_together, scale_is_doubtful
from .verdicts import judged, verdicts_by_figure

Place = tuple[int, int]  # a picture's number, and the index of a figure in its field


class HistologyCase(Study):
    tool = "histopathology"

    @classmethod
    def of(cls, field: Field, detector: Detector = "fast") -> Self:
        """Of one field whose detections are at hand, such as a slide's hot spot."""
        case = cls().knowing({_detection(field.scan, field.scan.scale, detector): field.detections()})
        return case.decided(ChooseDetector(detector), opening=True).added(field.scan, opening=True)

    def added(self, scan: Scan, by: str = "", opening: bool = False) -> Self:
        require_stained(scan.pixels)
        return self._with_original(Original(scan, {0: scan}), by=by, opening=opening)

    def decided(self, *edits: Edit, by: str = "", opening: bool = False) -> Self:
        """The first verdict, or the confirmation of invasive tumour, fixes the square of each large field."""
        fixed: list[Edit] = []
        if any(isinstance(edit, JudgeFigure | ConfirmInvasive) for edit in edits):
            for number, field in self.fields.items():
                if field.large and not field.square and (spot := field.hot_spot(self.threshold)):
                    fixed.append(self._count_in(number, spot.box))
        if fixed and not self.invasive and self.each(ConfirmInvasive) and not isinstance(edits[0], ConfirmInvasive):
            fixed.append(ConfirmInvasive(()))  # she vouched for other tissue
        return super().decided(*edits, *fixed, by=by, opening=opening)

    def _count_in(self, number: int, box: Box) -> CountInSquare:
        scale = self.pictures[number].scan.scale
        assert scale
        return CountInSquare(number, box, scale.mm_per_px)

    def move_square(self, picture: CasePicture, box: Box) -> list[Edit]:
        return [self._count_in(picture.number, box), ConfirmInvasive(())]

    def questions(self, picture: CasePicture) -> Iterator[Question]:
        if picture.scan.scale:
            yield self._question(picture), lambda: detect(picture.scan, self.detector).detections()
        if picture.scan.scale and not _scale_is_confirmed(picture):
            stated = um_per_px(picture.scan.scale)
            yield _nuclei(picture), lambda: ApparentScale(apparent_um_per_px(picture.still.pixels, stated))

    def _question(self, picture: CasePicture) -> str:
        return _detection(picture.still, picture.scan.scale, self.detector)

    @cached_property
    def detector(self) -> Detector:
        chosen = self.latest(ChooseDetector)
        return chosen.detector if chosen else "fast"

    @cached_property
    def threshold(self) -> float | None:
        """In place of the shipped one. Each detector keeps its own."""
        return {edit.detector: edit.threshold for edit in self.each(SetThreshold)}.get(self.detector)

    @cached_property
    def misfits(self) -> dict[int, float]:
        """The pictures whose nuclei do not fit their scale, each with the µm per pixel that they would fit."""
        found: dict[int, float] = {}
        for stated, alike in self._measured_by_scale().items():
            if together := doubted_together(list(alike.values()), stated):
                found |= dict.fromkeys(alike, together)
            else:
                found |= {number: own for number, own in alike.items() if scale_is_doubtful(own, stated)}
        return found

    def _measured_by_scale(self) -> dict[float, dict[int, float]]:
        """For each stated µm per pixel, the one that each picture's nuclei suggest."""
        found: dict[float, dict[int, float]] = {}
        for number, picture in self.pictures.items():
            apparent = self.proposals.get(_nuclei(picture)) if picture.scan.scale else None
            if apparent and apparent.um_per_px:
                found.setdefault(um_per_px(picture.scan.scale), {})[number] = apparent.um_per_px
        return found

    def doubted_alike(self, picture: CasePicture) -> list[CasePicture]:
        """A doubtful picture, and those whose scale is doubted together with its own."""
        return [self.pictures[n] for n in self.doubtful if self.misfits[n] == self.misfits[picture.number]]

    @cached_property
    def doubtful(self) -> list[int]:
        """Those of them whose scale she has not confirmed."""
        return [number for number in self.misfits if not _scale_is_confirmed(self.pictures[number])]

    def confirm_scale(self, picture: CasePicture) -> ConfirmScale:
        assert picture.scan.scale
        return ConfirmScale(picture.number, picture.scan.scale.mm_per_px)

    @cached_property
    def fields(self) -> dict[int, Field]:
        """The pictures whose scale is not in doubt, by number, with her verdicts on their figures."""
        fields = {}
        for number, picture in self.pictures.items():
            if picture.scan.scale and number not in self.doubtful:
                found = self.proposals[self._question(picture)]
                figures = judged(found.figures, picture.each(JudgeFigure))
                fields[number] = Field(
                    figures,
                    found.tissue,
                    found.versions,
                    found.threshold,
                    picture.scan,
                    _square(picture),
                    calibrated=found.calibrated,
                )
        return fields

    @cached_property
    def overlaps(self) -> list[tuple[int, int]]:
        """Pairs of pictures that show some of the same tissue."""
        return overlaps({number: field.scan for number, field in self.fields.items()})

    @property
    def overlapping(self) -> bool:
        """Her word goes before the comparison of the pictures."""
        verdict = {edit.pictures: edit.overlapping for edit in self.each(JudgeOverlap)}.get(tuple(self.fields))
        return bool(self.overlaps) if verdict is None else verdict

    @property
    def invasive(self) -> bool:
        """Whether she has confirmed all of the counted tissue as invasive tumour."""
        confirmed = self.latest(ConfirmInvasive)
        if confirmed is None or not self.fields or not self.fields.keys() <= set(confirmed.pictures):
            return False
        # Format 0001 fixed no square.
        return all(field.square or not (field.large and field.calibrated) for field in self.fields.values())

    def confirm_invasive(self, invasive: bool) -> ConfirmInvasive:
        return ConfirmInvasive(tuple(self.fields) if invasive else ())

    def grade_part(self, part: GradePart) -> int | None:
        return {edit.part: edit.score for edit in self.each(SetGradePart)}.get(part)

    @cached_property
    def count(self) -> Count:
        total = count(list(self.fields.values()), self.threshold, self.invasive, self.overlapping)
        in_doubt = len(self.fields) < len(self.pictures) or bool(self.scaled_otherwise())
        return replace(total, scale_in_doubt=in_doubt, rejected_together=self._rejected_together())

    def _rejected_together(self) -> int:
        latest = {(edit.picture, *edit.centre): edit for edit in self.each(JudgeFigure) if edit.picture in self.fields}
        return sum(isinstance(edit, RejectWithTheRest) for edit in latest.values())

    @property
    def grade(self) -> int | None:
        return self.count.grade(self.grade_part("tubules"), self.grade_part("pleomorphism"))

    def reported_tissue_score(self, picture: CasePicture) -> ReportTissueScore | None:
        edit = picture.latest(ReportTissueScore)
        return edit if edit and edit.score is not None else None

    def set_scale(self, picture: CasePicture, scale: Scale | None) -> list[SetScale]:
        """A scale goes to this picture, and to those of its size that have none."""
        unscaled = [other for other in self._of_its_size(picture) if scale and not other.scan.scale]
        return [each.set_scale(scale) for each in (picture, *unscaled)]

    @cached_property
    def last_scaled(self) -> CasePicture | None:
        """The picture that was last given a scale, while it has one."""
        given = (self.pictures.get(edit.picture) for edit in reversed(self.each(SetScale)))
        return next((picture for picture in given if picture and picture.given_scale), None)

    def scaled_otherwise(self) -> list[CasePicture]:
        """Those of its size that were given another scale, and may need the same correction."""
        if not ((last := self.last_scaled) and (given := last.given_scale)):
            return []
        others = (other for other in self._of_its_size(last) if not _scale_is_confirmed(other))
        return [other for other in others if other.given_scale and other.given_scale.mm_per_px != given.mm_per_px]

    def _of_its_size(self, picture: CasePicture) -> list[CasePicture]:
        others = (other for other in self.pictures.values() if other.number != picture.number)
        return [other for other in others if other.still.pixels.shape == picture.still.pixels.shape]

    def judge(self, picture: CasePicture, point: np.ndarray, accepted: bool) -> JudgeFigure:
        """A verdict on the candidate at a point or, if there is none, on a figure that was missed."""
        field = self.fields[picture.number]
        index = field.figure_at(point)
        if index is None:
            outline = chromatin_outline(field.scan.pixels, point, field.um_per_px)
            return JudgeFigure(picture.number, point, field.reach_px, outline, accepted)
        candidates = self.proposals[self._question(picture)].figures
        if earlier := verdicts_by_figure(candidates, picture.each(JudgeFigure)).get(index):
            return JudgeFigure(picture.number, earlier.centre, earlier.reach_px, earlier.outline, accepted)
        figure = field.figures[index]
        return JudgeFigure(picture.number, figure.centre, field.reach_px, figure.outline, accepted)

    @cached_property
    def candidates(self) -> list[Place]:
        """Of all the counted tissue, best first. Those that she added come last."""
        places = [(n, index) for n, field in self.fields.items() for index in field.in_counted_area(self.threshold)]
        return sorted(places, key=lambda place: -(self.figure(place).score or 0))

    @cached_property
    def undecided(self) -> list[Place]:
        return [place for place in self.candidates if self.figure(place).accepted is None]

    def figure(self, place: Place) -> Figure:
        number, index = place
        return self.fields[number].figures[index]

    def judge_candidate(self, place: Place, accepted: bool) -> JudgeFigure:
        number, _ = place
        return self.judge(self.pictures[number], self.figure(place).centre, accepted)

    @cached_property
    def unlikely(self) -> list[Place]:
        """The undecided candidates under the threshold. Each of the others needs a verdict of its own."""

        def is_green(place: Place) -> bool:
            return self.figure(place).kind(self.threshold or self.fields[place[0]].threshold) == "mitotic"

        return [place for place in self.undecided if not is_green(place)]

    def reject_the_rest(self) -> list[RejectWithTheRest]:
        return [RejectWithTheRest(**vars(self.judge_candidate(place, False))) for place in self.unlikely]

    def unfinished(self) -> str | None:
        for number in self.pictures:
            if number in self.doubtful:
                return (
                    f"Field {number} is not counted: its nuclei suggest about {self.misfits[number]:.2g} µm per pixel. "
                    "Confirm or correct its scale, or remove the field."
                )
            if number not in self.fields:
                return f"Field {number} has no scale, and is not counted. Give it one, or remove it."
        if others := self.scaled_otherwise():
            return f"Field {others[0].number} has another scale than the one last given. Correct it, or confirm it."
        return super().unfinished()

    def findings_in(self, picture: CasePicture) -> list[Finding]:
        field = self.fields.get(picture.number)
        return field.findings(self.threshold) if field else []

    def measurements(self) -> list[Measurement]:
        total = self.count
        found = known(
            "",
            detector=self.detector,
            threshold=self.threshold,
            invasive=self.invasive,
            tubules=self.grade_part("tubules"),
            pleomorphism=self.grade_part("pleomorphism"),
            grade=self.grade,
        )
        found += total.measurements()
        for number, picture in self.pictures.items():
            reported = self.reported_tissue_score(picture)
            found += of_scale(f"Field {number}", picture.scan.scale)
            found += known(f"Field {number}", tissue_score=reported.score if reported else None)
        return found


def _scale_is_confirmed(picture: CasePicture) -> bool:
    scale = picture.scan.scale
    return any(scale and edit.mm_per_px == scale.mm_per_px for edit in picture.each(ConfirmScale))


def _square(picture: CasePicture) -> Box | None:
    scale = picture.scan.scale
    fixed = [edit.box for edit in picture.each(CountInSquare) if scale and edit.mm_per_px == scale.mm_per_px]
    return fixed[-1] if fixed else None


def _nuclei(picture: CasePicture) -> str:
    return question("nuclei", picture.still.digest, um_per_px(picture.scan.scale))


def _detection(still: Scan, scale: Scale | None, detector: Detector) -> str:
    assert scale
    return question("mitoses", still.digest, detector, [float(side) for side in scale.mm_per_px])
