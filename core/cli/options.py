"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..imaging.scan import Side

if TYPE_CHECKING:
    from .exports import Exporter

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
Files = Annotated[list[str], typer.Argument(help="Images, folders or ZIP archives.", show_default=False)]
PerPx = Annotated[float | None, typer.Option(help="The scale, in place of the file's own.")]
Pane = Annotated[Side | None, typer.Option(help="Read one pane of a split screen.")]
Export = Annotated[Path | None, typer.Option("--export", file_okay=False, help="Write reports to this folder.")]
Formats = Annotated[
    str, typer.Option(help="Any of pdf, text, overlay, mask, json, csv, geojson, sr, dicom-pdf, training.")
]
Named = Annotated[bool, typer.Option("--identifiers", help="Put the patient's identifiers and file names in them.")]
Hide = Annotated[str, typer.Option(help="Black out text burnt into the pixels: two corners a box, 'x,y x,y'.")]


def exporter(folder: Path | None, formats: str, named: bool, hide: str) -> "Exporter | None":
    if folder is None:
        return None
    from .exports import Exporter

    return Exporter(folder, formats, named, hide)
