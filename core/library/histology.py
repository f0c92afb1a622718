"""The mitoses of a field or a whole slide in one call."""

import os
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from ..histology.case import HistologyCase
from ..histology.detect import Survey, cut_field, detect
from ..histology.detection.blocks import Detector
from ..histology.field import Detections, Field
from ..imaging.io.slides import Slide
from ..imaging.io.sources import Source
from ..imaging.read import slide_at
from ..imaging.scan import Scale
from .inputs import PathOrArray, as_scan, require_choice, typed_scale
from .result import Result, Shown

if TYPE_CHECKING:
    from ..reports.report import Report


@dataclass(frozen=True, eq=False, repr=False)
class SlideResult(Shown):
    """Its table and its picture are of the whole slide."""

    slide: Slide
    detections: Detections
    detector: Detector

    @cached_property
    def report(self) -> "Report":
        from ..reports.tools.histology import slide_report

        return slide_report(self.slide, self.detections)

    @cached_property
    def case(self) -> HistologyCase:
        """The hot spot, for review. A slide with too little tissue to have one is taken whole."""
        spot = self.detections.hot_spot()
        box = spot.box if spot else (0, 0, self.slide.width, self.slide.height)
        return HistologyCase.of(cut_field(self.slide, self.detections, box), self.detector)


def mitoses(
    image: PathOrArray, um_per_px: float | None = None, *, model: Detector = "fast", stained: bool = False
) -> Result[HistologyCase] | SlideResult:
    """Find and count the mitoses in an H&E field or on a whole slide.

    `image` is a path, or an array of (height, width, 3 or 4) for RGB or RGBA.
    `um_per_px` goes before the file's own scale. With neither, there is nothing to count by, which is an error.
    `model` is the detector. `stained` says that it is H&E, for a picture that is refused as not looking so.
    """
    require_choice("model", model, get_args(Detector))
    scale = typed_scale(um_per_px, mm=0.001)
    path = Path(image) if isinstance(image, str | os.PathLike) else None
    found = find_mitoses(Source("", lambda: as_scan(image), path), scale, model, stained=stained)
    return found if isinstance(found, SlideResult) else Result(unattended_case(found, model))


def find_mitoses(
    source: Source,
    scale: Scale | None,
    detector: Detector,
    executor: Executor | None = None,
    finish_slide: Callable[[Survey, Executor | None], object] = Survey.finish,
    stained: bool = False,
) -> Field | SlideResult:
    """`finish_slide` examines a slide's blocks, and may keep them so that a stopped run can go on."""
    if source.path and (found := slide_at(source.path)):
        slide = replace(found.scaled(scale), stained=stained)
        survey = Survey(slide, detector)
        finish_slide(survey, executor)
        return SlideResult(slide, survey.detections(), detector)
    return detect(replace(source.read().scaled(scale), stained=stained), detector, executor)


def unattended_case(field: Field, detector: Detector) -> HistologyCase:
    """Nobody is there to ask about a doubtful scale, so the field is counted, and its report tells of the doubt."""
    case = HistologyCase.of(field, detector)
    return case.decided(case.confirm_scale(case.pictures[1]), opening=True) if case.doubtful else case
