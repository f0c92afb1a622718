"""A histopathology case: its fields, and the pathologist's review of them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np

from ..imaging.geometry.shapes import Finding
from ..imaging.modality import require_stained
from ..imaging.scan import Scale, Scan
from ..review.edits import SetScale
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
    GradePart,
    JudgeFigure,
    JudgeOverlap,
    ReportTissueScore,
    SetGradePart,
    SetThreshold,
)
from .field import ApparentScale, Field, um_per_px
from .nuclei import apparent_um_per_px, scale_is_doubtful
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
        found = {}
        for number, picture in self.pictures.items():
            apparent = picture.scan.scale and self.proposals.get(_nuclei(picture))
            if apparent and scale_is_doubtful(apparent.um_per_px, um_per_px(picture.scan.scale)):
                found[number] = apparent.um_per_px
        return found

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
                    figures, found.tissue, found.versions, found.threshold, picture.scan, calibrated=found.calibrated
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
        return confirmed is not None and bool(self.fields) and self.fields.keys() <= set(confirmed.pictures)

    def confirm_invasive(self, invasive: bool) -> ConfirmInvasive:
        return ConfirmInvasive(tuple(self.fields) if invasive else ())

    def grade_part(self, part: GradePart) -> int | None:
        return {edit.part: edit.score for edit in self.each(SetGradePart)}.get(part)

    @cached_property
    def count(self) -> Count:
        return count(list(self.fields.values()), self.threshold, self.invasive, self.overlapping)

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

    def scaled_otherwise(self, picture: CasePicture) -> list[CasePicture]:
        """Those of its size that have another scale than the one it was given, and may need the same correction."""
        if not (given := picture.given_scale):
            return []
        others = self._of_its_size(picture)
        return [other for other in others if other.scan.scale and other.scan.scale.mm_per_px != given.mm_per_px]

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
            return replace(earlier, accepted=accepted)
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

    def unfinished(self) -> str | None:
        for number in self.pictures:
            if number in self.doubtful:
                return (
                    f"Field {number} is not counted: its nuclei suggest about {self.misfits[number]:.2g} µm per pixel. "
                    "Correct its scale, confirm it, or remove the field."
                )
            if number not in self.fields:
                return f"Field {number} has no scale, and is not counted. Give it one, or remove it."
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


def _nuclei(picture: CasePicture) -> str:
    return question("nuclei", picture.still.digest, um_per_px(picture.scan.scale))


def _detection(still: Scan, scale: Scale | None, detector: Detector) -> str:
    assert scale
    return question("mitoses", still.digest, detector, [float(side) for side in scale.mm_per_px])
