import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.interpolate import CubicSpline

from echoslide.core.contour import clicks, gvf, illustrate, snake
from echoslide.core.contour.fit import Seed, as_hints, fit_contour
from echoslide.core.errors import EchoslideError
from echoslide.core.imaging import geometry
from echoslide.core.samples.clicks import simulated_clicks
from echoslide.core.samples.neck import simulate_neck
from echoslide.core.samples.speckle import b_mode

TRUTH = geometry.ellipse((290, 90), (80, 45), 0.3, 200)
SCAN = b_mode(np.where(geometry.fill(TRUTH, (240, 420)), -26.0, -12.0), np.random.default_rng(0), (1.5, 0.7))
CLICKS = simulated_clicks(TRUTH, np.random.default_rng(1), 6, 0.05)


def dice(outline, truth=TRUTH, shape=SCAN.shape):
    return geometry.dice(geometry.fill(outline, shape), geometry.fill(truth, shape))


def miss(outline, points):
    return max(abs(geometry.depth_inside(outline, point)) for point in points)


@pytest.mark.parametrize(("method", "least"), [("learned", 0.96), ("gvf", 0.92)])
def test_an_off_centre_ellipse_is_recovered(method, least):
    contour = fit_contour(SCAN, as_hints(CLICKS), method)
    assert dice(contour.outline) > max(least, dice(clicks.spline(CLICKS)))
    assert contour.steps.evolution.converged
    assert len(illustrate.steps(contour)) == 6


def test_the_flow_alone_draws_a_distant_snake_to_the_edge():
    radius = np.hypot(*(np.indices((128, 128), np.float32) - 64))
    field = gvf.flow(np.exp(-((radius - 30) ** 2) / 8), sweeps=300)
    found = snake.evolve(geometry.ellipse((60, 66), (42, 38)), 6 * field, 0 * radius, snake.Snake(0.02, 1))
    assert found.converged
    assert np.hypot(*(found.stages[-1] - 64).T) == pytest.approx(30, abs=0.6)


def test_a_snake_that_keeps_moving_says_so():
    outward = np.full((128, 128), 0.1)
    assert not snake.evolve(
        geometry.ellipse((64, 64), (10, 10)), np.zeros((128, 128, 2)), outward, snake.Snake(0, 1)
    ).converged


@given(st.permutations(range(6)), st.lists(st.integers(0, 5), max_size=8))
def test_order_and_doubling_do_not_matter(order, doubled):
    outline = fit_contour(SCAN, as_hints(CLICKS[[*order, *doubled]])).outline
    assert dice(outline, fit_contour(SCAN, as_hints(CLICKS)).outline) > 0.99


def test_a_region_cut_by_the_image_edge_is_outlined_up_to_it():
    part = SCAN[:, :330]
    outline = fit_contour(part, as_hints(np.minimum(geometry.resample(TRUTH, 7), (330, 999)))).outline
    assert outline[:, 0].max() <= 329.5
    assert dice(outline, shape=part.shape) > 0.94


@pytest.mark.parametrize("method", ["learned", "gvf"])
@pytest.mark.parametrize("dragged", [True, False])
@pytest.mark.parametrize("stretch", [0.7, 1.35])
def test_a_pin_is_passed_through_and_the_far_side_stays(method, dragged, stretch):
    seeds = as_hints(CLICKS)
    before = fit_contour(SCAN, seeds, method).outline
    pin = tuple((290, 90) + stretch * (CLICKS[0] - (290, 90)))
    after = fit_contour(
        SCAN, [Seed(seeds[0].hint, pin), *seeds[1:]] if dragged else [*seeds, Seed(pin=pin)], method
    ).outline
    assert miss(after, [pin]) < 0.01
    apart = np.hypot(*(after - pin).T)
    assert miss(before, after[apart > np.percentile(apart, 75)]) < 0.15
    assert not geometry.crosses_itself(after)


@pytest.mark.parametrize("count", [10, 12, 40])
def test_careful_clicks_are_not_overruled_even_against_the_edge(count):
    points = geometry.resample(geometry.ellipse((280, 95), (55, 65)), count)
    assert miss(fit_contour(SCAN, as_hints(points)).outline, points) < 0.01


def test_a_simulated_lobe_is_outlined():
    neck = simulate_neck(3, 0)
    seeds = as_hints(simulated_clicks(neck.lobe, np.random.default_rng(0), 6, 0.04))
    assert dice(fit_contour(neck.grey, seeds).outline, neck.lobe, neck.grey.shape) > 0.93


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "three"),
        ("10,10 90,90 10,10", "three"),
        ("10,10 50,50 90,91", "line"),
        ("10,10 13,10 12,14", "close together"),
        ("10,10 50,90 900,10", "outside"),
        ("10,10 50,90 nan,10", "outside"),
        ("10,5,20,5 50,90 90,10", "not two numbers"),
    ],
)
def test_unusable_clicks_get_a_message(text, cause):
    with pytest.raises(EchoslideError, match=cause):
        fit_contour(SCAN, as_hints(clicks.parse_clicks(text)))


@given(st.lists(st.tuples(st.floats(0, 419), st.floats(0, 239), st.booleans()), min_size=3, max_size=16))
def test_any_clicks_give_an_outline_or_a_message(points):
    try:
        outline = fit_contour(SCAN, [Seed(pin=(x, y)) if pin else Seed((x, y)) for x, y, pin in points]).outline
    except EchoslideError:
        return
    assert np.isfinite(outline).all()
    assert geometry.area(outline) > 0


@given(st.lists(st.tuples(st.floats(0, 1e4), st.floats(0, 1e4))), st.sampled_from([",", ", ", " , "]))
def test_clicks_are_read_back_as_written(points, comma):
    assert clicks.parse_clicks("  ".join(f"{x}{comma}{y}" for x, y in points)).tolist() == [list(p) for p in points]


@pytest.mark.parametrize("count", [2, 3, 4, 7, 60])
def test_the_spline_is_scipys_periodic_cubic(count):
    points = np.random.default_rng(count).uniform(0, 300, (count, 2))
    along = geometry.arc_lengths(points)
    expected = CubicSpline(along, [*points, points[0]], bc_type="periodic")(np.arange(100) * along[-1] / 100)
    assert clicks.spline(points) == pytest.approx(expected)


def test_pins_on_another_scan_do_not_reuse_this_ones_far_side():
    necks = [simulate_neck(person, 0) for person in (1, 2)]
    hints = as_hints(geometry.resample(necks[0].lobe, 6))
    for neck in necks:
        pinned = fit_contour(neck.grey, [*hints, Seed(pin=tuple(necks[0].lobe[8]))])
        assert pinned.unpinned == pytest.approx(fit_contour(neck.grey, hints).outline)
