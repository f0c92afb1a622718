"""One Dask worker against two, each of one thread, and the scheduler's own cost."""

from pathlib import Path

from echoslide.core.histology.detect import Survey
from echoslide.core.histology.slides import workers
from echoslide.core.imaging.io.slides import Slide
from tests.dask_cluster import dask_cluster

from . import clock, inputs

_AREA_MM2 = 20


def measure(data: Path, scratch: Path) -> clock.Rows:
    yield ["Workers", f"{_AREA_MM2} mm²", "Blocks", "An empty task"]
    slide = Slide.open(inputs.slide(data, scratch, _AREA_MM2))
    yield from (_row(slide, count) for count in (1, 2))


def _row(slide: Slide, count: int) -> list[str]:
    with dask_cluster(count) as (address, _):
        executor, survey = workers.cluster(address), Survey(slide)
        list(Survey(slide.within((2000, 2000, 8000, 5000))).run(executor))  # loads the models
        seconds = clock.once(lambda: list(survey.run(executor)))
        empty = clock.once(lambda: [future.result() for future in [executor.submit(abs, n) for n in range(500)]]) / 500
    return [str(count), clock.text(seconds), str(len(survey.blocks)), clock.text(empty)]
