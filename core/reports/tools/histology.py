"""A mitotic count as a report."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...histology.case import HistologyCase
from ...histology.counting.count import Count, count, cut_offs, mitotic_score
from ...histology.counting.hot_spots import COUNTING_AREA_MM2
from ...histology.field import Detections, Field
from ...imaging.geometry.shapes import Shape, Style, box, frame
from ...imaging.io.slides import Slide
from ...imaging.scan import Scale
from ...review.body_parts import BodyPart, amounts
from ...review.measurements import Measurement
from ..report import Report, Summary, View, counted, scale_text

_TITLE = "Mitotic count"
_SLIDE_MARK_PX = 3
_BOX_UM = 22
_BORDERLINE = 0.75  # of a cut-off
_LEGEND = "Green boxes: accepted mitoses, and likely ones not yet decided. Dashed: other candidates. Grey: rejected."
_LIMITS = (
    "The detector misses some mitoses and marks some look-alikes. A count stands only after a pathologist's review.",
    "The likely total is of the candidates, and leaves out mitoses that the detector did not offer.",
    "For breast carcinoma in H&E. The software cannot tell invasive tumour from other tissue.",
)


def shapes(field: Field, threshold: float | None, current: int | None = None) -> list[Shape]:
    """`current` is the index of a figure to point at."""
    reach, drawn = np.full(2, _BOX_UM / field.um_per_px / 2), []
    for index, figure in enumerate(field.figures):
        style: Style = "mitotic" if figure.kind(field.level(threshold)) == "mitotic" else "lookalike"
        style = "rejected" if figure.accepted is False else style
        drawn.append(Shape(box(figure.centre - reach, figure.centre + reach), style, "▼" if index == current else ""))
        drawn.append(Shape(figure.outline, "fine"))
    if spot := field.hot_spot(threshold):
        drawn.append(Shape(frame(spot.box), "spot", "Counted"))
    return drawn


def verdict(total: Count) -> tuple[str, str]:
    """The headline, and what is still to do."""
    if total.overlapping:
        return "No mitotic score", "Two fields show the same tissue, which counts twice. Remove one."
    if total.score is None:
        return "No mitotic score yet", f"It needs {COUNTING_AREA_MM2:g} mm² of tissue: add more fields."
    if total.final:
        return f"Nottingham mitotic score {total.score}", _why_final(total) + _if_borderline(total)
    to_do = []
    if total.scale_in_doubt:
        to_do.append("settle every field's scale")
    if not total.settled:
        to_do.append("review more candidates")
    if not total.invasive:
        to_do.append("confirm that the tissue is invasive tumour")
    lowest, highest = (mitotic_score(likely, total.tissue_mm2) for likely in total.likely)
    outlook = f" A full review is likely to give {_span(lowest, highest)}." if total.undecided else ""
    return f"Provisional mitotic score {total.score}", f"To make it final, {' and '.join(to_do)}.{outlook}"


def _why_final(total: Count) -> str:
    if not total.undecided and total.rejected_together:
        return f"Every likely candidate was decided, and the rest ({total.rejected_together}) rejected together."
    if not total.undecided:
        return "Every candidate was decided."
    highest = mitotic_score(max(total.likely), total.tissue_mm2)
    if highest != total.score:  # only in a case whose scores are not probabilities
        return f"Each counted figure was reviewed. Undecided candidates could raise it to {highest}."
    return f"It is unlikely to be changed by the {counted(total.undecided, 'candidate')} left undecided."


def _if_borderline(total: Count) -> str:
    higher = [fewest for fewest in cut_offs(total.tissue_mm2) if fewest > total.accepted]
    if not higher or total.accepted < _BORDERLINE * higher[0]:
        return ""
    return f" It is {higher[0] - total.accepted} short of the next score, and the detector misses some mitoses."


def _span(least: int | None, most: int | None) -> str:
    return f"{least}" if least == most else f"{least} to {most}"


def likely_total(total: Count) -> str:
    return _span(*total.likely)


def density(total: Count) -> str:
    """Per mm²."""
    if total.per_mm2 is None:
        return "none"
    if not total.undecided:
        return f"{total.per_mm2:.1f}"
    if total.accepted:
        return f"at least {total.accepted / total.tissue_mm2:.1f}"
    return f"{total.per_mm2:.1f}, unreviewed"


def _mitoses(total: Count) -> str:
    parts = [f"{total.accepted} accepted"]
    if total.unreviewed:
        parts.append(f"{counted(total.unreviewed, 'likely candidate')} not yet decided")
    if total.rejected:
        together = f" ({total.rejected_together} together)" if total.rejected_together else ""
        parts.append(f"{total.rejected} rejected{together}")
    return "; ".join(parts)


def _rule(total: Count) -> str:
    area = max(total.tissue_mm2, COUNTING_AREA_MM2)
    second, third = cut_offs(area)
    return (
        f"Nottingham: in {area:.2f} mm² of invasive carcinoma, 0 to {second - 1} mitoses score 1, "
        f"{second} to {third - 1} score 2, and {third} or more score 3."
    )


def _summary(
    total: Count, found: Sequence[Detections], scales: Sequence[Scale | None], threshold: float | None
) -> Summary:
    headline, to_do = verdict(total)
    if threshold is None and found:
        threshold = found[0].threshold
    rows = {
        "Mitoses": _mitoses(total),
        "Likely total": f"{likely_total(total)}, with {counted(total.undecided, 'candidate')} undecided",
        "Tissue counted": f"{total.tissue_mm2:.3f} mm²",
        "Per mm²": density(total),
        "Blurred or inked, not assessed": f"{sum(each.tissue.not_assessed_mm2 for each in found):.3f} mm²",
        "Confirmed as invasive tumour": "yes" if total.invasive else "no",
        "Threshold": f"{threshold:.2f}" if found else "none",
        "Scale": "; ".join(dict.fromkeys(scale_text(scale, "µm") for scale in scales)),
    }
    versions = {name: version for each in found for name, version in each.versions.items()}
    return Summary(headline, (to_do, _rule(total)), rows, versions)


def overlaps_text(case: HistologyCase) -> str:
    return "; ".join(f"{first} and {second}" for first, second in case.overlaps)


def report(case: HistologyCase) -> Report:
    scales = [picture.scan.scale for picture in case.pictures.values()]
    summary = _summary(case.count, list(case.fields.values()), scales, case.threshold)
    if to_do := case.unfinished():
        summary = replace(summary, reasons=(to_do, *summary.reasons))
    for apparent in {case.misfits[number] for number in case.misfits.keys() & case.fields.keys()}:
        own = [str(number) for number in case.fields if case.misfits.get(number) == apparent]
        fields = f"Field {own[0]} is" if len(own) == 1 else f"Fields {', '.join(own)} are"
        doubt = f"{fields} counted as scaled. The nuclei suggest about {apparent:.2g} µm per pixel."
        summary = replace(summary, reasons=(doubt, *summary.reasons))
    if case.overlaps and not case.overlapping:
        summary.measurements["Fields that look alike, counted as distinct"] = overlaps_text(case)
    if case.grade:
        summary = replace(summary, headline=f"Nottingham grade {case.grade}, with mitotic score {case.count.score}")
        parts = f"tubules {case.grade_part('tubules')}, pleomorphism {case.grade_part('pleomorphism')}"
        summary.measurements["Nottingham grade"] = f"{case.grade} ({parts}, mitoses {case.count.score})"
    for number, picture in case.pictures.items():
        if opinion := case.reported_tissue_score(picture):
            text = f"{opinion.score:.2f}, {opinion.reading}. Not a diagnosis."
            summary.measurements[f"Field {number}: experimental tissue score"] = text
    views = [
        View.of(f"Field {number}", case, case.pictures[number], shapes(field, case.threshold))
        for number, field in case.fields.items()
    ]
    return _report(summary, case.measurements(), views, _tumour(case.count, case.grade))


def _report(summary: Summary, values: list[Measurement], views: list[View], tumour: BodyPart) -> Report:
    rows = summary.measurements
    return Report("histopathology", _TITLE, summary, values, views, _LEGEND, _LIMITS, parts=[tumour], rows=rows)


def _tumour(total: Count, grade: int | None = None) -> BodyPart:
    """Only what a person has decided. A provisional score is not a number to file."""
    found = {}
    if total.tissue_mm2 and not (total.overlapping or total.scale_in_doubt):
        found = amounts(bool(total.undecided), mitoses=total.accepted, density=total.accepted / total.tissue_mm2)
        found |= amounts(area=total.tissue_mm2, mitotic_score=total.score if total.final else None, grade=grade)
    return BodyPart("tumour", "Tissue", None, found)


def slide_report(slide: Slide, found: Detections) -> Report:
    """A whole slide, unreviewed, on its overview."""
    overview, total = slide.overview(), count([found])
    _, _, shrink = overview.on_slide
    findings = [replace(each, outline=(each.outline + 0.5) / shrink - 0.5) for each in found.findings()]
    places = [figure.centre / shrink for figure in found.mitoses()]
    drawn = [Shape(box(place - _SLIDE_MARK_PX, place + _SLIDE_MARK_PX), "mitotic") for place in places]
    if spot := found.hot_spot():
        drawn.append(Shape(frame(spot.box) / shrink, "spot", "Counted"))
    summary, views = _summary(total, [found], [slide.scale], None), [View("Slide", overview, drawn, findings)]
    return _report(summary, total.measurements(), views, _tumour(total))
