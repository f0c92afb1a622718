"""Writes a command's reports and other files."""

from dataclasses import replace
from pathlib import Path
from typing import cast

from ..contour.clicks import parse_clicks
from ..errors import EchoslideError
from ..imaging.geometry.shapes import boxes_between
from ..records import audit
from ..records.store import Store
from ..records.users import User
from ..reports.export import TITLES, Format, export
from ..reports.report import Chart, Report
from ..reports.tools import AnyCase, report_of
from .answers import Answer


class Exporter:
    def __init__(self, folder: Path, formats: str, named: bool, hide: str) -> None:
        self._kinds = cast(list[Format], formats.lower().replace(",", " ").split())
        if unknown := set(self._kinds) - set(TITLES):
            raise EchoslideError(f"'{min(unknown)}' is not a format. Choose from {', '.join(TITLES)}.")
        if len(corners := parse_clicks(hide)) % 2:
            raise EchoslideError("--hide takes two corners for each box.")
        self._folder, self._named, self._hidden, self._store = folder, named, boxes_between(corners), Store.at()
        folder.mkdir(parents=True, exist_ok=True)

    def write(self, source: AnyCase | Report, chart: Chart | None = None) -> Answer:
        report, chart = source if isinstance(source, Report) else report_of(source), chart or Chart()
        chart = replace(chart, hidden=chart.hidden + self._hidden)
        paths = []
        for file in [export(report, chart, kind, self._named) for kind in self._kinds]:
            audit.exported(self._store, User.local(), chart.person, file.name, self._named)
            (self._folder / file.name).write_bytes(file.content)
            paths.append(str(self._folder / file.name))
        return {"exports": paths}
