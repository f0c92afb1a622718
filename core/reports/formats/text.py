"""The report as plain text, for pasting into the notes. It has no columns, since those need a fixed font."""

from ..report import NOTICE, Chart, Report
from ..wording import SIMULATED, Wording


def as_text(report: Report, chart: Chart, named: bool) -> str:
    said = Wording.of(report, chart, named)
    paragraphs = [
        [said.title.upper(), *said.clinic[:1], *_labelled(said.patient)],
        [f"Impression: {said.impression}.", *said.reasons],
        *(
            [title, *(f"- {line}" for line in _labelled(rows) or ["Not measured"])]
            for title, rows in report.columns.items()
        ),
        _labelled(said.rows),
        [f"{said.change_title}:", *(f"- {line}" for line in change_lines(said))] if said.change_title else [],
        ["Note:", *said.note] if said.note else [],
        [said.signature, f"Made with Echoslide. {NOTICE}"],
        [SIMULATED] if report.simulated else [],
    ]
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines) + "\n"


def change_lines(said: Wording) -> list[str]:
    lines = [
        f"{part}, {what[0].lower()}{what[1:]}: {now}, was {was}; change {by}"
        for part, what, was, now, by in said.change
    ]
    return lines + said.change_remarks


def _labelled(rows: dict[str, str]) -> list[str]:
    return [f"{label}: {text}" for label, text in rows.items()]
