import numpy as np
import pytest
from scipy import optimize, stats

from echoslide.core.imaging import geometry
from echoslide.core.imaging.io.pictures import as_rgb
from echoslide.core.samples.neck import simulate_neck
from echoslide.core.samples.speckle import envelope
from echoslide.core.thyroid import classifiers, reflectivity, windows
from echoslide.core.thyroid.lobe import Lobe

NECK = simulate_neck(2, 0)


@pytest.mark.parametrize("side", [96, 400])
def test_known_reflectivity_is_recovered_from_speckle(side):
    truth = np.where(np.arange(side) < side // 2, 400.0, 2500.0) * np.ones((side, 1))
    found = reflectivity.reflectivity(envelope(truth, np.random.default_rng(0), None))
    away_from_the_step = np.abs(np.arange(side) - side / 2) > 6
    assert np.median(np.abs(found / truth - 1)[:, away_from_the_step]) < 0.12
    assert np.median(found[:, : side // 3]) == pytest.approx(400, rel=0.06)


def test_newton_reaches_the_minimum_that_a_general_solver_finds():
    y = envelope(np.linspace(300, 3000, 12) * np.ones((10, 1)), np.random.default_rng(1), None).astype(float)

    def stated_energy(flat):
        f = flat.reshape(y.shape)
        above, left = np.diff(f, axis=0, prepend=f[:1]), np.diff(f, axis=1, prepend=f[:, :1])
        return (y**2 / 2 * np.exp(-f) + f + reflectivity.ALPHA * np.sqrt(above**2 + left**2 + reflectivity.EPS)).sum()

    slow = optimize.minimize(stated_energy, np.full(y.size, 7.0), method="BFGS")
    found = np.log(reflectivity.reflectivity(y)).ravel()
    assert stated_energy(found) == pytest.approx(slow.fun, rel=1e-5)
    assert found == pytest.approx(slow.x, abs=0.03)


@pytest.mark.parametrize("colour", [(255, 255, 0), (255, 255, 255)])
def test_six_windows_lie_in_the_gland_and_off_the_calipers(colour):
    pixels = as_rgb(NECK.grey // 2)
    x, y = NECK.lobe.mean(axis=0).astype(int)
    pixels[y, x - 6 : x + 7] = pixels[y - 6 : y + 7, x] = colour
    lobe = Lobe.cut(pixels, NECK.lobe)
    found = windows.describe(lobe)
    assert (found.features.shape, found.side) == ((6, 9), 32)
    for left, top in found.corners:
        window = np.s_[top : top + 32, left : left + 32]
        assert (lobe.depth[window] > 0).all()
        assert lobe.pixels[window].max() < 255


@pytest.mark.parametrize(("radius", "side"), [(20, 24), (13, 16), (8, 0)])
def test_a_small_gland_gets_the_windows_that_fit(radius, side):
    assert (
        windows.describe(Lobe.cut(as_rgb(NECK.grey // 2), geometry.ellipse((215, 178), (radius, radius)))).side == side
    )


def test_features_follow_the_direction_and_scale_of_stripes():
    stripes = np.tile(np.uint8([60, 100]), (200, 100))
    features = windows.describe(Lobe.cut(as_rgb(stripes), geometry.ellipse((100, 100), (80, 60), count=200))).features[
        0
    ]
    assert features[1:4] == pytest.approx((400, 0, 0), abs=1e-6)
    along_the_stripes, diagonal, across, other_diagonal = features[4:8]
    # The window's 32 columns, each 20 off the mean, lie in a projection as long as its diagonal.
    assert (along_the_stripes, across) == pytest.approx((20 * np.sqrt(32 / 46), 0), abs=1e-6)
    assert max(diagonal, other_diagonal) < along_the_stripes / 10
    assert features[8] == pytest.approx(120, abs=0.1)


@pytest.mark.parametrize("classifier", ["map", "knn", "ks", "kl"])
@pytest.mark.parametrize("kept", ["all", "pca", "radon_wavelet"])
def test_each_classifier_separates_distinct_people(classifier, kept):
    rng = np.random.default_rng(0)
    people = np.exp(np.arange(2, 6)[:, None, None] + rng.normal(0, 0.05, (4, 7, 9)))
    scores = classifiers.window_scores(
        classifier, people[:, :6].reshape(-1, 9), np.repeat(range(4), 6), people[:, 6], kept
    )
    assert scores.argmax(axis=1).tolist() == [0, 1, 2, 3]


def test_the_rayleigh_distances_match_numerical_ones():
    y, probe, gallery = np.linspace(0.01, 400, 40_000), stats.rayleigh(scale=20), stats.rayleigh(scale=30)
    ks, kl = (
        -classifiers.window_scores(name, np.full((1, 9), 900.0), np.array([0]), np.full((1, 9), 400.0)).item()
        for name in ("ks", "kl")
    )
    assert ks == pytest.approx(np.abs(probe.cdf(y) - gallery.cdf(y)).max(), rel=1e-4)
    assert kl == pytest.approx(stats.entropy(gallery.pdf(y), probe.pdf(y)), rel=1e-3)


def test_kullback_leibler_runs_from_the_enrolled_to_the_probe():
    people = np.repeat([[100.0], [380.0]], 9, axis=1)
    assert classifiers.window_scores("kl", people, np.arange(2), np.full((1, 9), 200.0)).argmax() == 0


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("classifier", ["map", "knn"])
@pytest.mark.parametrize("kept", ["all", "pca"])
@pytest.mark.parametrize("owners", [[0], [0, 0], [0, 1], [0, 0, 1, 1, 1, 1, 1, 1]])
def test_a_gallery_of_very_few_windows_still_ranks(classifier, kept, owners):
    owners = np.array(owners)
    gallery = np.exp(3 + owners[:, None] + np.random.default_rng(0).normal(0, 0.05, (len(owners), 9)))
    scores = classifiers.window_scores(classifier, gallery, owners, gallery, kept)
    assert np.isfinite(scores).all()
    assert scores.argmax(axis=1).tolist() == owners.tolist()


def test_map_still_orders_people_who_are_all_far_from_the_probe():
    rng = np.random.default_rng(0)
    people = np.exp(np.repeat([3, 3.1, 3.2], 6)[:, None] + rng.normal(0, 0.001, (18, 9)))
    (scores,) = classifiers.window_scores("map", people, np.repeat(range(3), 6), np.full((1, 9), 500.0))
    assert -np.inf < scores[0] < scores[1] < scores[2]


def test_one_window_has_three_components_to_plot():
    window = np.arange(1.0, 10)[None]
    assert classifiers.Projection.fit(window)(window).tolist() == [[0, 0, 0]]
