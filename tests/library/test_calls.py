import io
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import echoslide
from echoslide import EchoslideError
from echoslide.core.imaging import geometry
from echoslide.core.samples import demo
from echoslide.core.settings import settings

from .. import examples
from ..slides import write_simulated

NECK, CLICKS = demo.neck_scan("neck", 1, 0)
GREY = NECK.pixels[..., 0]


def shown(result):
    assert len(repr(result)) < 120
    return Image.open(io.BytesIO(result._repr_png_()))


def test_pcos_gives_what_the_command_gives(run, saved):
    path = saved(examples.ovary_scan().pixels)
    (answer,) = run("pcos", path, "--mm-per-px", 0.23, "--json")[1]
    result = echoslide.pcos(path, mm_per_px=0.23)
    table = result.to_frame()
    assert table.kind.tolist() == ["follicle"] * 14 + ["ovary"]
    assert table.diameter_mm[:14].tolist() == pytest.approx([f["diameter_mm"] for f in answer["follicles"]], abs=0.001)
    assert result.case.conclusion().morphology == answer["morphology"] == "polycystic"
    assert echoslide.pcos(path, 0.23, guideline="rotterdam").case.conclusion().morphology == "cannot_assess"
    assert shown(result).size == (280, 280)


def test_mitoses_gives_what_the_command_gives(run, saved):
    path = saved(examples.field_scan().pixels)
    (answer,) = run("mitosis", path, "--um-per-px", 0.25, "--json")[1]
    result = echoslide.mitoses(str(path), um_per_px=0.25)
    assert result.to_frame().score.tolist() == pytest.approx([d["score"] for d in answer["detections"]], abs=0.001)
    assert result.case.count.mitoses == answer["mitoses"] == 2
    assert (np.asarray(shown(result)) != examples.field_scan().pixels).any()
    assert list(echoslide.mitoses(path, 0.25, model="imfrcnn").report.summary.versions) == ["imfrcnn"]


def test_outline_gives_what_the_command_gives(run, saved):
    path = saved(NECK.pixels)
    clicks = " ".join(f"{x},{y}" for x, y in CLICKS)
    (answer,) = run("contour", path, "--clicks", clicks, "--mm-per-px", 0.1, "--json")[1]
    result = echoslide.outline(path, CLICKS.tolist(), mm_per_px=0.1)
    assert result.to_frame().area_mm2.tolist() == pytest.approx([answer["area_mm2"]], abs=0.001)
    assert shown(result).size == (NECK.width, NECK.height)


@pytest.mark.parametrize(("tiles", "has_hot_spot"), [((8, 10), True), ((4, 4), False)])
def test_a_whole_slide_gives_its_mitoses_in_its_own_pixels_and_a_case_to_review(tmp_path, tiles, has_hot_spot):
    drawn = write_simulated(tmp_path / "slide.tiff", *tiles)
    result = echoslide.mitoses(tmp_path / "slide.tiff")
    found = result.to_frame().query("kind == 'mitotic'")[["x", "y"]].to_numpy()
    assert len(found) == len(drawn) > 0
    assert geometry.distances(drawn, found).min(axis=1).max() < 8
    spot = result.detections.hot_spot()
    assert (spot is not None) == has_hot_spot
    assert result.case.count.mitoses == (spot.count if spot else len(drawn))
    assert max(shown(result).size) <= 1400
    assert not settings().home.exists()


def test_no_findings_give_an_empty_table_with_its_columns():
    result = echoslide.pcos(NECK.pixels)
    assert repr(result) == "<Cannot assess (no findings)>"
    assert result.to_frame().query("kind == 'follicle'").empty


@pytest.mark.parametrize(
    "array",
    [
        GREY,
        GREY[..., None],
        np.asfortranarray(NECK.pixels),
        np.dstack([NECK.pixels, np.full_like(GREY, 255)]),
        GREY.astype(np.int64),
        GREY / 255,
        GREY.astype(np.uint16) * 257,
        NECK.pixels.astype(np.uint16) * 257,
    ],
    ids=lambda array: f"{array.dtype} {array.shape}",
)
def test_each_kind_of_array_gives_the_same_picture(array):
    scan = echoslide.outline(array, CLICKS).case.pictures[1].scan
    assert np.array_equal(scan.pixels, NECK.pixels)
    assert not np.shares_memory(scan.pixels, array)


def test_deep_colour_keeps_the_order_of_its_channels():
    pixels = examples.field_scan().pixels
    case = echoslide.mitoses(pixels.astype(np.uint16) * 257, 0.25).case
    assert np.array_equal(case.pictures[1].scan.pixels, pixels)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: echoslide.pcos("missing.png"), "Check its path"),
        (lambda: echoslide.mitoses("missing.svs", 0.25), "Check its path"),
        (lambda: echoslide.pcos([[1, 2], [3, 4]]), "not a list"),
        (lambda: echoslide.pcos(NECK.pixels.transpose(2, 0, 1)), "is not an image"),
        (lambda: echoslide.pcos(GREY.ravel()), "is not an image"),
        (lambda: echoslide.pcos(GREY[:0]), "only 440 x 0 pixels"),
        (lambda: echoslide.pcos(GREY.astype(float)), "floats from 0 to 1"),
        (lambda: echoslide.pcos(GREY * np.nan), "floats from 0 to 1"),
        (lambda: echoslide.pcos(GREY > 100), "bool values"),
        (lambda: echoslide.pcos(GREY, 0), "above zero"),
        (lambda: echoslide.pcos(GREY, "0,15"), "above zero"),
        (lambda: echoslide.pcos(GREY, guideline=2023), "guideline must be one of '2023'"),
        (lambda: echoslide.pcos(GREY, pane="top"), "pane must be"),
        (lambda: echoslide.pcos(examples.field_scan().pixels), "stained section"),
        (lambda: echoslide.mitoses(examples.field_scan().pixels), "no scale"),
        (lambda: echoslide.mitoses(GREY, 0.25), "not look like an H&E"),
        (lambda: echoslide.mitoses(GREY, 0.25, model="best"), "model must be"),
        (lambda: echoslide.outline(GREY, CLICKS[:2]), "at least three"),
        (lambda: echoslide.outline(GREY, []), "pairs of numbers"),
        (lambda: echoslide.outline(GREY, "90,80 170,80 130,150"), "pairs of numbers"),
        (lambda: echoslide.outline(GREY, CLICKS * 10), "outside"),
    ],
)
def test_what_cannot_be_used_is_refused_with_the_reason(call, cause):
    with pytest.raises(EchoslideError, match=cause):
        call()


def test_the_package_imports_nothing_until_it_is_used_and_never_streamlit():
    program = """
import sys
import echoslide
assert echoslide.__version__ and "numpy" not in sys.modules
from echoslide.core.samples import demo
neck, clicks = demo.neck_scan("neck", 1, 0)
field = demo.field_scan("field", 1).pixels
for result in echoslide.pcos(neck.pixels), echoslide.outline(neck.pixels, clicks), echoslide.mitoses(field, 0.25):
    repr(result), result.to_frame(), result._repr_png_()
print(sorted({"streamlit", "tensorflow", "sqlalchemy"} & sys.modules.keys()))
"""
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=Path(__file__).parents[2], capture_output=True, text=True
    )
    assert done.stdout == "[]\n", done.stderr
