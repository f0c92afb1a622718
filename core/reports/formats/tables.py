"""Findings as JSON, CSV and GeoJSON."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from PIL import ImageColor

from ...imaging.geometry.shapes import PENS, Finding, Style
from ...review.decisions import LogLine
from ..change import Change
from ..report import NOTICE, Chart, Report, View

FINDING_COLUMNS = ["picture", "number", "kind", "decided_by", "x", "y"]  # that every finding has
_STYLES: dict[str, Style] = {
    "follicle": "follicle",
    "nodule": "nodule",
    "mass": "mass",
    "mitotic": "mitotic",
    "non_mitotic": "lookalike",
}


def identifiers(report: Report, chart: Chart) -> dict[str, str]:
    found = {
        "Person": chart.patient.label,
        "Examined": str(chart.exam_date or ""),
        "Accession number": report.in_headers("AccessionNumber"),
        "DICOM patient": f"{report.in_headers('PatientName')} {report.in_headers('PatientID')}".strip(),
        "File": report.file_names(),
    }
    return {name: text for name, text in found.items() if text}


def _on_source(view: View, finding: Finding) -> np.ndarray:
    """In the pixels of the file that was opened: for a part of a slide, level 0 from the slide's bounds."""
    left, top, shrink = view.scan.on_slide
    return (finding.outline + 0.5) * shrink + (left, top) - 0.5


def finding_rows(view: View) -> Iterator[dict[str, Any]]:
    for number, finding in enumerate(view.findings, 1):
        x, y = _on_source(view, finding).mean(axis=0).round(2).tolist()
        values = {name: round(value, 3) for name, value in finding.values.items()}
        yield {"number": number, "kind": finding.kind, "decided_by": finding.decided_by, "x": x, "y": y, **values}


def log_rows(lines: Iterable[LogLine], named: bool) -> list[dict[str, str]]:
    rows = []
    for line in lines:
        change = f"{line.change}: {line.identifiers}" if named and line.identifiers else line.change
        rows.append({"at": line.at, "by": line.by, "change": change})
    return rows


def _change(change: Change, named: bool) -> dict[str, Any]:
    return {"title": change.title(named), "rows": [vars(row) for row in change.rows], "remarks": change.remarks}


def as_json(report: Report, chart: Chart, named: bool) -> bytes:
    pictures = [
        {
            "title": view.title,
            "frame": view.frame,
            "findings": [
                row | {"outline": _on_source(view, finding).round(2).tolist()}
                for row, finding in zip(finding_rows(view), view.findings, strict=True)
            ],
        }
        for view in report.views
    ]
    content = {"notice": NOTICE, "tool": report.tool, **vars(report.summary), "limits": report.limits}
    content["values"] = [vars(measurement) for measurement in report.values]
    content["change"] = _change(report.change, named) if report.change else None
    content |= {"reviewed_by": chart.reviewed_by, "reviewed_at": chart.reviewed_at, "note": chart.note}
    content["corrections"] = log_rows(chart.corrections, named)
    content |= {"identifiers": identifiers(report, chart) if named else None, "pictures": pictures}
    return json.dumps(content, ensure_ascii=False).encode()


def as_csv(report: Report, chart: Chart, named: bool) -> bytes:
    rows = []
    for view in report.views:
        whose = {"person": chart.patient.label, "file": view.scan.name} if named else {}
        rows += [{"picture": view.title, **row, **whose} for row in finding_rows(view)]
    return csv_text(rows, FINDING_COLUMNS).encode("utf-8-sig")


def csv_text(rows: list[dict[str, Any]], first_columns: list[str]) -> str:
    def as_text(cell: Any) -> Any:
        formula = isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@"))
        return f"'{cell}" if formula else cell

    text = io.StringIO()
    columns = dict.fromkeys(first_columns)
    for row in rows:
        columns |= dict.fromkeys(row)
    writer = csv.DictWriter(text, list(columns))
    writer.writeheader()
    writer.writerows({name: as_text(cell) for name, cell in row.items()} for row in rows)
    return text.getvalue()


def as_geojson(view: View) -> bytes:
    """As QuPath imports it, with 0, 0 at the corner of the first pixel."""
    features = []
    for finding in view.findings:
        ring = (_on_source(view, finding) + 0.5).round(2).tolist()
        colour = ImageColor.getrgb(PENS[_STYLES.get(finding.kind, "outline")].colour)
        properties = {"objectType": "annotation", "classification": {"name": finding.kind, "color": colour}}
        features.append(
            {
                "type": "Feature",
                "geometry": {"type": "Polygon", "coordinates": [[*ring, ring[0]]]},
                "properties": properties | {"measurements": finding.values},
            }
        )
    return json.dumps({"type": "FeatureCollection", "features": features}).encode()
