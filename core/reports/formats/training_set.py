"""A reviewed case as a data set that `train` and `evaluate` read."""

import json

import numpy as np

from ...imaging.io.pictures import png
from ..report import Report
from .tables import csv_text

_BOX = ("xmin", "ymin", "xmax", "ymax")
_CLASSES = ("mitotic", "non_mitotic")


def offered(report: Report) -> bool:
    """A mitosis that nobody confirmed is the model's guess, and must not come back to it as a label."""
    findings = [finding for view in report.views for finding in view.findings if finding.decided_by == "person"]
    guesses = any(f.kind == "mitotic" and f.decided_by == "model" for view in report.views for f in view.findings)
    return report.tool == "histopathology" and bool(findings) and not guesses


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
        for finding in (finding for finding in view.findings if finding.decided_by == "person"):
            (left, top), (right, bottom) = (end(finding.outline, axis=0).round(1).tolist() for end in (np.min, np.max))
            boxes.append(
                {"file": file, "class": finding.kind, **dict(zip(_BOX, (left, top, right, bottom), strict=True))}
            )
            box = [left, top, right - left, bottom - top]
            annotations.append(
                {"id": len(boxes), "image_id": number, "category_id": _CLASSES.index(finding.kind) + 1, "bbox": box}
                | {"area": box[2] * box[3], "iscrowd": 0, "segmentation": [finding.outline.round(1).ravel().tolist()]}
            )
    categories = [{"id": number, "name": name} for number, name in enumerate(_CLASSES, 1)]
    made["manifest.csv"] = csv_text(manifest, []).encode()
    made["boxes.csv"] = csv_text(boxes, ["file", "class", *_BOX]).encode()
    made["coco.json"] = json.dumps({"images": images, "annotations": annotations, "categories": categories}).encode()
    return {f"histology/{group}_fields/{name}": content for name, content in made.items()}
