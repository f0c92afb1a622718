import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage.draw import polygon2mask

from echoslide.core.contour.measure import diameters, measure
from echoslide.core.imaging import geometry, marks
from echoslide.core.imaging.geometry.crop import Crop
from echoslide.core.imaging.io.pictures import as_rgb
from echoslide.core.imaging.scan import Scale
from echoslide.core.samples.neck import simulate_neck

ellipses = st.builds(
    lambda x, y, a, b, angle: geometry.ellipse((x + 0.013, y + 0.017), (a, b), angle, 200),
    *(st.floats(low, high) for low, high in ((60, 140), (50, 70), (10, 45), (10, 45), (0, 3))),
)


@given(ellipses)
def test_filling_agrees_with_scikit_image(outline):
    assert (geometry.fill(outline, (120, 200)) != polygon2mask((120, 200), outline[:, ::-1])).sum() <= 1


@given(ellipses)
def test_a_mask_traces_back_to_its_outline(outline):
    traced = geometry.outlines_of(geometry.fill(outline, (120, 200)))[0]
    assert geometry.signed_area(traced) == pytest.approx(geometry.area(outline), rel=0.04)
    assert max(abs(geometry.depth_inside(outline, point)) for point in traced) < 1


@pytest.mark.parametrize("extent", [(40, 25), (300, 170)])
def test_a_crop_and_its_coordinates_agree(extent):
    image = geometry.fill(geometry.ellipse((131, 44), (6, 6)), (100, 200)).astype(np.float32)
    crop = Crop(np.array([125.3, 47.1]), np.array(extent), 64)
    view = crop.cut(image)
    middle = (np.indices(view.shape)[::-1] * view).sum(axis=(1, 2)) / view.sum()
    assert crop.to_image(middle) == pytest.approx((131, 44), abs=0.2)


def test_pixels_that_are_not_square_are_measured_in_both_directions():
    size = measure(geometry.ellipse((100, 60), (50, 20), count=400), Scale((0.1, 0.3), "test"))
    assert (size.width, size.depth, size.thickness, size.area) == pytest.approx((10, 12, 12, np.pi * 30), rel=0.002)


def test_diameters_follow_a_turned_ellipse():
    assert diameters(geometry.ellipse((0, 0), (30, 12), 0.7)) == pytest.approx((60, 24))


def test_a_loop_is_cut_off():
    knotted = np.array([(0, 0), (10, 0), (10, 11), (11, 10), (0, 10)], float)
    assert geometry.crosses_itself(knotted)
    assert not geometry.crosses_itself(geometry.without_loops(knotted))


@pytest.mark.parametrize("tint", [(1, 1, 1), (1, 0.85, 0.6), (0.85, 0.8, 1)])
def test_calipers_are_marks_but_a_tint_is_not(tint):
    pixels = (as_rgb(simulate_neck(1, 0).grey) * tint).astype(np.uint8)
    pixels[150, 200:212] = (255, 255, 0)
    found = marks.coloured_marks(pixels)
    assert found[150, 200:212].all()
    assert found.mean() < 0.005
