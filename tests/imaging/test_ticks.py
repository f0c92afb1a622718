from collections.abc import Iterable

import cv2
import numpy as np
import pytest

from echoslide.core.imaging.ticks import Ticks, depth_ticks

WHITE = (255, 255, 255)
SPACING = 38.4
ROWS = 60 + SPACING * np.arange(13)


def screen() -> np.ndarray:
    """800 by 600, with speckle between columns 150 and 650."""
    pixels = np.zeros((600, 800, 3), np.uint8)
    speckle = cv2.GaussianBlur(np.random.default_rng(0).rayleigh(55, (500, 500)), (0, 0), 1.2, sigmaY=0.8)
    pixels[50:550, 150:650] = speckle.clip(0, 255)[..., None]
    return pixels


def dashed(
    pixels: np.ndarray, left: int, rows: Iterable[float], length: int = 3, colour: tuple[int, int, int] = WHITE
) -> np.ndarray:
    for row in map(round, rows):
        pixels[row - 1 : row + 2, left : left + length] = colour
    return pixels


def found(pixels: np.ndarray) -> Ticks:
    ticks = depth_ticks(pixels)
    assert ticks is not None
    return ticks


@pytest.mark.parametrize("colour", [WHITE, (0, 200, 0), (40, 60, 255)])
@pytest.mark.parametrize("left", [0, 30, 148, 700, 797])
def test_ticks_are_found_at_either_side_in_any_colour(left, colour):
    ticks = found(dashed(screen(), left, ROWS, colour=colour))
    assert ticks.points[:, 0] == pytest.approx(left + 1, abs=0.5)
    assert ticks.points[:, 1] == pytest.approx(ROWS, abs=0.6)
    assert ticks.spacing_px == pytest.approx(SPACING, abs=0.05)


def test_major_and_minor_ticks_are_neighbours():
    ticks = found(dashed(dashed(screen(), 700, ROWS), 700, ROWS[::2], length=14))
    assert ticks.points[:, 1] == pytest.approx(ROWS, abs=0.6)


def test_a_missing_tick_and_a_stray_mark_leave_the_spacing_alone():
    drawn = np.delete(ROWS, 4)
    ticks = found(dashed(screen(), 700, [*drawn, ROWS[8] + 15]))
    assert ticks.points[:, 1] == pytest.approx(drawn, abs=0.6)
    assert ticks.spacing_px == pytest.approx(SPACING, abs=0.05)


@pytest.mark.parametrize("zoom", [0.5, 1, 2.5])
def test_a_resized_jpeg_gives_points_in_its_own_pixels(zoom):
    resized = cv2.resize(dashed(screen(), 700, ROWS), None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    ticks = found(cv2.imdecode(cv2.imencode(".jpg", resized, [cv2.IMWRITE_JPEG_QUALITY, 80])[1], cv2.IMREAD_COLOR))
    assert ticks.points[0] == pytest.approx(np.array([701.5, 60.5]) * zoom - 0.5, abs=0.5)
    assert ticks.spacing_px == pytest.approx(SPACING * zoom, rel=0.002)


def test_minor_ticks_too_faint_to_place_do_not_double_the_spacing():
    pixels = dashed(screen(), 700, ROWS, colour=(22, 22, 22))
    assert depth_ticks(dashed(pixels, 700, ROWS[::2], colour=(90, 90, 90))) is None


def test_two_columns_must_agree():
    assert found(dashed(dashed(screen(), 700, ROWS), 60, ROWS)).spacing_px == pytest.approx(SPACING, abs=0.05)
    assert depth_ticks(dashed(dashed(screen(), 700, ROWS), 60, range(60, 540, 30))) is None


@pytest.mark.parametrize("size", [0.35, 0.5, 0.8])
@pytest.mark.parametrize("line", ["Gain 50", "TIS 0.4", "C5-1", "L - 12", "DR : 65", "2D"])
def test_lines_of_text_are_not_ticks(line, size):
    pixels = screen()
    for row in range(60, 560, 28):
        cv2.putText(pixels, line, (10, row), cv2.FONT_HERSHEY_SIMPLEX, size, WHITE)
    assert depth_ticks(pixels) is None


@pytest.mark.parametrize("left", [200, 400, 600])
def test_an_upright_caliper_over_the_echoes_is_not_ticks(left):
    assert depth_ticks(dashed(screen(), left, range(100, 500, 12))) is None


def test_a_stepped_grey_bar_and_a_dotted_gain_curve_are_not_ticks():
    pixels = screen()
    pixels[60:540, 20:40] = np.repeat(np.arange(255, 0, -16), 30)[:, None, None]
    for step, row in enumerate(ROWS):
        dashed(pixels, 690 + round(20 * np.sin(step / 4)), [row])
    assert depth_ticks(pixels) is None


@pytest.mark.parametrize(
    "rows",
    [ROWS[::4], range(60, 180, 15), [60, 72, 84, 96, 480], [60, 95, 150, 178, 251, 300, 390, 433, 520]],
    ids=["few", "short", "one far off", "uneven"],
)
def test_dots_that_make_no_ruler_are_not_ticks(rows):
    assert depth_ticks(dashed(screen(), 700, rows)) is None


@pytest.mark.parametrize("shape", [(1, 1), (3000, 1), (1, 3000), (300, 400)])
def test_blank_and_noisy_pictures_have_no_ticks(shape):
    assert depth_ticks(np.zeros((*shape, 3), np.uint8)) is None
    assert depth_ticks(np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)) is None
