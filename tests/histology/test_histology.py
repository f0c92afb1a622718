from dataclasses import replace

import cv2
import numpy as np
import pytest

from echoslide.core.errors import EchoslideError
from echoslide.core.histology.case import HistologyCase
from echoslide.core.histology.counting.hot_spots import SEARCH_STEP_CELLS, SpotSearch
from echoslide.core.histology.detect import Survey, detect
from echoslide.core.histology.detection.figures import centres, strongest_apart
from echoslide.core.histology.detection.tissue import TissueMap
from echoslide.core.histology.opinion import opinion
from echoslide.core.imaging import geometry
from echoslide.core.imaging.scan import Scale, Scan
from echoslide.core.review.edits import RemovePicture
from echoslide.core.samples import demo
from echoslide.core.samples.tissue import simulate_tissue

TRUTH = simulate_tissue(np.random.default_rng(11), 3, (600, 800))


def scan(pixels=TRUTH.pixels, um=0.25):
    return Scan("field", pixels, Scale.square(um / 1000, "test"))


@pytest.fixture(scope="module")
def field():
    return detect(scan())


@pytest.mark.parametrize("um", [0.2, 0.25, 0.55])
def test_known_mitoses_are_found_at_any_supported_scale(um):
    zoom = 0.25 / um
    found = detect(scan(cv2.resize(TRUTH.pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA), um))
    assert len(found.mitoses()) == 3
    assert geometry.distances(TRUTH.mitoses, centres(found.mitoses()) / zoom).min(axis=1).max() * 0.25 < 4
    assert found.tissue.area_mm2 == pytest.approx(0.2 * 0.15, rel=0.02)


def test_the_samples_read_sensibly():
    assert [len(detect(make(name)).mitoses()) for name, make in demo.FIELDS.items()] == [5, 0, 11]


@pytest.mark.parametrize("um", [0.2, 0.25, 0.33, 0.5])
def test_where_blocks_are_cut_does_not_matter(um):
    def found(side_cells):
        survey = Survey(
            scan(cv2.resize(TRUTH.pixels, None, fx=0.25 / um, fy=0.25 / um), um), least=0.01, side_cells=side_cells
        )
        list(survey.run())
        return len(survey.blocks), survey.detections()

    (one, whole), (many, cut) = found(96), found(5)
    assert (one, many > 12, len(cut.mitoses())) == (1, True, 3)
    assert centres(cut.figures) == pytest.approx(centres(whole.figures), abs=0.02)
    assert cut.tissue.area_mm2 == pytest.approx(whole.tissue.area_mm2)


def test_imfrcnn_finds_and_outlines_the_known_mitoses():
    found = detect(scan(), "imfrcnn").mitoses()
    assert geometry.distances(TRUTH.mitoses, centres(found)).min(axis=1).max() * 0.25 < 4
    assert len(found) <= 4
    assert all(15 < geometry.area(figure.outline) * 0.25**2 < 120 for figure in found)


def test_a_scale_in_the_wrong_unit_is_refused_in_the_unit_that_was_typed():
    with pytest.raises(EchoslideError, match="0.00025 µm per pixel. Check the scale's unit"):
        scan(um=0.00025)


def test_the_halves_of_a_telophase_count_once():
    assert strongest_apart(np.array([(0, 0), (36, 0), (100, 0)]), np.array([0.7, 0.9, 0.8]), 0.25) == [1, 2]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (scan(um=1), "cannot be made out"),
        (scan(um=0.025), "unit"),
        (Scan("x", TRUTH.pixels), "no scale"),
        (scan(demo.neck_scan("x", 1, 0)[0].pixels), "not look like an H&E"),
        (scan(np.full((300, 300, 3), 240, np.uint8)), "not look like an H&E"),
    ],
)
def test_what_cannot_be_counted_is_refused(given, cause):
    with pytest.raises(EchoslideError, match=cause):
        detect(given)


@pytest.mark.parametrize(
    ("spoil", "not_assessed"),
    [
        (lambda part: np.full_like(part, 243), 0),
        (lambda part: cv2.GaussianBlur(part, (0, 0), 8), 0.045),
        (lambda part: part * (0.15, 0.7, 0.5), 0.045),
    ],
    ids=["glass", "blur", "green ink"],
)
def test_only_sharp_clean_tissue_is_counted(spoil, not_assessed):
    pixels = demo.field_scan("x", 0).pixels.copy()
    pixels[:, 700:] = spoil(pixels[:, 700:])
    tissue = detect(scan(pixels)).tissue
    assert (tissue.area_mm2, tissue.not_assessed_mm2) == pytest.approx((0.045, not_assessed), abs=0.013)


def test_overlapping_fields_are_noticed():
    other = simulate_tissue(np.random.default_rng(12), 0, (600, 800)).pixels
    case = HistologyCase().added(scan(TRUTH.pixels[:, :600])).added(scan(other)).added(scan(TRUTH.pixels[30:, 200:]))
    assert case.overlaps == [(1, 3)]
    assert case.decided(RemovePicture(3)).overlaps == []


@pytest.mark.parametrize("seed", range(3))
def test_the_three_hot_spots_are_those_of_a_brute_force_search(seed):
    rng = np.random.default_rng(seed)
    cells = (cv2.GaussianBlur(rng.normal(size=(60, 90)), (0, 0), 5) > -0.03).astype(np.uint8)
    places = rng.permutation(np.argwhere(cells))[:80]
    squares = []
    for row, column in np.argwhere(cells[::SEARCH_STEP_CELLS, ::SEARCH_STEP_CELLS]) * SEARCH_STEP_CELLS:
        for reach in range(1, 91):
            top, left, bottom, right = (
                max(row - reach, 0),
                max(column - reach, 0),
                min(row + reach, 60),
                min(column + reach, 90),
            )
            if (held := cells[top:bottom, left:right].sum()) >= 256:
                inside = sum(top <= y < bottom and left <= x < right for y, x in places)
                squares.append((inside / held, (left, top, right, bottom), inside))
                break
    expected = []
    for _, box, inside in sorted(squares, key=lambda square: -square[0]):
        if all(box[2] <= b[0] or box[0] >= b[2] or box[3] <= b[1] or box[1] >= b[3] for b, _ in expected):
            expected.append((box, inside))
    spots = SpotSearch(TissueMap(cells, np.ones(2), 2 / 256), places[:, ::-1].astype(float)).best(3)
    assert [(spot.box, spot.count) for spot in spots] == expected[:3]


def test_the_tissue_score_lies_within_its_map_and_has_an_uncertain_band():
    found = opinion(scan())
    assert found.heat.min() < found.score < found.heat.max()
    assert [replace(found, score=score).reading for score in (0.1, 0.5, 0.9)] == [
        "more like the benign examples",
        "uncertain",
        "more like the malignant examples",
    ]
