"""Simulated ovaries with known follicles, and simulated follicles placed in real stroma."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..imaging import geometry
from .speckle import b_mode, lumpy, smooth_noise, soft_fill


@dataclass(frozen=True, eq=False)
class DrawnOvary:
    grey: np.ndarray
    ovary: np.ndarray
    follicles: list[np.ndarray]  # outlines


@dataclass(frozen=True)
class Scanner:
    grain: tuple[float, float] = (1.8, 0.8)  # pixels, across and down
    range_db: float = 55
    looks: int = 2
    fluid_db: float = -20  # follicles against stroma


def place_follicles(
    ovary: np.ndarray, rng: np.random.Generator, count: int, sizes: tuple[float, float], wall: float
) -> list[np.ndarray]:
    """Up to `count` outlines, mostly round the rim. `sizes` are diameters and `wall` their least gap, in pixels."""
    centre = ovary.mean(axis=0)
    rim_share = rng.uniform(0.5, 1)
    placed: list[tuple[np.ndarray, float]] = []
    for rim_point in geometry.points_along(ovary, rng.random(12 * count)):
        radius = (sizes[0] + (sizes[1] - sizes[0]) * rng.beta(1.4, 2.4)) / 2
        inward = centre - rim_point
        reach = float(np.hypot(*inward))
        depth = 1.2 * radius + rng.uniform(0.03, 0.14) * reach if rng.random() < rim_share else rng.uniform(0, reach)
        place = rim_point + inward * depth / reach
        clear = all(np.hypot(*(place - other)) > 1.08 * (radius + size) + wall for other, size in placed)
        if len(placed) < count and clear and geometry.depth_inside(ovary, place) > radius:
            placed.append((place, radius))
    outlines = []
    for place, radius in placed:
        stretch = rng.uniform(1, 1.28)
        oval = geometry.ellipse(place, (radius * stretch, radius / stretch), rng.uniform(0, np.pi), 24)
        outlines.append(lumpy(oval, rng, 0.05))
    return outlines


def _fluid(follicles: list[np.ndarray], shape: tuple[int, ...], rng: np.random.Generator, weakest: float) -> np.ndarray:
    """How much of each pixel is fluid. A follicle that the beam only grazes is fainter."""
    fluid = np.zeros(shape, np.float32)
    for outline in follicles:
        np.maximum(fluid, geometry.fill(outline, shape) * np.float32(rng.uniform(weakest, 1)), out=fluid)
    return fluid


def implant(grey: np.ndarray, follicles: list[np.ndarray], rng: np.random.Generator, blur: float) -> np.ndarray:
    """Darken real tissue where the follicles are, with ragged walls and brighter echoes behind them."""
    fluid = _fluid(follicles, grey.shape, rng, 0.72)
    fluid = cv2.GaussianBlur(fluid, (0, 0), sigmaX=blur * rng.uniform(1, 1.7), sigmaY=blur)
    values = grey.astype(np.float32)
    grain = values / (cv2.GaussianBlur(values, (0, 0), 3) + 4) - 1
    fluid = (fluid - 4 * fluid * (1 - fluid) * grain * rng.uniform(0.3, 1.5)).clip(0, 1)
    behind = np.roll(cv2.GaussianBlur(fluid, (0, 0), sigmaX=1, sigmaY=5), 7, axis=0) * (1 - fluid)
    inside = 0.5 * (values + cv2.GaussianBlur(values, (0, 0), 1.5)) * rng.uniform(0.02, 0.36)
    mixed = values * (1 - fluid) * (1 + rng.uniform(0, 0.6) * behind) + inside * fluid
    return mixed.clip(0, 255).astype(np.uint8)


def simulate_ovary(rng: np.random.Generator, count: int, scanner: Scanner, size: int = 448) -> DrawnOvary:
    """A transvaginal sector `size` pixels square, with an ovary about half as long and a vessel beside it."""
    shape = (size, size)
    radii = size * rng.uniform(0.23, 0.29) * np.array([1, rng.uniform(0.62, 0.8)])
    centre = size * np.array([rng.uniform(0.45, 0.55), rng.uniform(0.42, 0.5)])
    ovary = lumpy(geometry.ellipse(centre, radii, rng.uniform(-0.7, 0.7), 96), rng, 0.04)
    # In an ovary 34 mm long these are 2.6 to 7.5 mm.
    sizes = radii[0] * np.array([0.15, 0.44 if count < 10 else 0.34])
    follicles = place_follicles(ovary, rng, count, tuple(sizes), size / 200)

    strands = smooth_noise(shape, rng, size / 14, size / 60)
    tissue = -11 + 3.2 * strands + 3 * smooth_noise(shape, rng, size / 6, size / 9)
    stroma = rng.uniform(-20, -16) + smooth_noise(shape, rng, size / 25, size / 35)
    inside = soft_fill(ovary, shape, size / 200)
    decibels = tissue + inside * (stroma - tissue) + rng.uniform(4, 14) * inside * (1 - inside)
    vessel = geometry.ellipse(centre + (rng.choice([-1, 1]) * 0.6 * radii[0], 1.3 * radii[0]), radii * (0.3, 0.26))
    fluid = np.maximum(_fluid(follicles, shape, rng, 0.85), soft_fill(vessel, shape, 1) * (1 - inside))
    behind = cv2.blur(fluid, (3, size // 10), anchor=(1, size // 10 - 1))
    decibels += scanner.fluid_db * cv2.GaussianBlur(fluid, (0, 0), 0.6) + 5 * behind * (1 - fluid)

    y, x = np.mgrid[:size, :size] / size
    depth, angle = np.hypot(x - 0.5, y), np.arctan2(x - 0.5, y)
    decibels += -26 * np.maximum(depth - 0.62, 0) + 9 * np.exp(-(((depth - 0.125) / 0.012) ** 2))
    sector = (depth > 0.11) & (depth < 0.97) & (np.abs(angle) < 1.15)
    grey = b_mode(decibels, rng, scanner.grain, scanner.range_db, scanner.looks)
    return DrawnOvary(np.where(sector, grey, 0), ovary, follicles)
