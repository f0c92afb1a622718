"""Writes a command's reports and other files."""

import io
from pathlib import Path
from typing import Any

from ..contour.clicks import parse_clicks
from ..errors import EchoslideError
from ..imaging.geometry.shapes import boxes_between
from ..imaging.io.writing import write_whole
from ..records import audit, clinic
from ..records.open_case import OpenCase
from ..records.store import Store
from ..records.users import User
from ..reports.export import EXPORTS, export
from ..reports.report import Chart, Report
from ..reports.tools import report_of
from ..review.patient import Patient
from ..review.study import Study
from .answers import Answer


class Exporter:
    def __init__(self, folder: Path, formats: str, named: bool, hide: str) -> None:
        self._kinds = formats.lower().replace(",", " ").split()
        if unknown := set(self._kinds) - set(EXPORTS):
            raise EchoslideError(f"'{min(unknown)}' is not a format. Choose from {', '.join(EXPORTS)}.")
        if len(corners := parse_clicks(hide)) % 2:
            raise EchoslideError("--hide takes two corners for each box.")
        self._folder, self._named, self._hidden, self._store = folder, named, boxes_between(corners), Store.at()
        self._heading = clinic.read(self._store).heading
        folder.mkdir(parents=True, exist_ok=True)

    def write(self, source: Study | Report, saved: OpenCase[Any] | None = None) -> Answer:
        """A case, or the report of a whole slide, which has none. `saved` is where a case from the records is open."""
        if isinstance(source, Study):
            report, chart, patient = report_of(source), Chart.of(source, self._heading), source.patient
        else:
            report, chart, patient = source, Chart(clinic=self._heading), Patient()
        paths = []
        for file in [export(report.redacted(self._hidden), chart, kind, self._named) for kind in self._kinds]:
            if saved:
                saved.note_export(User.local(), file.name, self._named)
            else:
                audit.exported(self._store, User.local(), patient, file.name, self._named)
            write_whole(self._folder / file.name, io.BytesIO(file.content))
            paths.append(str(self._folder / file.name))
        return {"exports": paths}
