"""A reviewed case as a data set that `train` and `evaluate` read."""

import json

from ...imaging.geometry.shapes import Finding
from ...imaging.io.pictures import png
from ..report import Report
from .tables import csv_text

_CLASSES = ("mitotic", "non_mitotic")


def offered(report: Report) -> bool:
    """A mitosis that nobody confirmed is the model's guess, and must not come back to it as a label."""
    findings = [finding for view in report.views for finding in view.findings]
    reviewed = any(finding.decided_by == "person" for finding in findings)
    guesses = any(finding.kind == "mitotic" and finding.decided_by == "model" for finding in findings)
    return report.tool == "histopathology" and reviewed and not guesses


def files(report: Report) -> dict[str, bytes]:
    group = report.views[0].scan.digest[:12]
    made, manifest, boxes, images, annotations = {}, [], [], [], []
    for number, view in enumerate(report.views, 1):
        assert view.scan.scale
        file = f"images/{number}.png"
        made[file] = png(view.visible())
        manifest.append(
            {"file": file, "split": "train", "group": group, "um_per_px": 1000 * view.scan.scale.mm_per_px[0]}
        )
        images.append({"id": number, "file_name": file, "width": view.scan.width, "height": view.scan.height})
        for finding in view.findings:
            if finding.decided_by == "person":
                boxes.append({"file": file, "class": finding.kind, **_box(finding)})
                annotations.append({"id": len(boxes), "image_id": number, **_coco_annotation(finding)})
    categories = [{"id": number, "name": name} for number, name in enumerate(_CLASSES, 1)]
    made["manifest.csv"] = csv_text(manifest, []).encode()
    made["boxes.csv"] = csv_text(boxes, ["file", "class"]).encode()
    made["coco.json"] = json.dumps({"images": images, "annotations": annotations, "categories": categories}).encode()
    return {f"histology/{group}_fields/{name}": content for name, content in made.items()}


def _box(finding: Finding) -> dict[str, float]:
    left, top = finding.outline.min(axis=0).round(1).tolist()
    right, bottom = finding.outline.max(axis=0).round(1).tolist()
    return {"xmin": left, "ymin": top, "xmax": right, "ymax": bottom}


def _coco_annotation(finding: Finding) -> dict[str, object]:
    left, top, right, bottom = _box(finding).values()
    width, height = right - left, bottom - top
    return {
        "category_id": _CLASSES.index(finding.kind) + 1,
        "bbox": [left, top, width, height],
        "area": width * height,
        "iscrowd": 0,
        "segmentation": [finding.outline.round(1).ravel().tolist()],
    }
