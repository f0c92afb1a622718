"""A mitotic count as a report."""

from dataclasses import replace

import numpy as np

from ...histology.case import HistologyCase
from ...histology.counting.count import Count, count, mitotic_score
from ...histology.counting.hot_spots import COUNTING_AREA_MM2
from ...histology.field import Detections, Field
from ...imaging.geometry.shapes import Finding, Shape, box, frame
from ...imaging.io.slides import Slide
from ...imaging.scan import Scale
from ..report import Report, Summary, View, scale_text

_BOX_UM = 22
_LEGEND = "Solid green boxes: mitoses. Dashed white boxes: look-alikes, which are not counted."
_RULE = "Nottingham: in 2 mm² of invasive carcinoma, 0 to 7 mitoses score 1, 8 to 14 score 2, and 15 or more score 3."
_LIMITS = (
    "The detector misses some mitoses and marks some look-alikes. A count stands only after a pathologist's review.",
    "For breast carcinoma in H&E. The software cannot tell invasive tumour from other tissue.",
)


def shapes(field: Field, threshold: float | None, current: int | None = None) -> list[Shape]:
    reach, drawn = np.full(2, _BOX_UM / field.um_per_px / 2), []
    for index, figure in enumerate(field.figures):
        style = "mitotic" if figure.kind(threshold or field.threshold) == "mitotic" else "lookalike"
        drawn.append(Shape(box(figure.centre - reach, figure.centre + reach), style, "▼" * (index == current)))  # type: ignore[arg-type]
        drawn.append(Shape(figure.outline, "fine"))
    if spot := field.hot_spot(threshold):
        drawn.append(Shape(frame(spot.box), "spot", "Counted"))
    return drawn


def verdict(total: Count) -> tuple[str, str]:
    """The headline, and what is still to do."""
    to_do = [f"review {total.unreviewed} counted figure{'s' * (total.unreviewed > 1)}"] * bool(total.unreviewed)
    to_do += ["confirm that the tissue is invasive tumour"] * (not total.invasive)
    if total.overlapping:
        return "No mitotic score", "Two fields show the same tissue, which counts twice. Remove one."
    if total.score is None:
        return "No mitotic score yet", f"It needs {COUNTING_AREA_MM2:g} mm² of tissue: add more fields."
    higher = mitotic_score(total.mitoses + total.near_misses, total.tissue_mm2)
    doubt = f" Near misses that are not reviewed ({total.near_misses}) could raise it to {higher}." * (
        higher != total.score
    )
    if to_do:
        return f"Provisional mitotic score {total.score}", f"To make it final, {' and '.join(to_do)}.{doubt}"
    return f"Nottingham mitotic score {total.score}", f"Each counted figure was reviewed.{doubt}"


def _findings(found: Detections, threshold: float | None) -> list[Finding]:
    return [
        Finding(
            figure.kind(threshold or found.threshold),
            figure.outline,
            {} if figure.score is None else {"score": figure.score},
            "model" if figure.accepted is None else "person",
        )
        for figure in found.figures
    ]


def _summary(total: Count, found: list[Detections], scales: list[Scale | None], threshold: float | None) -> Summary:
    headline, to_do = verdict(total)
    rows = {
        "Mitoses": f"{total.mitoses}, of which {total.mitoses - total.unreviewed} reviewed",
        "Near misses not reviewed": str(total.near_misses),
        "Tissue counted": f"{total.tissue_mm2:.3f} mm²",
        "Per mm²": "none" if total.per_mm2 is None else f"{total.per_mm2:.1f}",
        "Blurred or inked, not assessed": f"{sum(each.tissue.not_assessed_mm2 for each in found):.3f} mm²",
        "Confirmed as invasive tumour": "yes" if total.invasive else "no",
        "Threshold": f"{threshold or found[0].threshold:.2f}" if found else "none",
        "Scale": "; ".join(dict.fromkeys(scale_text(scale, "µm") for scale in scales)),
    }
    return Summary(headline, (to_do, _RULE), rows, {k: v for each in found for k, v in each.versions.items()})


def report(case: HistologyCase) -> Report:
    total, fields = case.count(), [field for field in case.fields if field]
    summary = _summary(total, list(fields), [scan.scale for scan in case.scans], case.threshold)
    if grade := total.grade(case.tubules, case.pleomorphism):
        parts = f"tubules {case.tubules}, pleomorphism {case.pleomorphism}, mitoses {total.score}"
        summary.measurements["Nottingham grade"] = f"{grade} ({parts})"
    views = [
        View(f"Field {number}", field.scan, shapes(field, case.threshold), _findings(field, case.threshold))
        for number, field in enumerate(case.fields, 1)
        if field
    ]
    for number, scan in enumerate(case.scans, 1):
        if text := case.added_opinions.get(scan.digest):
            summary.measurements[f"Field {number}: experimental tissue score"] = text
    return Report("histopathology", "Mitotic count", summary, views, _LEGEND, _LIMITS)


def slide_report(slide: Slide, found: Detections) -> Report:
    """A whole slide, unreviewed, on its overview."""
    overview = slide.overview()
    shrink = overview.on_slide[2]
    findings = [replace(each, outline=(each.outline + 0.5) / shrink - 0.5) for each in _findings(found, None)]
    drawn = [Shape(box(*(f.centre / shrink + [[-3], [3]])), "mitotic") for f in found.mitoses()]
    if spot := found.hot_spot():
        drawn.append(Shape(frame(spot.box) / shrink, "spot", "Counted"))
    summary = _summary(count([found]), [found], [slide.scale], None)
    return Report(
        "histopathology", "Mitotic count", summary, [View("Slide", overview, drawn, findings)], _LEGEND, _LIMITS
    )
