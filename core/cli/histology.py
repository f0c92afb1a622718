"""The commands on H&E fields and whole slides."""

from concurrent.futures import Executor
from dataclasses import replace
from operator import itemgetter
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ..imaging.io.sources import Source, from_paths
from ..library.inputs import typed_scale
from .answers import Answer, Columns, answer_each
from .options import AsJson, Export, Files, Formats, Hide, Named, PerPx, exporter
from .terminal import tracked

if TYPE_CHECKING:
    from ..histology.detect import Survey
    from ..histology.field import Detections

Stained = Annotated[bool, typer.Option("--stained", help="They are H&E, even if they do not look it.")]
_COLUMNS: Columns = {
    "Mitoses": itemgetter("mitoses"),
    "Tissue, mm²": itemgetter("tissue_mm2"),
    "In the hot spot": lambda answer: answer["hot_spot"] and answer["hot_spot"]["count"],
    "Per counted mm²": itemgetter("mitoses_per_mm2"),
    "Provisional score": itemgetter("mitotic_score"),
    "Scale in doubt": itemgetter("scale_in_doubt"),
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
    stained: Stained = False,
    as_json: AsJson = False,
) -> None:
    """Find and count mitoses in H&E fields and whole slides. A slide that was stopped goes on where it was."""
    from ..histology.nuclei import apparent_um_per_px, scale_is_doubtful
    from ..histology.slides import workers
    from ..library.histology import SlideResult, find_mitoses, unattended_case
    from ..models.network import CORES

    scale, out = typed_scale(um_per_px, mm=0.001), exporter(export, formats, named, hide)
    executor = workers.cluster(scheduler) if scheduler else None

    def job(source: Source) -> Answer:
        result = find_mitoses(source, scale, model, executor, _finish_from_records, stained)
        if isinstance(result, SlideResult):
            answer = _mitosis_answer(result.detections, model)
            return answer | out.write(result.report) if out else answer
        apparent = apparent_um_per_px(result.scan.pixels, result.um_per_px)
        answer = _mitosis_answer(result, model, scale_is_doubtful(apparent, result.um_per_px))
        return answer | out.write(unattended_case(result, model)) if out else answer

    answer_each(from_paths(files), job, as_json, _COLUMNS, at_once=CORES + 1)


def _finish_from_records(survey: "Survey", executor: Executor | None) -> None:
    """Blocks that an earlier run finished are taken from the records, and each new one is kept there."""
    from ..records import surveys
    from ..records.store import Store

    store = Store.at()
    surveys.recall(store, survey)
    for _ in tracked(surveys.run(store, survey, executor), survey.picture.name, len(survey.blocks) - len(survey.done)):
        pass
    store.close()


def _mitosis_answer(found: "Detections", model: str, scale_in_doubt: bool = False) -> Answer:
    from ..histology.counting.count import count

    spot, total = found.hot_spot(), count([found])
    detections = []
    for figure in found.figures:
        x, y = figure.centre.round(2)
        kind = figure.kind(found.threshold)
        detections.append({"x": x, "y": y, "class": kind, "score": figure.score, "outline": figure.outline})
    return {
        "detections": detections,
        "mitoses": len(found.mitoses()),
        "tissue_mm2": found.tissue.area_mm2,
        "not_assessed_mm2": found.tissue.not_assessed_mm2,
        "hot_spot": vars(spot) if spot else None,
        "mitoses_per_mm2": total.per_mm2,
        "mitotic_score": None if scale_in_doubt else total.score,
        "scale_in_doubt": scale_in_doubt,
        "reviewed": False,
        "model": model,
        "versions": found.versions,
    }


def tissue(files: Files, um_per_px: PerPx = None, stained: Stained = False, as_json: AsJson = False) -> None:
    """Experimental: how like the malignant examples a breast field looks. It is not a diagnosis."""
    from ..histology.opinion import opinion

    scale = typed_scale(um_per_px, mm=0.001)

    def job(source: Source) -> Answer:
        found = opinion(replace(source.read().scaled(scale), stained=stained))
        scores = {"malignant_score": found.score, "invasive_score": found.invasive_score}
        return scores | {"reading": found.reading, "experimental": True}

    titles = {"Experimental score": "malignant_score", "Reading": "reading", "Invasive": "invasive_score"}
    columns = {title: itemgetter(name) for title, name in titles.items()}
    answer_each(from_paths(files), job, as_json, columns)
