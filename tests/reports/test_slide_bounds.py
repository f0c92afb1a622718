"""A slide whose scanned part lies within a larger canvas, as in MRXS and SCN files."""

import json

import numpy as np
import openslide
import pytest
import tifffile

import echoslide
from echoslide.core.imaging import geometry
from echoslide.core.imaging.io.slides import Slide
from echoslide.core.reports.export import export
from echoslide.core.reports.report import Chart
from echoslide.core.reports.tools import report_of
from echoslide.core.samples.tissue import simulate_tissue

LEFT, TOP, SIDE, CANVAS, NM_PER_PX = 1200, 720, 1024, 3000, 250
TRUTH = simulate_tissue(np.random.default_rng(5), 3, (SIDE, SIDE))
DESCRIPTION = f"""<?xml version="1.0"?>
<scn xmlns="http://www.leica-microsystems.com/scn/2010/10/01">
<collection sizeX="{CANVAS * NM_PER_PX}" sizeY="{CANVAS * NM_PER_PX}"><image>
<creationDate>2020-01-01T00:00:00.00Z</creationDate><device model="Leica SCN400" version="1"/>
<pixels><dimension sizeX="{SIDE}" sizeY="{SIDE}" r="0" ifd="0"/></pixels>
<view sizeX="{SIDE * NM_PER_PX}" sizeY="{SIDE * NM_PER_PX}" offsetX="{LEFT * NM_PER_PX}" offsetY="{TOP * NM_PER_PX}"/>
<scanSettings><objectiveSettings><objective>40</objective></objectiveSettings>
<illuminationSettings><numericalAperture>0.7</numericalAperture>
<illuminationSource>brightfield</illuminationSource></illuminationSettings>
</scanSettings></image></collection></scn>"""


@pytest.fixture
def scn(tmp_path):
    path, per_cm = tmp_path / "slide.scn", 1e7 / NM_PER_PX
    tifffile.imwrite(
        path, TRUTH.pixels, tile=(256, 256), description=DESCRIPTION, metadata=None,
        resolution=(per_cm, per_cm), resolutionunit="CENTIMETER",
    )  # fmt: skip
    with openslide.OpenSlide(path) as slide:
        assert [int(slide.properties[f"openslide.bounds-{axis}"]) for axis in "xy"] == [LEFT, TOP]
    return path


def assert_on_the_mitoses(places):
    assert len(places) >= 2
    assert geometry.distances(np.array(places), TRUTH.mitoses).min(axis=1).max() < 12


@pytest.mark.parametrize("part", ["slide", "hot spot"])
def test_geojson_starts_at_the_bounds_as_qupath_does(scn, part):
    result = echoslide.mitoses(scn)
    report = result.report if part == "slide" else report_of(result.case)
    features = json.loads(export(report, Chart(), "geojson").content)["features"]
    mitotic = [each for each in features if each["properties"]["classification"]["name"] == "mitotic"]
    assert_on_the_mitoses([np.mean(each["geometry"]["coordinates"][0], axis=0) for each in mitotic])


def test_the_command_gives_the_same_places(scn, run):
    (answer,) = run("mitosis", scn, "--json")[1]
    assert_on_the_mitoses([(each["x"], each["y"]) for each in answer["detections"] if each["class"] == "mitotic"])


def test_a_cut_lies_where_it_says(scn):
    cut = Slide.open(scn).within((100, 200, 500, 700)).as_scan()
    assert cut.on_slide == (100, 200, 1)
    assert np.array_equal(cut.pixels, TRUTH.pixels[200:700, 100:500])
