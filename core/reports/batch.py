"""Many cases as one ZIP: each one's PDF, and a table of them all."""

import hashlib
from collections.abc import Sequence

from ..review.study import Study
from .export import File, export, zipped
from .formats.tables import csv_text, identifiers
from .report import Chart
from .tools import report_of


def export_all(cases: Sequence[Study], named: bool, clinic: str = "") -> File:
    """Reports are numbered in the order given, since without `named` nothing else tells them apart.

    A case with no picture, such as that of an unreadable file, keeps its number and its row.
    """
    parts, rows = {}, []
    for number, case in enumerate(cases, 1):
        report, chart = report_of(case), Chart.of(case, clinic)
        if not report.views:
            rows.append(
                {
                    "Report": f"{number:03}",
                    "Conclusion": "No report",
                    "Why": "Its file could not be read, or was removed.",
                }
            )
            continue
        file, summary = export(report, chart, "pdf", named), report.summary
        name = f"{number:03}-{file.name}"
        parts[name] = file.content
        row = {"Report": name} | (identifiers(report, chart) if named else {})
        row |= {"Conclusion": summary.headline, "Why": " ".join(summary.reasons)}
        rows.append(row | {"Signed by": chart.reviewed_by or ""} | summary.measurements)
    table = csv_text(rows, []).encode("utf-8-sig")
    return File(f"reports-{hashlib.sha256(table).hexdigest()[:10]}.zip", zipped(parts | {"table.csv": table}))
