"""`inspect` and `pcos`. Each imports its analysis when run, which keeps start-up short."""

from operator import itemgetter
from pathlib import Path
from typing import Annotated

import typer

from ..errors import EchoslideError
from ..imaging.io import limits
from ..imaging.io.pictures import png
from ..imaging.io.sources import Source, from_paths
from ..ovary.morphology import Edition
from .answers import Answer, Columns, answer_each
from .options import AsJson, Export, Files, Formats, Hide, Named, Pane, PerPx, exporter, typed_scale


def inspect(
    files: Files,
    png_folder: Annotated[Path | None, typer.Option("--png", help="Write each first frame here, as analysed.")] = None,
    as_json: AsJson = False,
) -> None:
    """Size, frames and scale of each image."""
    from ..imaging.io.slides import Slide, is_slide

    written: set[str] = set()

    def job(source: Source) -> Answer:
        slide = Slide.open(source.path) if source.path and is_slide(source.path) else None
        scan = slide.overview() if slide and slide.width * slide.height > limits.PIXELS else source.read()
        picture = slide or scan
        if png_folder:
            if scan.name in written:
                raise EchoslideError(f"Another input is also named {scan.name}. Use a separate --png folder for it.")
            written.add(scan.name)
            png_folder.mkdir(parents=True, exist_ok=True)
            (png_folder / f"{scan.name}.png").write_bytes(png(scan.pixels))
        return {
            "width": picture.width,
            "height": picture.height,
            "frames": scan.frame_count,
            "mm_per_px": picture.scale and picture.scale.mm_per_px,
            "scale_source": picture.scale and picture.scale.source,
        }

    columns = {name.capitalize(): itemgetter(name) for name in ("width", "height", "frames")}
    scale: Columns = {"mm per px": lambda a: a["mm_per_px"] and a["mm_per_px"][0], "From": itemgetter("scale_source")}
    answer_each(from_paths(files), job, as_json, {**columns, **scale})


def pcos(
    files: Files,
    mm_per_px: PerPx = None,
    guideline: Annotated[Edition, typer.Option(help="Whose thresholds to apply.")] = "2023",
    pane: Pane = None,
    export: Export = None,
    formats: Formats = "pdf",
    named: Named = False,
    hide: Hide = "",
    as_json: AsJson = False,
) -> None:
    """Outline the ovary, count its follicles and apply the guideline. A clip gives its richest frame."""
    from ..ovary.case import Case, Picture
    from ..ovary.edits import ChooseGuideline

    scale, out = typed_scale(mm_per_px), exporter(export, formats, named, hide)

    def job(source: Source) -> Answer:
        picture = Picture.read(source.read().pane(pane).scaled(scale))
        case = Case().with_picture(picture).decided(ChooseGuideline(guideline), opening=True)
        (section,) = case.sections.values()
        ovary, conclusion = picture.proposal.automatic.ovary, case.conclusion()
        return {
            "frame": picture.frame,
            "ovary": ovary and ovary.outline,
            "mass": ovary and ovary.mass,
            "mass_score": ovary and ovary.mass_score,
            "follicles": [
                {
                    **dict(zip("xy", follicle.centre.round(2), strict=True)),
                    "diameter_px": follicle.diameter_px,
                    "diameter_mm": follicle.diameter_mm(section.scan.scale),
                    "outline": follicle.outline,
                }
                for follicle in section.follicles
            ],
            "morphology": conclusion.morphology,
            "reasons": conclusion.reasons,
            "pconet_score": picture.proposal.pconet.score,
            "inception_score": picture.proposal.inception_score,
        } | (out.write(case) if out else {})

    columns = {
        "Follicles": lambda a: None if a["ovary"] is None else len(a["follicles"]),
        "Morphology": lambda a: a["morphology"].replace("_", " "),
        "PCONet": lambda a: f"{a['pconet_score']:.2f}",
        "Why": lambda a: " ".join(a["reasons"]),
    }
    answer_each(from_paths(files), job, as_json, columns)
