"""A report as one file of each kind. No file's name holds anything that a user typed."""

import hashlib
import io
import zipfile
from collections.abc import Callable
from dataclasses import dataclass

from ..errors import EchoslideError
from ..imaging.io.pictures import png
from .formats import overlay, tables, training_set
from .formats.text import as_text
from .report import Chart, Report, View

Writer = Callable[[Report, Chart, bool], dict[str, bytes]]  # with whether identifiers are wanted, to files by name


@dataclass(frozen=True)
class ExportFormat:
    title: str
    write: Writer
    offered: Callable[[Report], bool] = lambda report: True
    needs: str = "a picture that has been analysed"


@dataclass(frozen=True)
class File:
    name: str
    content: bytes


def _pdf(report: Report, chart: Chart, named: bool) -> dict[str, bytes]:
    from .formats.pdf import as_pdf  # slow to import, as are the next

    return {"report.pdf": as_pdf(report, chart, named)}


def _structured(report: Report, chart: Chart, named: bool) -> dict[str, bytes]:
    from .formats.dicom_study import Filing
    from .formats.structured import as_sr

    studies = enumerate(report.dicom_studies(), 1)
    return {f"report{number}.dcm": as_sr(Filing(report, views, chart, named)) for number, views in studies}


def _dicom_pdf(report: Report, chart: Chart, named: bool) -> dict[str, bytes]:
    from .formats.dicom_pdf import as_dicom_pdf
    from .formats.dicom_study import Filing

    filings = [Filing(report, views, chart, named) for views in report.dicom_studies()]
    (pdf,) = _pdf(report, chart, named).values()
    return {f"pdf{number}.dcm": as_dicom_pdf(filing, pdf) for number, filing in enumerate(filings, 1)}


def _into_the_study(title: str, write: Writer) -> ExportFormat:
    needs = "a DICOM scan with its study's identifiers"
    return ExportFormat(title, write, lambda report: bool(report.dicom_studies()), needs)


def _one_file(name: str, write: Callable[[Report, Chart, bool], bytes]) -> Writer:
    return lambda report, chart, named: {name: write(report, chart, named)}


def _for_each_view(name: str, write: Callable[[View], bytes]) -> Writer:
    return lambda report, chart, named: {name.format(n): write(view) for n, view in enumerate(report.views, 1)}


EXPORTS = {
    "pdf": ExportFormat("PDF report", _pdf),
    "text": ExportFormat("Text", _one_file("report.txt", lambda *parts: as_text(*parts).encode())),
    "overlay": ExportFormat("Overlay", _for_each_view("overlay{}.png", lambda view: png(overlay.overlay(view)))),
    "mask": ExportFormat("Mask", _for_each_view("mask{}.png", lambda view: png(overlay.mask(view)))),
    "json": ExportFormat("JSON", _one_file("findings.json", tables.as_json)),
    "csv": ExportFormat("CSV", _one_file("findings.csv", tables.as_csv)),
    "geojson": ExportFormat("GeoJSON", _for_each_view("findings{}.geojson", tables.as_geojson)),
    "sr": _into_the_study("DICOM report", _structured),
    "dicom-pdf": _into_the_study("DICOM PDF", _dicom_pdf),
    "training": ExportFormat(
        "Training set",
        lambda report, chart, named: training_set.files([(report, report.views[0].scan.digest[:12])]),
        offered=training_set.offered,
        needs=training_set.NEEDS,
    ),
}


def formats(report: Report) -> list[str]:
    """Those that this report can be given in."""
    return [kind for kind, spec in EXPORTS.items() if report.views and spec.offered(report)]


def written(report: Report, chart: Chart, kind: str, named: bool) -> dict[str, bytes]:
    """The files of one format, by name."""
    spec = EXPORTS[kind]
    if kind not in formats(report):
        raise EchoslideError(f"The {spec.title} export needs {spec.needs}.")
    return spec.write(report.for_export(named), chart, named)


def export(report: Report, chart: Chart, kind: str, named: bool = False) -> File:
    """`kind` is a key of `EXPORTS`. Identifiers go in only if `named`. Several pictures or studies make a ZIP."""
    parts = written(report, chart, kind, named)
    digest = hashlib.sha256(report.sources.encode() + tables.as_json(report, chart, named)).hexdigest()
    stem = f"{report.tool}-{digest[:10]}"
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
