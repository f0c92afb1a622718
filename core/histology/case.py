"""A histopathology case: its fields, and the pathologist's review of them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np

from ..imaging.geometry.shapes import Finding
from ..imaging.modality import require_stained
from ..imaging.scan import Box, Scale, Scan
from ..review.edits import Edit
from ..review.measurements import Measurement, known, of_scale
from ..review.pictures import CasePicture, Original
from ..review.proposals import question
from ..review.study import Question
from .counting.count import Count, count
from .counting.overlap import overlaps
from .detect import detect
from .detection.blocks import Detector
from .detection.figures import Figure, chromatin_outline
from .edits import (
    ChooseDetector,
    ConfirmInvasive,
    CountInSquare,
    GradePart,
    JudgeFigure,
    JudgeOverlap,
    RejectWithTheRest,
    ReportTissueScore,
    SetGradePart,
    SetThreshold,
)
from .field import Field, SharedTissue, um_per_px
from .scales import Scales
from .verdicts import judged, verdicts_by_figure

Place = tuple[int, int]  # a picture's number, and the index of a figure in its field


class HistologyCase(Scales):
    tool = "histopathology"

    @classmethod
    def of(cls, field: Field, detector: Detector = "fast") -> Self:
        """Of one field whose detections are at hand, such as a slide's hot spot."""
        case = cls().knowing({_detection(field.scan, field.scan.scale, detector): field.detections()})
        return case.decided(ChooseDetector(detector), opening=True).added(field.scan, opening=True)

    def added(self, scan: Scan, by: str = "", opening: bool = False) -> Self:
        require_stained(scan)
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
        yield from super().questions(picture)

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
    def fields(self) -> dict[int, Field]:
        """The pictures whose scale is not in doubt, by number, with her verdicts on their figures."""
        fields = {}
        for number, picture in self.pictures.items():
            if number in self._counted:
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
        if kept := self.proposals.get(self._overlap_question):
            return list(kept.pairs)
        return overlaps(self._counted)

    @cached_property
    def _counted(self) -> dict[int, Scan]:
        return {
            n: picture.scan for n, picture in self.pictures.items() if picture.scan.scale and n not in self.doubtful
        }

    @cached_property
    def _overlap_question(self) -> str:
        return question("overlaps", "", [(n, scan.digest, um_per_px(scan.scale)) for n, scan in self._counted.items()])

    def _answered(self) -> Self:
        """The overlaps are kept too, since finding them again would read every field."""
        case = super()._answered()
        if len(case._counted) < 2 or case._overlap_question in case.proposals:
            return case
        return case.knowing({case._overlap_question: SharedTissue(tuple(case.overlaps))})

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

    @cached_property
    def undecided_in(self) -> Counter[int]:
        """By picture number."""
        return Counter(number for number, _ in self.undecided)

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
            return self.figure(place).kind(self.fields[place[0]].level(self.threshold)) == "mitotic"

        return [place for place in self.undecided if not is_green(place)]

    def reject_the_rest(self) -> list[RejectWithTheRest]:
        return [RejectWithTheRest(**vars(self.judge_candidate(place, False))) for place in self.unlikely]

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


def _square(picture: CasePicture) -> Box | None:
    scale = picture.scan.scale
    fixed = [edit.box for edit in picture.each(CountInSquare) if scale and edit.mm_per_px == scale.mm_per_px]
    return fixed[-1] if fixed else None


def _detection(still: Scan, scale: Scale | None, detector: Detector) -> str:
    assert scale
    return question("mitoses", still.digest, detector, [float(side) for side in scale.mm_per_px])
