import numpy as np
import pytest

from echoslide.core.imaging import geometry
from echoslide.core.ovary.follicles import Follicle
from echoslide.core.ovary.outline import Ovary, drawn_ovary, find_ovary
from echoslide.core.samples.ovary import Scanner, simulate_ovary
from echoslide.core.samples.speckle import b_mode, lumpy, smooth_noise, soft_fill

SHAPE = (448, 448)


def cyst(seed):
    """One thin-walled pool of fluid that fills most of the sector, and its outline."""
    rng = np.random.default_rng(seed)
    outline = lumpy(geometry.ellipse((224, 210), (150, 125), 0.2, 96), rng, 0.03)
    inside = soft_fill(outline, SHAPE, 2)
    decibels = -12 + 3 * smooth_noise(SHAPE, rng, 32, 8) - 35 * inside + 16 * inside * (1 - inside)
    y, x = np.indices(SHAPE) / SHAPE[0]
    depth, angle = np.hypot(x - 0.5, y), np.arctan2(x - 0.5, y)
    sector = (depth > 0.11) & (depth < 0.97) & (np.abs(angle) < 1.15)
    return np.where(sector, b_mode(decibels, rng, Scanner().grain), 0), outline


@pytest.mark.parametrize("seed", range(3))
def test_a_large_cyst_is_outlined_and_flagged_as_a_mass(seed):
    grey, outline = cyst(seed)
    found = find_ovary(grey)
    assert geometry.outline_dice(found.outline, outline, SHAPE) > 0.9
    assert found.mass


def test_a_large_cyst_is_flagged_inside_the_physicians_outline_too():
    assert drawn_ovary(*cyst(0)).mass


@pytest.mark.parametrize("follicles", [3, 14])
def test_an_ovary_with_follicles_is_not_a_mass(follicles):
    drawn = simulate_ovary(np.random.default_rng(follicles), follicles, Scanner())
    assert not find_ovary(drawn.grey).mass
    assert not drawn_ovary(drawn.grey, drawn.ovary).mass


@pytest.mark.parametrize(
    ("radii", "score", "mass"),
    [([8] * 9, 0.7, False), ([8] * 9, 0.9, True), ([8] * 8, 0.7, True), ([8] * 9 + [40], 0.7, True)],
)
def test_many_small_follicles_outweigh_only_a_doubtful_mass(radii, score, mass):
    follicles = [Follicle(geometry.ellipse((0, 0), (radius, radius))) for radius in radii]
    assert Ovary(geometry.ellipse((0, 0), (100, 70)), True, score).holding(follicles).mass == mass
