"""A case in terms that know no organ. Every export is drawn from this."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Literal

import numpy as np

from ..imaging import geometry
from ..imaging.echo_area import echo_area
from ..imaging.geometry.shapes import Finding, Shape
from ..imaging.scan import Box, Scale, Scan, Side
from ..review.body_parts import BodyPart
from ..review.decisions import LogLine
from ..review.measurements import Measurement
from ..review.patient import Patient
from ..review.pictures import CasePicture
from ..review.study import Study, ToolName, someone_else
from .change import Change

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
    number: int = 1  # in the case
    side: Side | None = None  # the patient's
    role: str | None = None  # what an ultrasound picture shows, in words
    notes: tuple[str, ...] = ()  # sentences for under it
    overruled: bool = False  # she gave numbers of her own, and left its outlines as they were drawn

    @classmethod
    def of(cls, title: str, case: Study, picture: CasePicture, shapes: list[Shape]) -> "View":
        scan, findings = case.scan_of(picture), case.findings_in(picture)
        return cls(title, scan, shapes, findings, picture.frame, picture.redactions, number=picture.number)

    @property
    def caption(self) -> str:
        name = self.title if self.role is None else f"Picture {self.number}" + (f": {self.role}" if self.role else "")
        return name + (f", frame {self.frame + 1} of {self.scan.frame_count}" if self.scan.frame_count > 1 else "")

    def near(self, point: np.ndarray, size: tuple[int, int]) -> "View":
        """A part of that size, with the shapes that lie wholly in it."""
        low = np.clip(point - np.divide(size, 2), 0, np.subtract(self.scan.shape[1::-1], size)).astype(int)
        scan = replace(self.scan, pixels=self.visible()[low[1] : low[1] + size[1], low[0] : low[0] + size[0]].copy())
        moved = [replace(shape, points=shape.points - low) for shape in self.shapes]
        return View(self.title, scan, [each for each in moved if ((each.points >= 0) & (each.points < size)).all()], [])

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
    parts: list[BodyPart] = field(default_factory=list)
    columns: dict[str, dict[str, str]] = field(default_factory=dict)  # the findings of each side, the right first
    rows: dict[str, str] = field(default_factory=dict)  # those that have no such pair
    change: Change | None = None
    signed: bool = False

    @property
    def simulated(self) -> bool:
        return any(view.scan.simulated for view in self.views)

    @property
    def sources(self) -> str:
        """Stands for the pixels that go out."""
        return repr([(view.scan.digest, view.redactions) for view in self.views])

    def in_headers(self, keyword: str) -> str:
        """What the scans' DICOM headers give, each value once."""
        return _distinct(view.scan.dicom.get(keyword, "") for view in self.views)

    def file_names(self) -> str:
        return _distinct(view.scan.name for view in self.views)

    def other_patients(self, patient: Patient) -> list[Patient]:
        """Whom the scans' headers name, where that is not this patient."""
        named = dict.fromkeys(Patient.from_dicom(view.scan.dicom) for view in self.views)
        return [other for other in named if someone_else(other, patient)]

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
    clinic: str = ""  # its heading: the name, and any lines under that

    @classmethod
    def of(cls, case: Study, clinic: str = "") -> "Chart":
        at = case.signature.at if case.signature else None
        return cls(case.patient, case.note, case.signer, at, case.exam_date, tuple(case.log()), clinic)


def _distinct(texts: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(text.strip() for text in texts if text.strip()))


def scale_text(scale: Scale | None, unit: Literal["mm", "µm"]) -> str:
    if scale is None:
        return "not known"
    per_mm = 1000 if unit == "µm" else 1
    sides = " by ".join(dict.fromkeys(f"{side * per_mm:.4g}" for side in scale.mm_per_px))
    return f"{sides} {unit} per pixel, from {scale.source}"


def counted(number: int, one: str, many: str | None = None) -> str:
    return f"{number} {one if number == 1 else many or one + 's'}"


def moment(at: str) -> str:
    """A stored time, which is in UTC, to the minute."""
    return at[:16].replace("T", " ")
