"""A slide whose file changes, and an analysis that fails."""

import shutil
import time

import numpy as np
import pytest

import echoslide
from echoslide.core.errors import EchoslideError
from echoslide.core.histology.detect import Survey, cut_field
from echoslide.core.histology.slides import cluster, workers
from echoslide.core.histology.slides.job import Job
from echoslide.core.imaging.io.slide_files import other_parts
from echoslide.core.imaging.io.slides import Slide
from echoslide.core.records import surveys
from echoslide.core.records.store import Store
from echoslide.core.samples.slide import PIECE, write_slide
from echoslide.core.samples.tissue import UM_PER_PX, simulate_tissue

from ..browser.driver import free_port
from ..dask_cluster import dask_cluster


@pytest.fixture
def write(tmp_path):
    """Writes over one file. Its tiles are not compressed, so each version has them at the same places."""

    def with_mitoses(count):
        piece = simulate_tissue(np.random.default_rng(count), count, (PIECE, PIECE)).pixels
        write_slide(tmp_path / "slide.tiff", [piece], np.zeros((4, 4), int), UM_PER_PX, compression=None)
        return tmp_path / "slide.tiff"

    return with_mitoses


def ended(job, executor=None):
    job.start(lambda: job.survey.run(executor))
    while job.running:
        time.sleep(0.01)
    return job


def test_a_slide_that_is_overwritten_midway_gives_no_count_and_keeps_no_block_of_the_other(write):
    slide, store = Slide.open(write(0)), Store.at()
    blocks = surveys.run(store, Survey(slide, side_cells=4))
    kept = Survey(slide, side_cells=4)
    next(blocks)
    write(1)
    with pytest.raises(EchoslideError, match="changed since it was opened"):
        list(blocks)
    surveys.recall(store, kept)
    assert 0 < len(kept.done) < len(kept.blocks)
    assert kept.detections().mitoses() == []


def test_the_call_and_the_command_refuse_a_slide_that_is_overwritten(write, run, monkeypatch):
    path, reader = write(0), Slide.reader

    def overwritten_first(slide, box):
        write(1)
        return reader(slide, box)

    monkeypatch.setattr(Slide, "reader", overwritten_first)
    with pytest.raises(EchoslideError, match="changed since it was opened"):
        echoslide.mitoses(path)
    status, (answer,) = run("mitosis", path, "--json")
    assert (status, "changed since it was opened" in answer["error"]) == (1, True)


def test_marks_are_not_laid_on_the_pixels_of_another_slide(write):
    slide = Slide.open(write(1))
    found = Survey(slide).finish().detections()
    write(0)
    with pytest.raises(EchoslideError, match="changed since it was opened"):
        cut_field(slide, found, (0, 0, slide.width, slide.height))
    slide.path.unlink()
    with pytest.raises(EchoslideError, match="has been removed"):
        slide.overview()


def test_a_dicom_slide_changes_with_any_file_of_its_series_and_with_no_other(real_data, tmp_path):
    import pydicom

    level = pydicom.dcmread(shutil.copy(real_data / "formats/slides/sm_image.dcm", tmp_path / "level.dcm"))
    level.ImageType[2], level.SOPInstanceUID = "LOCALIZER", pydicom.uid.generate_uid()
    level.save_as(tmp_path / "part.dcm")
    (tmp_path / "notes.txt").write_text("One")
    slide = Slide.open(tmp_path / "level.dcm")
    (tmp_path / "notes.txt").write_text("Another")
    assert slide.overview().width == slide.width
    level.save_as(tmp_path / "part.dcm")
    assert Slide.open(slide.path).digest != slide.digest
    with pytest.raises(EchoslideError, match="changed since it was opened"):
        slide.overview()


@pytest.mark.parametrize(
    ("fault", "reason"), [(MemoryError, "out of memory"), (ZeroDivisionError, "ZeroDivisionError")]
)
def test_any_failure_of_a_job_has_a_reason_and_it_can_go_on(write, monkeypatch, fault, reason):
    def fail(*_):
        raise fault

    job = Job(Survey(Slide.open(write(0))))
    with monkeypatch.context() as patch:
        patch.setattr("echoslide.core.histology.detect.examine", fail)
        assert reason in ended(job).error
    assert (ended(job).error, job.share_done) == (None, 1)


def test_a_job_goes_on_once_its_scheduler_is_back(write):
    job, port = Job(Survey(Slide.open(write(0)), side_cells=4)), free_port()
    with dask_cluster(1, port) as (address, (_, scheduler)):
        executor = workers.cluster(address)
        blocks = job.survey.run(executor)
        next(blocks)
        scheduler.kill()
        with pytest.raises(EchoslideError, match="scheduler"):
            list(blocks)
        assert "No Dask scheduler" in ended(job, executor).error
        with dask_cluster(1, port):
            assert (ended(job, executor).error, job.share_done) == (None, 1)


def test_a_cluster_that_has_lost_every_worker_is_not_waited_for(write, monkeypatch):
    monkeypatch.setattr(cluster, "PATIENCE_SECONDS", 2)
    with dask_cluster(1) as (address, (worker, _)):
        executor = workers.cluster(address)
        worker.kill()
        worker.wait()
        assert "worker" in ended(Job(Survey(Slide.open(write(0)))), executor).error
        with pytest.raises(EchoslideError, match="has no worker"):
            workers.cluster(address)


def test_the_parts_of_mrxs_and_vms_slides_are_known(tmp_path):
    (tmp_path / "a").mkdir()
    for name in ("Data0000.dat", "Slidedat.ini", ".DS_Store"):
        (tmp_path / "a" / name).touch()
    parts = other_parts(tmp_path / "a.mrxs", {"openslide.vendor": "mirax"})
    assert parts == [tmp_path / "a/Data0000.dat", tmp_path / "a/Slidedat.ini"]
    vms = {"openslide.vendor": "hamamatsu", "hamamatsu.ImageFile(1,0)": "b.jpg", "hamamatsu.SourceLens": "40"}
    assert other_parts(tmp_path / "a.vms", vms) == [tmp_path / "b.jpg"]
