"""What happens to an open slide when its upload, its scale or its file changes."""

import re

import numpy as np
import pytest
import tifffile
from playwright.sync_api import expect

from echoslide.core.samples.slide import PIECE, write_slide
from echoslide.core.samples.tissue import simulate_tissue

from ..reports.test_slide_bounds import DESCRIPTION, TRUTH
from .driver import Server, free_port

PIECES = [simulate_tissue(np.random.default_rng(1), 1, (PIECE, PIECE)).pixels]


def written(path, side=4):
    write_slide(path, PIECES, np.zeros((side, side), int), 0.25)
    return path


def analyse(user):
    user.press("Analyse the slide")
    user.sees("Review it")
    user.idle()


def test_a_refused_upload_leaves_the_open_slide(arrive, tmp_path):
    (tmp_path / "notes.txt").write_text("Not a slide")
    with tifffile.TiffFile(damaged := written(tmp_path / "damaged.tiff", 16)) as file:
        tiles = [offset for page in file.pages for offset in page.dataoffsets]
    with damaged.open("r+b") as file:
        for offset in tiles:
            file.seek(offset)
            file.write(bytes(100))
    incomplete = re.sub("<objectiveSettings>.*</objectiveSettings>|<device.*?/>", "", DESCRIPTION)
    tifffile.imwrite(tmp_path / "header.scn", TRUTH.pixels, tile=(256, 256), description=incomplete, metadata=None)
    refused = {"notes.txt": "not a slide of one file", "damaged.tiff": "damaged or cut short", "header.scn": "damaged"}
    with Server(tmp_path) as server:
        user = arrive("slides", at=server)
        user.upload(written(tmp_path / "first.tiff"))
        user.shown("first.tiff (uploaded)")
        for name, reason in refused.items():
            with user.page.expect_response(re.compile(name)):
                user.upload(tmp_path / name)
            user.sees(reason)
            assert [name.read_text() for name in tmp_path.glob("records/uploads/*/name")] == ["first.tiff"]
        analyse(user)
        user.upload(written(tmp_path / "second.tiff", 8))
        user.shown("second.tiff (uploaded)")
        assert len(list(tmp_path.glob("records/uploads/*"))) == 1


@pytest.fixture
def user(arrive, tmp_path):
    """With a slide of 2048 pixels a side open from the server's folder."""
    (tmp_path / "slides").mkdir()
    written(tmp_path / "slides/a.tiff")
    with Server(tmp_path, env={"ECHOSLIDE_SLIDES": str(tmp_path / "slides")}) as server:
        user = arrive("slides", at=server)
        user.choose("Or open one", "a.tiff")
        user.shown("a.tiff")
        yield user


def test_the_scale_can_be_changed_at_any_time_and_old_results_go(user):
    analyse(user)
    expect(user.metric("Tissue")).to_have_text("0.3")
    user.page.get_by_text("Change the scale").click()
    user.fill("Type the µm per pixel", "5")
    user.reads("chromosomes cannot be made out")
    expect(user.metric("Tissue")).to_have_text("0.3")
    user.fill("Type the µm per pixel", "0,5")
    for _ in ("at once", "when it is opened again"):
        user.sees("Analyse the slide")
        expect(user.page.get_by_test_id("stMetric")).to_have_count(0)
        assert (user.data("mmPerPx"), user.data("dots")) == ([0.0005, 0.0005], [])
        user.choose("Or open one", "a.tiff")
    analyse(user)
    expect(user.metric("Tissue")).to_have_text("1.0")
    user.press("Use the slide's own scale")
    assert user.data("mmPerPx") == pytest.approx([0.00025, 0.00025])


def test_a_slide_that_is_overwritten_shows_no_count_until_it_is_opened_again(user, tmp_path):
    analyse(user)
    written(tmp_path / "slides/a.tiff", 8)
    user.go("Thyroid")
    user.go("Whole slides")
    user.sees("changed since it was opened")
    expect(user.page.get_by_test_id("stMetric")).to_have_count(0)
    user.choose("Or open one", "a.tiff")
    user.sees("Analyse the slide")
    assert user.data("width") == 8 * PIECE


def test_a_cluster_that_does_not_answer_is_named_beside_resume(arrive, tmp_path):
    with Server(tmp_path, env={"ECHOSLIDE_SCHEDULER": f"tcp://127.0.0.1:{free_port()}"}) as server:
        user = arrive("slides", at=server)
        user.upload(written(tmp_path / "a.tiff"))
        user.shown("a.tiff (uploaded)")
        user.press("Analyse the slide")
        user.sees("No Dask scheduler answers")
        user.sees("Resume from 0%")
