"""The commands on H&E fields and whole slides."""

from operator import itemgetter
from typing import Annotated, Literal

import typer

from ..imaging.io.sources import Source, from_paths
from .answers import Answer, answer_each
from .options import AsJson, Export, Files, Formats, Hide, Named, PerPx, exporter, typed_scale
from .terminal import tracked

_COLUMNS = {
    "Mitoses": "mitoses",
    "Tissue, mm²": "tissue_mm2",
    "Per mm²": "mitoses_per_mm2",
    "Provisional score": "mitotic_score",
}


def mitosis(
    files: Files,
    um_per_px: PerPx = None,
    model: Annotated[Literal["fast", "imfrcnn"], typer.Option(help="The detector.")] = "fast",
    scheduler: Annotated[str | None, typer.Option(help="A Dask scheduler's address.", show_default=False)] = None,
    export: Export = None,
    formats: Formats = "pdf",
    named: Named = False,
    hide: Hide = "",
    as_json: AsJson = False,
) -> None:
    """Find and count mitoses in H&E fields and whole slides. A slide that was stopped goes on where it was."""
    from ..histology.case import HistologyCase
    from ..histology.counting.count import count
    from ..histology.detect import Survey, detect
    from ..histology.field import Detections
    from ..histology.slides import workers
    from ..imaging.io.slides import Slide, is_slide
    from ..models.network import CORES

    scale, out = typed_scale(um_per_px, mm=0.001), exporter(export, formats, named, hide)
    executor = workers.cluster(scheduler) if scheduler else None

    def on_slide(slide: Slide) -> Answer:
        from ..records import surveys
        from ..records.store import Store
        from ..reports.tools.histology import slide_report

        store, survey = Store.at(), Survey(slide, model)
        surveys.recall(store, survey)
        for _ in tracked(surveys.run(store, survey, executor), slide.name, len(survey.blocks) - len(survey.done)):
            pass
        store.close()
        found = survey.detections()
        return answer(found) | (out.write(slide_report(slide, found)) if out else {})

    def job(source: Source) -> Answer:
        if source.path and is_slide(source.path):
            return on_slide(Slide.open(source.path).scaled(scale))
        field = detect(source.read().scaled(scale), model, executor)
        return answer(field) | (out.write(HistologyCase.of(field, model)) if out else {})

    def answer(found: Detections) -> Answer:
        spot, total = found.hot_spot(), count([found])
        return {
            "detections": [
                {
                    **dict(zip("xy", figure.centre.round(2), strict=True)),
                    "class": figure.kind(found.threshold),
                    "score": figure.score,
                    "outline": figure.outline,
                }
                for figure in found.figures
            ],
            "mitoses": len(found.mitoses()),
            "tissue_mm2": found.tissue.area_mm2,
            "not_assessed_mm2": found.tissue.not_assessed_mm2,
            "hot_spot": spot and vars(spot),
            "mitoses_per_mm2": total.per_mm2,
            "mitotic_score": total.score,
            "reviewed": False,
            "model": model,
            "versions": found.versions,
        }

    columns = {title: itemgetter(name) for title, name in _COLUMNS.items()}
    answer_each(from_paths(files), job, as_json, columns, at_once=CORES + 1)


def tissue(files: Files, as_json: AsJson = False) -> None:
    """Experimental: how like the malignant examples a breast field looks. It is not a diagnosis."""
    from ..histology.opinion import opinion

    def job(source: Source) -> Answer:
        found = opinion(source.read())
        return {"malignant_score": found.score, "reading": found.reading, "experimental": True}

    columns = {"Experimental score": itemgetter("malignant_score"), "Reading": itemgetter("reading")}
    answer_each(from_paths(files), job, as_json, columns)
