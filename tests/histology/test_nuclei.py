import cv2
import numpy as np
import pytest
import tifffile

from echoslide.core.histology.nuclei import apparent_um_per_px, scale_is_doubtful
from echoslide.core.imaging.scan import shrunk
from echoslide.core.samples import demo, tissue
from echoslide.core.training.datasets.data import rgb, rows

from ..slides import write_simulated

PINK, PURPLE = (235, 170, 210), (80, 50, 140)


@pytest.fixture(scope="module")
def field():
    return demo.field_scan("field", 5).pixels


def drawn_nuclei(um_per_px, side_px=1024):
    """Discs of 6 µm, 15 µm apart."""
    pixels = np.full((side_px, side_px, 3), PINK, np.uint8)
    step = 15 / um_per_px
    for centre in np.mgrid[step / 2 : side_px : step, step / 2 : side_px : step].reshape(2, -1).T:
        cv2.circle(pixels, (16 * centre).astype(int).tolist(), round(16 * 3 / um_per_px), PURPLE, -1, shift=4)
    return pixels


def doubted(pixels, stated):
    return scale_is_doubtful(apparent_um_per_px(pixels, stated), stated)


@pytest.mark.parametrize("stated", [0.25, 1])
@pytest.mark.parametrize("um_per_px", [0.1, 0.25, 0.5, 0.94, 2])
def test_drawn_nuclei_give_their_scale_whatever_is_stated(um_per_px, stated):
    assert apparent_um_per_px(drawn_nuclei(um_per_px), stated) == pytest.approx(um_per_px, rel=0.25)


@pytest.mark.parametrize("mitoses", [0, 5, 12])
def test_a_simulated_field_is_believed_at_its_own_scale(mitoses):
    apparent = apparent_um_per_px(demo.field_scan("field", mitoses).pixels, tissue.UM_PER_PX)
    assert apparent is not None and not scale_is_doubtful(apparent, tissue.UM_PER_PX)


def test_the_simulated_slide_is_believed_at_its_own_scale(tmp_path):
    write_simulated(tmp_path / "slide.tif", 5, 6)
    apparent = apparent_um_per_px(tifffile.imread(tmp_path / "slide.tif"), 2 * tissue.UM_PER_PX)
    assert apparent is not None and not scale_is_doubtful(apparent, 2 * tissue.UM_PER_PX)


def test_an_overview_is_doubted_at_the_scale_of_its_fields(field):
    overview = shrunk(field, 0.94 / 0.25)
    assert doubted(overview, 0.25)
    assert not doubted(overview, 0.94)


def test_a_40x_field_is_doubted_at_20x(field):
    assert doubted(field, 0.5)


def test_a_large_picture_of_the_same_tissue_has_the_same_scale(field):
    large = np.tile(field, (5, 4, 1))
    assert apparent_um_per_px(large, 1) == pytest.approx(apparent_um_per_px(field, 1), rel=0.15)


@pytest.mark.parametrize(
    "pixels",
    [
        np.full((600, 600, 3), 243, np.uint8),
        np.zeros((600, 600, 3), np.uint8),
        np.random.default_rng(0).normal(235, 4, (600, 600, 3)).clip(0, 255).astype(np.uint8),
        drawn_nuclei(0.25, 120),
        np.zeros((1, 900, 3), np.uint8),
    ],
    ids=["glass", "black", "noisy glass", "four nuclei", "one row"],
)
def test_too_few_nuclei_give_no_scale_and_no_doubt(pixels):
    assert apparent_um_per_px(pixels, 0.25) is None
    assert not scale_is_doubtful(None, 0.25)


@pytest.mark.parametrize("name", ["mitos14_fields", "brecahad_fields", "monuseg_nuclei"])
def test_real_fields_are_believed_until_their_scale_is_wrong(real_data, name):
    for row in rows(real_data / "histology", name, "train").sample(4, random_state=0).itertuples():
        pixels = rgb(row.path)
        assert not doubted(pixels, row.um_per_px), row.file
        assert doubted(pixels, 4 * row.um_per_px), row.file
        assert doubted(shrunk(pixels, 4), row.um_per_px), row.file
