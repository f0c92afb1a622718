import itertools
import shutil
import time
from pathlib import Path

import numpy as np
import pytest

from echoslide.core.errors import EchoslideError
from echoslide.core.histology.counting.count import count
from echoslide.core.histology.counting.hot_spots import HotSpot
from echoslide.core.histology.detect import Survey, cut_field, detect
from echoslide.core.histology.detection.figures import centres
from echoslide.core.histology.opinion import TissueOpinion
from echoslide.core.histology.slides import spots, workers
from echoslide.core.histology.slides.job import Job
from echoslide.core.imaging import geometry
from echoslide.core.imaging.io.slides import Slide
from echoslide.core.imaging.io.sources import slides_in
from echoslide.core.records import surveys
from echoslide.core.records.store import Store

from ..dask_cluster import dask_cluster
from ..slides import write_simulated


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    path = tmp_path_factory.mktemp("slides") / "slide.tiff"
    return path, write_simulated(path, 8, 10)


@pytest.fixture(scope="module")
def slide(drawn):
    return Slide.open(drawn[0])


@pytest.fixture(scope="module")
def found(slide):
    return Survey(slide).finish().detections()


def test_the_known_mitoses_are_found_and_glass_is_not_tissue(drawn, slide, found):
    assert slide.scale.mm_per_px == pytest.approx((0.0005, 0.0005))
    assert len(found.mitoses()) == len(drawn[1])
    assert geometry.distances(drawn[1], centres(found.mitoses())).min(axis=1).max() < 8
    assert found.tissue.area_mm2 == pytest.approx(52 * 0.256**2, rel=0.02)
    assert len(Survey(slide, side_cells=16).blocks) < 16 * 20


def test_a_region_gives_what_the_same_pixels_give_as_a_field(slide, run, saved):
    region = slide.within((2101, 1203, 4900, 3300))
    (answer,) = run("mitosis", saved(region.as_scan().pixels), "--um-per-px", 0.5, "--json")[1]
    figures = Survey(region).finish().figures()
    assert len(figures) > 3
    assert np.array([(d["x"], d["y"], d["score"]) for d in answer["detections"]]) == pytest.approx(
        np.array([(*figure.centre, figure.score) for figure in figures]), abs=0.006
    )


def test_a_hot_spot_goes_to_review_with_its_count_and_pixels(slide, found):
    spot = found.hot_spot()
    field = cut_field(slide, found, spot.box)
    assert (count([field]).mitoses, count([field]).tissue_mm2) == (spot.count, spot.tissue_mm2)
    assert count([field]).score == count([found]).score
    assert geometry.distances(centres(field.mitoses()), centres(detect(field.scan).mitoses())).min(axis=1).max() < 4


def test_a_stopped_analysis_resumes_from_the_records(slide, found):
    first, second = Survey(slide), Survey(slide)
    assert len(list(itertools.islice(surveys.run(Store.at(), first), 3))) == 3
    surveys.recall(store := Store.at(), second)
    assert len(list(surveys.run(store, second))) == len(second.blocks) - 3
    assert centres(second.detections().figures) == pytest.approx(centres(found.figures))


def test_the_region_last_analysed_is_remembered(slide):
    store, regions = Store.at(), [slide, slide.within((10, 20, 900, 800))]
    assert surveys.last_region(store, slide) is None
    for region in regions:
        surveys.remember(store, slide, region)
    assert surveys.last_region(store, slide) == regions[1]


def test_a_job_can_be_cancelled(slide):
    job = Job(Survey(slide, side_cells=16))
    job.start(job.survey.run)
    job.cancel()
    while job.running:
        time.sleep(0.01)
    assert 0 < job.share_done < 0.5


def test_nothing_outside_the_folder_is_offered(drawn, tmp_path):
    shutil.copy(drawn[0], tmp_path / "own.tiff")
    (tmp_path / "link.tiff").symlink_to(drawn[0])
    (tmp_path / "folder").symlink_to(drawn[0].parent)
    assert list(slides_in(tmp_path)) == ["own.tiff"]


@pytest.fixture
def cluster():
    with dask_cluster(2) as (address, processes):
        yield address, processes[0]


def test_a_cluster_gives_the_same_results_whatever_goes_wrong(cluster, drawn, slide, found, run, tmp_path, monkeypatch):
    address, worker = cluster
    survey = Survey(slide)
    for number, _ in enumerate(survey.run(workers.cluster(address))):
        if number == 1:
            worker.kill()
    assert centres(survey.detections().figures) == pytest.approx(centres(found.figures))

    (folder := tmp_path / "batch").mkdir()
    content = Path(shutil.copy(drawn[0], folder / "b.tiff")).read_bytes()
    third = len(content) // 3
    (folder / "a.tiff").write_bytes(content[:third] + bytes(10**6) + content[third + 10**6 :])
    status, (corrupt, whole) = run("mitosis", folder, "--scheduler", address, "--json")
    assert (status, "damaged" in corrupt["error"], whole["mitoses"]) == (1, True, len(found.mitoses()))
    assert whole["hot_spot"]["count"] == found.hot_spot().count

    monkeypatch.setattr("echoslide.core.histology.detect.examine", None)
    assert run("mitosis", folder / "b.tiff", "--json")[1] == [whole]


def test_a_scheduler_that_is_not_there_is_named():
    with pytest.raises(EchoslideError, match="No Dask scheduler"):
        workers.cluster("nonsense://127.0.0.1")


def test_spots_that_look_invasive_are_offered_first(slide, monkeypatch):
    offered = [HotSpot((left, 0, left + 900, 900), 10 - number, 2) for number, left in enumerate((0, 1000, 2000))]

    def scored(scan):
        left, _, _ = scan.on_slide
        return TissueOpinion(0.5, 0.9 if left else 0.1, np.zeros((1, 1)))

    monkeypatch.setattr(spots, "opinion", scored)
    marked = spots.invasive_first(slide, offered)
    assert [(spot.count, invasive) for spot, invasive in marked.items()] == [(9, True), (8, True), (10, False)]
