"""A report as one file of each kind. No file's name holds anything that a user typed."""

import hashlib
import io
import zipfile
from dataclasses import dataclass
from typing import Literal

from ..errors import EchoslideError
from ..imaging.io.pictures import png
from .formats import overlay, tables, training_set
from .report import Chart, Report

Format = Literal["pdf", "overlay", "mask", "json", "csv", "geojson", "sr", "training"]

TITLES: dict[Format, str] = {
    "pdf": "PDF report",
    "overlay": "Overlay",
    "mask": "Mask",
    "json": "JSON",
    "csv": "CSV",
    "geojson": "GeoJSON",
    "sr": "DICOM report",
    "training": "Training set",
}


@dataclass(frozen=True)
class File:
    name: str
    content: bytes


def formats(report: Report) -> list[Format]:
    """Those that this report can be given in."""
    needs = {"sr": bool(report.studies()), "training": training_set.offered(report)}
    return [kind for kind in TITLES if report.views and needs.get(kind, True)]


def export(report: Report, chart: Chart, kind: Format, named: bool = False) -> File:
    """With patient identifiers only if `named`. Several pictures or studies make a ZIP."""
    if kind not in formats(report):
        needs = {"sr": "a DICOM scan with its study's identifiers", "training": "every counted mitosis reviewed"}
        raise EchoslideError(f"A {TITLES[kind]} needs {needs.get(kind, 'a picture that has been analysed')}.")
    parts = _parts(report, chart, kind, named)
    sources = repr([[view.scan.digest for view in report.views], chart.hidden]).encode()
    stem = f"{report.tool}-{hashlib.sha256(sources + tables.as_json(report, chart, named)).hexdigest()[:10]}"
    if len(parts) == 1:
        ((name, content),) = parts.items()
        return File(f"{stem}-{name}", content)
    return File(f"{stem}-{kind}.zip", zipped(parts))


def zipped(parts: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return packed.getvalue()


def _parts(report: Report, chart: Chart, kind: Format, named: bool) -> dict[str, bytes]:
    views = dict(enumerate(report.views, 1))
    match kind:
        case "pdf":
            from .formats.pdf import as_pdf

            return {"report.pdf": as_pdf(report, chart, named)}
        case "sr":
            from .formats.structured import as_sr

            studies = enumerate(report.studies(), 1)
            return {f"report{number}.dcm": as_sr(report, study, chart, named) for number, study in studies}
        case "overlay":
            return {f"overlay{number}.png": png(overlay.overlay(view, chart)) for number, view in views.items()}
        case "mask":
            return {f"mask{number}.png": png(overlay.mask(view)) for number, view in views.items()}
        case "geojson":
            return {f"findings{number}.geojson": tables.as_geojson(view) for number, view in views.items()}
        case "json":
            return {"findings.json": tables.as_json(report, chart, named)}
        case "csv":
            return {"findings.csv": tables.as_csv(report, chart, named)}
        case "training":
            return training_set.files(report, chart)
