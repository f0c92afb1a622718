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
    gamma: float = 2.2


def place_follicles(
    ovary: np.ndarray,
    rng: np.random.Generator,
    count: int,
    sizes: tuple[float, float],
    wall: float,
    dominant: float = 0,
) -> list[np.ndarray]:
    """Up to `count` outlines, mostly round the rim. `sizes` are diameters and `wall` their least gap, in pixels.

    The first has the diameter `dominant`, if that is given and it fits.
    """
    centre = ovary.mean(axis=0)
    rim_share = rng.uniform(0.5, 1)
    placed: list[tuple[np.ndarray, float]] = []
    for rim_point in geometry.points_along(ovary, rng.random(12 * count)):
        radius = (sizes[0] + (sizes[1] - sizes[0]) * rng.beta(1.4, 2.4)) / 2
        radius = dominant / 2 if dominant and not placed else radius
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
    """Darken real tissue where the follicles are, with ragged walls, brighter echoes behind, and at times a haze."""
    fluid = _fluid(follicles, grey.shape, rng, 0.72)
    fluid = cv2.GaussianBlur(fluid, (0, 0), sigmaX=blur * rng.uniform(1, 1.7), sigmaY=blur)
    values = grey.astype(np.float32)
    grain = values / (cv2.GaussianBlur(values, (0, 0), 3) + 4) - 1
    fluid = (fluid - 4 * fluid * (1 - fluid) * grain * rng.uniform(0.3, 1.5)).clip(0, 1)
    behind = np.roll(cv2.GaussianBlur(fluid, (0, 0), sigmaX=1, sigmaY=5), 7, axis=0) * (1 - fluid)
    haze = rng.choice([0, rng.uniform(0.15, 0.45)]) * np.linspace(1.3, -0.5, len(grey)).clip(0, 1)[:, None]
    share = np.minimum(rng.uniform(0.02, 0.36) + haze, 0.62)
    inside = 0.5 * (values + cv2.GaussianBlur(values, (0, 0), 1.5)) * share
    mixed = values * (1 - fluid) * (1 + rng.uniform(0, 0.6) * behind) + inside * fluid
    return mixed.clip(0, 255).astype(np.uint8)


class Pelvis:
    """What lies round an ovary in a transvaginal sector: strands of tissue, and a vessel."""

    def __init__(self, rng: np.random.Generator, size: int, centre: np.ndarray, radii: np.ndarray) -> None:
        self.size, self.shape = size, (size, size)
        strands = smooth_noise(self.shape, rng, size / 14, size / 60)
        self._tissue = -11 + 3.2 * strands + 3 * smooth_noise(self.shape, rng, size / 6, size / 9)
        self._stroma = rng.uniform(-20, -16) + smooth_noise(self.shape, rng, size / 25, size / 35)
        self._capsule_db = rng.uniform(4, 14)
        beside = centre + (rng.choice([-1, 1]) * 0.6 * radii[0], 1.3 * radii[0])
        self._vessel = soft_fill(geometry.ellipse(beside, radii * (0.3, 0.26)), self.shape, 1)
        y, x = np.mgrid[:size, :size] / size
        depth, angle = np.hypot(x - 0.5, y), np.arctan2(x - 0.5, y)
        self._gain = -26 * np.maximum(depth - 0.62, 0) + 9 * np.exp(-(((depth - 0.125) / 0.012) ** 2))
        self._sector = (depth > 0.11) & (depth < 0.97) & (np.abs(angle) < 1.15)

    def scanned(
        self, ovary: np.ndarray | None, fluid: np.ndarray, rng: np.random.Generator, scanner: Scanner
    ) -> np.ndarray:
        """The picture, with an ovary of this outline. `fluid` is how much of each pixel is follicle."""
        inside = np.zeros(self.shape) if ovary is None else soft_fill(ovary, self.shape, self.size / 200)
        decibels = self._tissue + inside * (self._stroma - self._tissue) + self._capsule_db * inside * (1 - inside)
        fluid = np.maximum(fluid, self._vessel * (1 - inside))
        behind = cv2.blur(fluid, (3, self.size // 10), anchor=(1, self.size // 10 - 1))
        decibels += scanner.fluid_db * cv2.GaussianBlur(fluid, (0, 0), 0.6) + 5 * behind * (1 - fluid) + self._gain
        grey = b_mode(decibels, rng, scanner.grain, scanner.range_db, scanner.looks, scanner.gamma)
        return np.where(self._sector, grey, 0)


def simulate_ovary(rng: np.random.Generator, count: int, scanner: Scanner, size: int = 448) -> DrawnOvary:
    """A transvaginal sector `size` pixels square, with an ovary about half as long and a vessel beside it."""
    radii = size * rng.uniform(0.23, 0.29) * np.array([1, rng.uniform(0.62, 0.8)])
    centre = size * np.array([rng.uniform(0.45, 0.55), rng.uniform(0.42, 0.5)])
    ovary = lumpy(geometry.ellipse(centre, radii, rng.uniform(-0.7, 0.7), 96), rng, 0.04)
    # In an ovary 34 mm long these are 2.6 to 7.5 mm.
    sizes = radii[0] * np.array([0.15, 0.44 if count < 10 else 0.34])
    follicles = place_follicles(ovary, rng, count, tuple(sizes), size / 200)
    pelvis = Pelvis(rng, size, centre, radii)
    return DrawnOvary(pelvis.scanned(ovary, _fluid(follicles, pelvis.shape, rng, 0.85), rng, scanner), ovary, follicles)
