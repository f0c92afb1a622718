"""The report for the chart, set by Typst. Everything goes in as data, so no text can become markup."""

import base64
import json
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import typst

from ...errors import EchoslideError
from ...histology.field import IN_COUNTED_AREA
from ...imaging.geometry.crop import Crop
from ...imaging.io.pictures import jpeg
from ..report import NOTICE, Chart, Report, View, moment
from . import overlay, tables

_MOST_FIELDS, _MOST_SCANS, _MOST_CLOSE_UPS = 4, 24, 30
_PRINT_PX = 1400
_CLOSE_UP_MM, _FINEST_MM_PER_PX = 0.028, 0.001


def as_pdf(report: Report, chart: Chart, named: bool) -> bytes:
    views, most = report.views, _MOST_SCANS if report.ultrasound else _MOST_FIELDS
    busiest = sorted(views, key=lambda view: -sum(f.kind == "mitotic" for f in view.findings))[:most]
    shown = sorted(busiest, key=views.index)
    pictures = [overlay.overlay(view, _PRINT_PX) for view in shown]
    close_ups = [picture for view in views for picture in _close_ups(view)]
    notes = [report.legend]
    if any(view.scan.simulated for view in views):
        notes.append("Simulated picture: not a patient.")
    if len(views) > most:
        notes.append(f"{most} of {len(views)} pictures are shown.")
    content = vars(report.summary) | {
        "title": report.title,
        "notice": NOTICE,
        "made": datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC"),
        "identifiers": {k: text[:160] for k, text in tables.identifiers(report, chart).items()} if named else {},
        "unnamed": _what_is_left_out(report, named),
        "review": _review(chart),
        "note": " ".join(chart.note.split()),
        "pictures": [view.title for view in shown],
        "legend": " ".join(filter(None, notes)),
        "closeups": min(len(close_ups), _MOST_CLOSE_UPS),
        "limits": report.limits,
    }
    files = {"main.typ": Path(__file__).with_name("report.typ").read_bytes(), "data.json": json.dumps(content).encode()}
    for kind, images in (("picture", pictures), ("closeup", close_ups[:_MOST_CLOSE_UPS])):
        files |= {f"{kind}{number}.svg": _as_text(image) for number, image in enumerate(images)}
    try:
        # PDF/A is made for archives, and refuses a character that no font has, where plain PDF would print a box.
        return bytes(typst.compile(files, pdf_standards=["a-2b"]))  # type: ignore[call-overload]
    except RuntimeError as error:
        raise EchoslideError(
            f"The PDF could not be set: {error}. If a font is missing, install one for that script, such as Noto."
        ) from error


def _what_is_left_out(report: Report, named: bool) -> str:
    if named:
        return "No patient is named."
    if report.ultrasound:
        return (
            "The patient's details are left out; the note stays. Blanking round the echoes is automatic and can miss "
            "text, above all on or near them or in a photograph of a screen."
        )
    return "The patient's details are left out. Any text within the pictures and the note stay."


def _review(chart: Chart) -> str:
    if not chart.reviewed_by:
        return "No person has signed this report."
    when = f", {moment(chart.reviewed_at)} UTC" if chart.reviewed_at else ""
    return f"Signed by {chart.reviewed_by}{when}."


def _as_text(pixels: np.ndarray) -> bytes:
    """From memory Typst takes only text, and a patient's picture is not to lie in a temporary file."""
    size = f'width="{pixels.shape[1]}" height="{pixels.shape[0]}"'
    image = f'<image {size} href="data:image/jpeg;base64,{base64.b64encode(jpeg(pixels)).decode()}"/>'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{image}</svg>'.encode()


def _close_ups(view: View) -> list[np.ndarray]:
    counted = [finding for finding in view.findings if finding.values.get(IN_COUNTED_AREA, True)]
    accepted = [finding for finding in counted if finding.kind == "mitotic" and finding.decided_by == "person"]
    mitoses = [finding.outline.mean(axis=0) for finding in accepted]
    if not mitoses or not view.scan.scale or view.scan.scale.mm_per_px[0] > _FINEST_MM_PER_PX:
        return []
    pixels, side = view.visible(), round(_CLOSE_UP_MM / view.scan.scale.mm_per_px[0])
    return [Crop(centre, np.full(2, side), 140).cut(pixels) for centre in mitoses]
