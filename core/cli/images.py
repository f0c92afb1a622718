"""`inspect` and `pcos`. Each imports its analysis when run, which keeps start-up short."""

import io
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import EchoslideError
from ..imaging.io import limits
from ..imaging.io.pictures import png
from ..imaging.io.sources import Source, from_paths
from ..imaging.io.writing import write_whole
from ..imaging.read import slide_at
from ..imaging.scan import Scale
from ..library.inputs import typed_scale
from ..ovary.morphology import Edition
from .answers import Answer, Columns, answer_each
from .options import AsJson, Export, Files, Formats, Hide, Named, Pane, PerPx, exporter

if TYPE_CHECKING:
    from ..ovary.case import Case
    from ..ovary.follicles import Follicle


def inspect(
    files: Files,
    png_folder: Annotated[Path | None, typer.Option("--png", help="Write each first frame here, as analysed.")] = None,
    as_json: AsJson = False,
) -> None:
    """Size, frames and scale of each image."""
    written: set[str] = set()

    def job(source: Source) -> Answer:
        slide = slide_at(source.path) if source.path else None
        scan = slide.overview() if slide and slide.width * slide.height > limits.PIXELS else source.read()
        picture = slide or scan
        if png_folder:
            if scan.name in written:
                raise EchoslideError(f"Another input is also named {scan.name}. Use a separate --png folder for it.")
            written.add(scan.name)
            png_folder.mkdir(parents=True, exist_ok=True)
            write_whole(png_folder / f"{scan.name}.png", io.BytesIO(png(scan.pixels)))
        return {
            "width": picture.width,
            "height": picture.height,
            "frames": scan.frame_count,
            "mm_per_px": picture.scale.mm_per_px if picture.scale else None,
            "scale_source": picture.scale.source if picture.scale else None,
            "scale_distrusted": picture.distrusted or None,
            "pixel_aspect": scan.aspect,
            "regions": [{"box": each.box, "mm_per_px": each.scale and each.scale.mm_per_px} for each in scan.regions],
        }

    columns = {name.capitalize(): itemgetter(name) for name in ("width", "height", "frames")}
    scale: Columns = {
        "mm per px": lambda answer: answer["mm_per_px"][0] if answer["mm_per_px"] else None,
        "From": lambda answer: answer["scale_source"] or answer["scale_distrusted"],
    }
    answer_each(from_paths(files), job, as_json, {**columns, **scale})


def pcos(
    files: Files,
    mm_per_px: PerPx = None,
    guideline: Annotated[Edition, typer.Option(help="Whose thresholds to apply.")] = "2023",
    pane: Pane = None,
    tap: Annotated[str | None, typer.Option(metavar="X,Y", help="A point inside the ovary.")] = None,
    export: Export = None,
    formats: Formats = "pdf",
    named: Named = False,
    hide: Hide = "",
    as_json: AsJson = False,
) -> None:
    """Outline the ovary, count its follicles and apply the guideline. A sweep gives the whole ovary's count."""
    from ..library.ovary import as_tap, ovary_case

    scale, out = typed_scale(mm_per_px), exporter(export, formats, named, hide)
    point = None if tap is None else as_tap(tap.split(","))

    def job(source: Source) -> Answer:
        case = ovary_case(source.read(), scale, guideline, pane, point)
        answer = _pcos_answer(case)
        return answer | out.write(case) if out else answer

    columns = {
        "Follicles": lambda a: None if a["ovary"] is None else len(a["follicles"]),
        "Pattern": lambda a: a["pattern"].replace("_", " "),
        "Whole ovary": _swept_count,
        "Morphology": lambda a: a["morphology"].replace("_", " "),
        "PCONet": lambda a: f"{a['pconet_score']:.2f}",
        "Why": lambda a: " ".join(a["reasons"]),
    }
    answer_each(from_paths(files), job, as_json, columns)


def _swept_count(answer: Answer) -> object:
    return answer["whole_count"] if answer["at_least"] is None else f"at least {answer['at_least']}"


def _pcos_answer(case: "Case") -> Answer:
    from ..ovary.pattern import pattern

    (picture,) = case.pictures.values()
    section, proposal, conclusion = case.sections[picture.number], case.proposal(picture), case.conclusion()
    sweep, scale, seen = case.sweeps.get(picture.number), section.scan.scale, pattern(section)
    counted = sweep if sweep and not sweep.mass else None
    return {
        "frame": picture.frame,
        "ovary": section.outline,
        "mass": section.mass if section.found else None,
        "mass_score": case.mass_score(picture),
        "follicles": [_follicle_answer(follicle, scale) for follicle in section.follicles],
        "pattern": seen.kind,
        "pattern_reason": seen.reason,
        "whole_count": counted.count if counted and counted.proposal.whole else None,
        "at_least": counted.count if counted and not counted.proposal.whole else None,
        "swept_follicles": [
            {"number": each.number, "frame": each.widest_frame} | _follicle_answer(each.widest, scale)
            for each in (sweep.follicles if sweep else [])
        ],
        "morphology": conclusion.morphology,
        "reasons": conclusion.sentences,
        "pconet_score": proposal.pconet.score,
        "scale_distrusted": None if scale else section.scan.distrusted or None,
        "inception_score": proposal.inception_score,
    }


def _follicle_answer(follicle: "Follicle", scale: Scale | None) -> Answer:
    x, y = follicle.centre.round(2)
    sizes = {"diameter_px": follicle.diameter_px, "diameter_mm": follicle.diameter_mm(scale)}
    return {"x": x, "y": y, **sizes, "outline": follicle.outline}
