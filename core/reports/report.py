"""A case in terms that know no organ. Every export is drawn from this."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

import numpy as np

from ..imaging import geometry
from ..imaging.echo_area import echo_area
from ..imaging.geometry.shapes import Finding, Shape
from ..imaging.scan import Box, Scale, Scan
from ..review.decisions import LogLine
from ..review.measurements import Measurement
from ..review.patient import Patient
from ..review.pictures import CasePicture
from ..review.study import Study, ToolName

NOTICE = "Research software, not a medical device."


@dataclass(frozen=True, eq=False)
class View:
    title: str  # never the file's name, which may name the patient
    scan: Scan
    shapes: list[Shape]
    findings: list[Finding]
    frame: int = 0
    redactions: tuple[Box, ...] = ()
    echoes_only: bool = False  # all round them goes black

    @classmethod
    def of(cls, title: str, case: Study, picture: CasePicture, shapes: list[Shape]) -> "View":
        return cls(title, case.scan_of(picture), shapes, case.findings_in(picture), picture.frame, picture.redactions)

    def visible(self) -> np.ndarray:
        """A copy of the pixels with the redactions blacked out. No export takes pixels from anywhere else."""
        pixels = self.scan.pixels.copy()
        if self.echoes_only:
            kept = echo_area(self.scan)
            for finding in self.findings:
                kept |= geometry.fill(finding.outline, kept.shape)
            pixels[~kept] = 0
        for box in self.redactions:
            left, top, right, bottom = np.maximum(box, 0)  # a slice would count a negative bound from the far side
            pixels[top:bottom, left:right] = 0
        return pixels


@dataclass(frozen=True)
class Summary:
    """The findings in words."""

    headline: str
    reasons: tuple[str, ...]
    measurements: dict[str, str]
    versions: dict[str, str]


@dataclass(frozen=True, eq=False)
class Report:
    tool: ToolName
    title: str
    summary: Summary
    values: list[Measurement]
    views: list[View]
    legend: str
    limits: tuple[str, ...]
    ultrasound: bool = False

    def dicom_studies(self) -> list[list[View]]:
        """The views that a DICOM report can refer to, by study."""
        found: dict[str, list[View]] = {}
        for view in self.views:
            if all(view.scan.dicom.get(f"{level}InstanceUID") for level in ("Study", "Series", "SOP")):
                found.setdefault(view.scan.dicom["StudyInstanceUID"], []).append(view)
        return list(found.values())

    def for_export(self, named: bool) -> "Report":
        """A scanner writes the patient's name and the date round the echoes, so unless `named` that is blanked."""
        if named or not self.ultrasound:
            return self
        return replace(self, views=[replace(view, echoes_only=True) for view in self.views])

    def redacted(self, boxes: Sequence[Box]) -> "Report":
        """With these boxes blacked out in every picture too."""
        return replace(self, views=[replace(view, redactions=(*view.redactions, *boxes)) for view in self.views])


@dataclass(frozen=True)
class Chart:
    """What an export carries besides the findings. An empty one gives an unsigned report of nobody."""

    patient: Patient = Patient()
    note: str = ""
    reviewed_by: str | None = None
    reviewed_at: str | None = None
    exam_date: date | None = None
    corrections: tuple[LogLine, ...] = ()

    @classmethod
    def of(cls, case: Study) -> "Chart":
        signature = case.signature
        by, at = (signature.by, signature.at) if signature else (None, None)
        return cls(case.patient, case.note, by, at, case.exam_date, tuple(case.log()))


def scale_text(scale: Scale | None, unit: Literal["mm", "µm"]) -> str:
    if scale is None:
        return "none"
    per_mm = 1000 if unit == "µm" else 1
    sides = " by ".join(dict.fromkeys(f"{side * per_mm:.4g}" for side in scale.mm_per_px))
    return f"{sides} {unit} per pixel, from {scale.source}"


def counted(number: int, one: str, many: str | None = None) -> str:
    return f"{number} {one if number == 1 else many or one + 's'}"


def moment(at: str) -> str:
    """A stored time, which is in UTC, to the minute."""
    return at[:16].replace("T", " ")
