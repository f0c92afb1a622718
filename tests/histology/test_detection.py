import numpy as np
import pytest

from echoslide.core.histology.detect import Survey, detect
from echoslide.core.histology.detection import context
from echoslide.core.histology.detection.blocks import NEAR_MISS
from echoslide.core.histology.detection.figures import centres
from echoslide.core.histology.detection.tissue import GLASS, TISSUE, TissueMap
from echoslide.core.imaging import geometry
from echoslide.core.imaging.scan import Scale, Scan
from echoslide.core.samples.tissue import simulate_tissue
from echoslide.core.training.datasets.artefacts import with_dirt

TRUTH = simulate_tissue(np.random.default_rng(11), 3, (600, 800))
MIDDLE = np.array([[100.0, 100.0]])


def scan(pixels):
    return Scan("field", pixels, Scale.square(0.00025, "test"))


def tissue_map(cells=None):
    return TissueMap(np.full((200, 200), TISSUE) if cells is None else cells, np.ones(2), 0.008**2)


def mimics(every):
    crowd = np.zeros((200, 200), np.uint8)
    crowd[::every, ::every] = 1
    return crowd


def test_four_times_the_mimics_make_about_a_quarter_of_the_odds():
    calibration = context.Calibration(per_crowding=-1)
    sparse, dense = (
        calibration.probabilities(np.array([0.5]), context.crowding(MIDDLE, mimics(every), tissue_map())).item()
        for every in (8, 4)
    )
    assert (dense / (1 - dense)) / (sparse / (1 - sparse)) == pytest.approx(0.25, abs=0.05)


def test_only_the_neighbourhood_is_context():
    crowd, far, near = mimics(8), mimics(8), mimics(8)
    far[:, 101 + context.REACH_CELLS :] = 1
    near[:, 100 + context.REACH_CELLS :] = 1
    usual, with_far, with_near = (context.crowding(MIDDLE, each, tissue_map()).item() for each in (crowd, far, near))
    assert usual == with_far < with_near


def test_glass_beside_a_figure_does_not_make_its_tissue_look_quiet():
    cells, crowd = np.full((200, 200), TISSUE), mimics(4)
    whole = context.crowding(MIDDLE, crowd, tissue_map(cells))
    cells[:, 104:], crowd[:, 104:] = GLASS, 0
    assert context.crowding(MIDDLE, crowd, tissue_map(cells)) == pytest.approx(whole, abs=0.15)


def test_tissue_with_no_mimics_earns_a_limited_trust():
    none, few = (context.crowding(MIDDLE, crowd, tissue_map()) for crowd in (mimics(200), mimics(25)))
    assert none == few > -1.5


def test_context_crosses_the_cuts_between_blocks():
    pixels = TRUTH.pixels.copy()
    rng = np.random.default_rng(0)
    for x, y in rng.integers(30, 570, (60, 2)):  # lymphocytes
        pixels[geometry.fill(geometry.ellipse((x, y), rng.uniform(7, 13, 2)), pixels.shape[:2])] = (70, 30, 110)
    whole, cut = (Survey(scan(pixels), least=0, side_cells=side).finish() for side in (96, 5))
    assert sum(examined.crowd.any() for examined in cut.done.values()) > 3
    assert [figure.score for figure in cut.figures()] == pytest.approx([figure.score for figure in whole.figures()])


@pytest.mark.parametrize("model", ["fast", "imfrcnn"])
def test_what_is_offered_is_best_first_and_no_fainter_than_a_near_miss(model):
    survey = Survey(scan(TRUTH.pixels), model).finish()
    scores = [figure.score for figure in survey.figures()]
    assert scores == sorted(scores, reverse=True)
    assert scores[-1] >= NEAR_MISS
    survey.least = (scores[1] + scores[2]) / 2
    assert len(survey.figures()) == 2


def test_dust_and_pigment_are_not_counted():
    rng, pixels = np.random.default_rng(3), TRUTH.pixels
    grid = np.mgrid[60:800:110, 60:600:110].reshape(2, -1).T
    specks = grid[geometry.distances(grid, TRUTH.mitoses).min(axis=1) > 80]
    for speck in specks:
        pixels = with_dirt(pixels, speck, 0.25, rng)
    counted = centres(detect(scan(pixels)).mitoses())
    assert len(specks) > 25
    assert (geometry.distances(counted, specks).min(axis=1) < 30).sum() <= 1
    assert geometry.distances(TRUTH.mitoses, counted).min(axis=1).max() < 16
