"""Reviewed cases as data sets that `train` reads. Only what a person has vouched for is a label."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...imaging import geometry
from ...imaging.geometry.shapes import Finding
from ...imaging.io.pictures import png
from ...review.study import ToolName
from ..report import Report, View
from .tables import csv_text

NEEDS = "a real case with a decided mitosis, or with a signed outline that no number of yours overrules"
UNKNOWN = "unknown"  # the class of a candidate that nobody decided
_FOLDERS: dict[ToolName, str] = {"pcos": "ovary", "histopathology": "histology", "thyroid": "thyroid"}
_CLASSES: dict[ToolName, tuple[str, ...]] = {
    "pcos": ("ovary", "mass", "follicle"),
    "histopathology": ("mitotic", "non_mitotic", UNKNOWN),
    "thyroid": ("lobe", "nodule"),
}


def offered(report: Report) -> bool:
    return bool(_vouched_for(report))


def _vouched_for(report: Report) -> list[View]:
    """Each mitosis has a verdict of its own. On an ultrasound scan, only a signature says that nothing was missed."""
    if report.simulated:
        return []
    views = report.for_export(named=False).views
    if not report.ultrasound:
        return [view for view in views if any(finding.decided_by == "person" for finding in view.findings)]
    outlined = [view for view in views if any(finding.kind in _CLASSES[report.tool] for finding in view.findings)]
    return [view for view in outlined if report.signed and not view.overruled]


def files(cases: Iterable[tuple[Report, str]]) -> dict[str, bytes]:
    """One set for each tool, without identifiers. Each report comes with its group, which stands for the patient."""
    sets: dict[ToolName, _Set] = {}
    for report, group in cases:
        for view in _vouched_for(report):
            sets.setdefault(report.tool, _Set(report.tool)).add(view, group)
    return {name: content for own in sets.values() for name, content in own.files().items()}


@dataclass
class _Set:
    tool: ToolName
    pictures: dict[str, bytes] = field(default_factory=dict)
    manifest: list[dict[str, Any]] = field(default_factory=list)
    boxes: list[dict[str, Any]] = field(default_factory=list)
    follicles: dict[str, Any] = field(default_factory=dict)
    images: list[dict[str, Any]] = field(default_factory=list)
    annotations: list[dict[str, Any]] = field(default_factory=list)

    def add(self, view: View, group: str) -> None:
        labels = [(kind, each) for each in view.findings if (kind := self._class_of(each)) in _CLASSES[self.tool]]
        number = len(self.images) + 1
        row = {"file": (file := f"images/{number}.png"), "split": "train", "group": group}
        self.pictures[file] = png(view.visible())
        self.images.append({"id": number, "file_name": file, "width": view.scan.width, "height": view.scan.height})
        for kind, finding in labels:
            own = {
                "id": len(self.annotations) + 1,
                "image_id": number,
                "category_id": _CLASSES[self.tool].index(kind) + 1,
            }
            self.annotations.append(own | _coco_shape(finding) | {"iscrowd": int(kind == UNKNOWN)})
        if self.tool == "histopathology":
            self._add_field(view, row, labels)
        else:
            self._add_scan(view, row, labels)

    def _class_of(self, finding: Finding) -> str:
        return UNKNOWN if self.tool == "histopathology" and finding.decided_by == "model" else finding.kind

    def _add_field(self, view: View, row: dict[str, str], labels: list[tuple[str, Finding]]) -> None:
        """It is never exhaustive, since a review covers only the mitoses that the detector offered."""
        assert view.scan.scale
        self.manifest.append(row | {"um_per_px": 1000 * view.scan.scale.mm_per_px[0], "exhaustive": 0})
        for kind, finding in labels:
            corners = dict(zip(("xmin", "ymin", "xmax", "ymax"), _corners(finding), strict=True))
            self.boxes.append({"file": row["file"], "class": kind, **corners})

    def _add_scan(self, view: View, row: dict[str, str], labels: list[tuple[str, Finding]]) -> None:
        """A row for each organ or lesion that it outlines."""
        follicles = [finding for kind, finding in labels if kind == "follicle"]
        for kind, finding in labels:
            if kind == "follicle":
                continue
            mask = f"masks/{len(self.manifest) + 1}.png"
            self.pictures[mask] = png(255 * geometry.fill(finding.outline, view.scan.shape[:2]).astype(np.uint8))
            self.manifest.append(row | {"label": kind, "mask": mask, "follicles": len(follicles)})
            if kind == "ovary":  # a follicle that was added and never sized has only a stand-in for its outline
                sure, unsure = (
                    [f for f in follicles if ("diameter_px" in f.values) == sized] for sized in (True, False)
                )
                lists = {"follicles": list(map(_points, sure)), "unsure": list(map(_points, unsure))}
                self.follicles[row["file"]] = {"ovary": _points(finding), **lists}

    def files(self) -> dict[str, bytes]:
        """Its name comes from its content, so that two exports unpack side by side."""
        categories = [{"id": number, "name": name} for number, name in enumerate(_CLASSES[self.tool], 1)]
        coco = {"images": self.images, "annotations": self.annotations, "categories": categories}
        texts = {"manifest.csv": csv_text(self.manifest, []), "coco.json": json.dumps(coco)}
        if self.boxes:
            texts["boxes.csv"] = csv_text(self.boxes, [])
        if self.follicles:
            texts["follicles.json"] = json.dumps(self.follicles)
        folder = f"{_FOLDERS[self.tool]}/{hashlib.sha256(repr(texts).encode()).hexdigest()[:12]}_reviewed"
        made = self.pictures | {name: text.encode() for name, text in texts.items()}
        return {f"{folder}/{name}": content for name, content in made.items()}


def _points(finding: Finding) -> list[list[float]]:
    points: list[list[float]] = finding.outline.round(1).tolist()
    return points


def _corners(finding: Finding) -> list[float]:
    return [*finding.outline.min(axis=0).round(1).tolist(), *finding.outline.max(axis=0).round(1).tolist()]


def _coco_shape(finding: Finding) -> dict[str, object]:
    left, top, right, bottom = _corners(finding)
    return {
        "bbox": [left, top, right - left, bottom - top],
        "area": round(geometry.area(finding.outline), 1),
        "segmentation": [finding.outline.round(1).ravel().tolist()],
    }
