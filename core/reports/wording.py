"""What a report for the patient's record says, in order. The PDF, the text and the DICOM report all use these words."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import datetime

from .report import Chart, Report

# Word pastes bullets and signs from its Symbol and Wingdings fonts as private characters.
_WORD_BULLET = re.compile(r"^[ \t]*[\uf020-\uf0ff](?=\s)|\uf0b7", re.MULTILINE)
_WORD_SIGNS = str.maketrans(
    {"\uf0a3": "≤", "\uf0b3": "≥", "\uf0b1": "±", "\uf0b0": "°", "\uf0b4": "\u00d7", "\uf06d": "µ", "\uf0bb": "≈"}
    | {"\uf0ae": "→", "\uf0e0": "→", "\uf0ad": "↑", "\uf0af": "↓", "\uf0fc": "✓", "\uf020": " "}
)
_UNPRINTABLE = ("Co", "Cn", "Cs")
SIMULATED = "Simulated picture: not a patient."


@dataclass(frozen=True)
class Wording:
    clinic: list[str]  # the lines of its heading
    title: str
    patient: dict[str, str]  # empty without identifiers
    impression: str
    reasons: list[str]
    sides: list[list[str]]  # a table with a column for each side. Its first row holds their titles
    rows: dict[str, str]
    change_title: str  # empty if nothing is compared
    change: list[list[str]]
    change_remarks: list[str]
    note: list[str]  # its lines
    signature: str

    @classmethod
    def of(cls, report: Report, chart: Chart, named: bool) -> "Wording":
        change = report.change
        return cls(
            clinic=printable_lines(chart.clinic) if named else [],
            title=report.title,
            patient=_patient(report, chart) if named else {},
            impression=report.summary.headline,
            reasons=list(report.summary.reasons),
            sides=_side_by_side(report.columns),
            rows=report.rows,
            change_title=change.title(named) if change else "",
            change=[list(vars(row).values()) for row in change.rows] if change else [],
            change_remarks=change.remarks if change else [],
            note=printable_lines(chart.note),
            signature=_signature(chart),
        )


def printable_lines(text: str) -> list[str]:
    """What was pasted from a word processor, as plain characters. One with no meaning of its own is named."""
    text = _WORD_BULLET.sub("•", "\n".join(text.splitlines())).translate(_WORD_SIGNS)
    lines = ("".join(map(_printable, line)).split() for line in text.splitlines())
    return [" ".join(words) for words in lines if words]


def _printable(sign: str) -> str:
    category = unicodedata.category(sign)
    return spelt_out(sign) if category in _UNPRINTABLE else " " if category == "Cc" else sign


def spelt_out(sign: str) -> str:
    return f"[{unicodedata.name(sign, '').lower() or f'symbol {ord(sign):X}'}]"


def _patient(report: Report, chart: Chart) -> dict[str, str]:
    patient = chart.patient
    found = {
        "Patient": patient.name,
        "ID": patient.id,
        "Born": str(patient.birth_date or ""),
        "Examined": str(chart.exam_date or ""),
    }
    found = {label: text or "not stated" for label, text in found.items()}
    for label, keyword in (("Accession number", "AccessionNumber"), ("Referred by", "ReferringPhysicianName")):
        if text := " ".join(printable_lines(report.in_headers(keyword).replace("^", " "))):
            found[label] = text
    if others := report.other_patients(patient):
        found["Named in the scans"] = "; ".join(other.label for other in others)
    if not patient.named:
        found["File"] = " ".join(printable_lines(report.file_names()))[:160]
    return found


def _side_by_side(columns: dict[str, dict[str, str]]) -> list[list[str]]:
    if not columns:
        return []
    labels = dict.fromkeys(label for rows in sorted(columns.values(), key=len, reverse=True) for label in rows)
    return [
        ["", *columns],
        *([label, *(rows.get(label, "not measured") for rows in columns.values())] for label in labels),
    ]


def _signature(chart: Chart) -> str:
    """In the server's time zone, which is the clinic's."""
    if not chart.reviewed_by:
        return "No person has signed this report."
    if not chart.reviewed_at:
        return f"Signed by {chart.reviewed_by}."
    return f"Signed by {chart.reviewed_by}, {datetime.fromisoformat(chart.reviewed_at).astimezone():%Y-%m-%d %H:%M %Z}."
