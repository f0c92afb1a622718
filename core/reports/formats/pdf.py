"""The report for the chart, set by Typst. Everything goes in as data, so no text can become markup."""

import base64
import itertools
import json
import re
import unicodedata
from pathlib import Path
from typing import Any

import numpy as np
import typst

from ...errors import EchoslideError
from ...histology.field import IN_COUNTED_AREA
from ...imaging.geometry.crop import Crop
from ...imaging.io.pictures import jpeg
from ..report import NOTICE, Chart, Report, View
from ..wording import SIMULATED, Wording, spelt_out
from . import overlay

_MOST_FIELDS, _MOST_SCANS, _MOST_CLOSE_UPS = 4, 24, 30
_PRINT_PX = 1400
_CLOSE_UP_MM, _FINEST_MM_PER_PX = 0.028, 0.001
_NO_FONT_FOR = re.compile(r'the text `"(.+?)"` could not be displayed')


def as_pdf(report: Report, chart: Chart, named: bool) -> bytes:
    views, most = report.views, _MOST_SCANS if report.ultrasound else _MOST_FIELDS
    busiest = sorted(views, key=lambda view: -sum(f.kind == "mitotic" for f in view.findings))[:most]
    shown = sorted(busiest, key=views.index)
    pictures = [overlay.for_print(view, _PRINT_PX, close=report.ultrasound) for view in shown]
    close_ups = [picture for view in views for picture in _close_ups(view)][:_MOST_CLOSE_UPS]
    legend = [report.legend]
    if report.simulated:
        legend.append(SIMULATED)
    if len(views) > most:
        legend.append(f"{most} of {len(views)} pictures are shown.")
    content = vars(Wording.of(report, chart, named)) | {
        "notice": NOTICE,
        "ultrasound": report.ultrasound,
        "signed": bool(chart.reviewed_by),
        "whose": chart.patient.label if named else "",
        "unnamed": _what_is_left_out(report),
        "pictures": [{"caption": view.caption, "notes": view.notes} for view in shown],
        "places": _places(shown),
        "legend": " ".join(legend),
        "closeups": len(close_ups),
        "limits": report.limits,
        "versions": report.summary.versions,
    }
    files = {"main.typ": Path(__file__).with_name("report.typ").read_bytes()}
    for kind, images in (("picture", pictures), ("closeup", close_ups)):
        files |= {f"{kind}{number}.svg": _as_text(image) for number, image in enumerate(images)}
    return _typeset(files, content)


def _typeset(files: dict[str, bytes], content: dict[str, Any]) -> bytes:
    """PDF/A refuses a character that no font has, where plain PDF would print a box. A note's symbol is spelt out."""
    while True:
        try:
            data = {"data.json": json.dumps(content).encode()}
            return bytes(typst.compile(files | data, pdf_standards=["a-2b"]))  # type: ignore[call-overload]
        except RuntimeError as error:
            lacking = "".join(_NO_FONT_FOR.findall(str(error)))
            symbols = {ord(sign): spelt_out(sign) for sign in lacking if _is_symbol(sign)}
            note = [line.translate(symbols) for line in content["note"]]
            if note == content["note"]:
                raise EchoslideError(
                    f"The PDF could not be set: {error}. "
                    "If a font is missing, install one for that script, such as Noto."
                ) from error
            content = content | {"note": note}


def _is_symbol(sign: str) -> bool:
    return not sign.isascii() and unicodedata.category(sign)[0] in "SPN"


def _places(views: list[View]) -> list[int | None]:
    """The pictures' indices, two to a row. Where both sides are shown, the right is in the first column."""
    right, left, rest = ([n for n, view in enumerate(views) if view.side == side] for side in ("right", "left", None))
    if not (right and left):
        return list(range(len(views)))
    return [*itertools.chain(*itertools.zip_longest(right, left)), *rest]


def _what_is_left_out(report: Report) -> str:
    if report.ultrasound:
        return (
            "The patient's details are left out; the note stays. Blanking round the echoes is automatic and can miss "
            "text, above all on or near them or in a photograph of a screen."
        )
    return "The patient's details are left out. Any text within the pictures and the note stay."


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
