"""A case in terms that know no organ. Every export is drawn from this."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..imaging.geometry.shapes import Finding, Shape
from ..imaging.scan import Box, Scale, Scan

Tool = Literal["pcos", "histopathology", "thyroid"]

NOTICE = "Research software, not a medical device."


@dataclass(frozen=True, eq=False)
class View:
    title: str  # never the file's name, which may name the patient
    scan: Scan
    shapes: list[Shape]
    findings: list[Finding]
    frame: int = 0


@dataclass(frozen=True)
class Summary:
    headline: str
    reasons: tuple[str, ...]
    measurements: dict[str, str]
    versions: dict[str, str]


@dataclass(frozen=True, eq=False)
class Report:
    tool: Tool
    title: str
    summary: Summary
    views: list[View]
    legend: str
    limits: tuple[str, ...]

    def studies(self) -> list[list[View]]:
        """The views that a DICOM report can refer to, by study."""
        found: dict[str, list[View]] = {}
        for view in self.views:
            if all(view.scan.dicom.get(f"{level}InstanceUID") for level in ("Study", "Series", "SOP")):
                found.setdefault(view.scan.dicom["StudyInstanceUID"], []).append(view)
        return list(found.values())


@dataclass(frozen=True)
class Correction:
    at: str
    by: str
    change: str


@dataclass(frozen=True)
class Chart:
    """What people add to a case, besides its findings."""

    person: str = ""
    note: str = ""
    reviewed_by: str | None = None
    hidden: tuple[Box, ...] = ()  # blacked out in every exported picture: a scanner writes in the same places on each
    corrections: tuple[Correction, ...] = ()

    def visible(self, scan: Scan) -> np.ndarray:
        pixels = scan.pixels.copy()
        for left, top, right, bottom in self.hidden:
            pixels[top:bottom, left:right] = 0
        return pixels


def scale_text(scale: Scale | None, unit: Literal["mm", "µm"]) -> str:
    if scale is None:
        return "none"
    sides = " by ".join(dict.fromkeys(f"{side * (1000 if unit == 'µm' else 1):.4g}" for side in scale.mm_per_px))
    return f"{sides} {unit} per pixel, from {scale.source}"


def changes(before: Report, after: Report) -> list[str]:
    """What one step of a person's work did, in words."""
    shared = {view.scan.digest for view in before.views} & {view.scan.digest for view in after.views}
    old, new = (_facts(report, shared) for report in (before, after))
    return [
        f"{name}: {old.get(name, 'none')} → {new.get(name, 'none')}"
        for name in old | new
        if old.get(name) != new.get(name)
    ]


def _facts(report: Report, pictures: set[str]) -> dict[str, str]:
    facts = {}
    for view in report.views:
        facts[view.title] = f"picture {view.scan.digest[:8]}"
        for finding in view.findings if view.scan.digest in pictures else ():
            x, y = finding.outline[0]
            judged = finding.kind if finding.decided_by == "person" else "proposed"
            facts[f"{view.title}, outline from {x:.1f},{y:.1f}"] = judged
    return facts | report.summary.measurements | {"Conclusion": report.summary.headline}
