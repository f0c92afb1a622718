"""Many cases as one ZIP: each one's PDF, and a table of them all."""

import hashlib
from collections.abc import Sequence

from .export import File, export, zipped
from .formats.tables import csv_text, identifiers
from .report import Chart, Report


def export_all(cases: Sequence[tuple[Report, Chart]], named: bool) -> File:
    """Reports are numbered in the order given, since without `named` nothing else tells them apart."""
    parts, rows = {}, []
    for number, (report, chart) in enumerate(cases, 1):
        file, summary = export(report, chart, "pdf", named), report.summary
        parts[name := f"{number:03}-{file.name}"] = file.content
        row = {"Report": name} | (identifiers(report, chart) if named else {})
        row |= {"Conclusion": summary.headline, "Why": " ".join(summary.reasons)}
        rows.append(row | {"Reviewed by": chart.reviewed_by or ""} | summary.measurements)
    table = csv_text(rows, []).encode("utf-8-sig")
    return File(f"reports-{hashlib.sha256(table).hexdigest()[:10]}.zip", zipped(parts | {"table.csv": table}))
