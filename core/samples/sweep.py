"""A simulated ovary in three dimensions, and a probe's pass through it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..imaging import geometry
from .ovary import Pelvis, Scanner
from .speckle import lumpy, smooth_noise, soft_fill

SECTOR_MM = 64  # the side of a picture
_TRIES_A_FOLLICLE = 400
_BEAM_MM = 0.7  # half of its thickness


@dataclass(frozen=True, eq=False)
class Slice:
    grey: np.ndarray
    ovary: np.ndarray | None  # none beyond its ends
    follicles: dict[int, np.ndarray]  # the outlines of those that the plane cuts, by their place in `Solid.balls`


class Solid:
    """An ovary with up to `count` follicles, and a dominant one of `dominant_mm` if that is given."""

    def __init__(
        self, rng: np.random.Generator, count: int, scanner: Scanner, size: int = 448, dominant_mm: float = 0
    ) -> None:
        self._rng, self._scanner, self.mm_per_px = rng, scanner, SECTOR_MM / size
        self.radii_mm = np.array([15.5, 10.5, 11]) * rng.uniform(0.88, 1.12, 3) * (0.92 + count / 160)
        self._centre = size * np.array([rng.uniform(0.45, 0.55), rng.uniform(0.42, 0.5)])
        self._tilt = rng.uniform(-0.6, 0.6)
        self._widest = lumpy(geometry.ellipse((0, 0), self.radii_mm[:2], count=96), rng, 0.025)
        self.balls = _packed(rng, self.radii_mm, count, dominant_mm)  # rows of x, y, z and radius, in mm
        self._shapes = [_about_round(rng) for _ in self.balls]
        self._pelvis = Pelvis(rng, size, self._centre, self.radii_mm[:2] / self.mm_per_px)

    def widest(self) -> np.ndarray:
        """The ovary's largest outline, in pixels."""
        return self._in_pixels(self._widest, np.zeros(2))

    def cut(self, depth: float, drift_mm: np.ndarray) -> Slice:
        """The plane at `depth`, which is -1 at one end of the ovary and 1 at the other."""
        ovary = self._in_pixels(self._widest * np.sqrt(1 - depth**2), drift_mm) if abs(depth) < 0.99 else None
        fluid, follicles = np.zeros(self._pelvis.shape, np.float32), {}
        for index, ((*place, z, radius), shape) in enumerate(zip(self.balls, self._shapes, strict=True)):
            aside = abs(z - depth * self.radii_mm[2])
            if aside < 0.97 * radius:
                follicles[index] = self._in_pixels(place + shape * np.sqrt(radius**2 - aside**2), drift_mm)
                in_beam = min(0.5 + (radius - aside) / (2 * _BEAM_MM), 1)
                np.maximum(fluid, in_beam * soft_fill(follicles[index], fluid.shape, 0.5), out=fluid)
        return Slice(self._pelvis.scanned(ovary, fluid, self._rng, self._scanner), ovary, follicles)

    def swept(self, frames: int, stops: tuple[float, ...] = (-1.15, 1.15)) -> Iterator[Slice]:
        """From each of the depths `stops` to the next, at an uneven speed and with an unsteady hand."""
        speed, *drift = (smooth_noise((1, frames), self._rng, 18, 1)[0] for _ in range(3))
        gone = np.cumsum(np.exp(0.35 * speed))
        marks = np.cumsum([0, *np.abs(np.diff(stops))])
        depths = np.interp(np.interp(gone, gone[[0, -1]], marks[[0, -1]]), marks, stops)
        for depth, drift_mm in zip(depths, 0.9 * np.column_stack(drift), strict=True):
            yield self.cut(depth, drift_mm)

    def _in_pixels(self, outline_mm: np.ndarray, drift_mm: np.ndarray) -> np.ndarray:
        return (geometry.rotate(outline_mm, self._tilt) + drift_mm) / self.mm_per_px + self._centre


def _packed(rng: np.random.Generator, radii_mm: np.ndarray, count: int, dominant_mm: float) -> np.ndarray:
    sizes_mm = 2.6 + rng.beta(1.5, 2.2, count) * (5.9 if count < 14 else 4.4)
    balls = np.empty((0, 4))
    for radius in sorted([*sizes_mm / 2, *[dominant_mm / 2] * bool(dominant_mm)], reverse=True):
        places = rng.uniform(-1, 1, (_TRIES_A_FOLLICLE, 3))
        places = places[np.linalg.norm(places, axis=1) < 1] * np.maximum(radii_mm - 1.1 * radius - 0.7, 0)
        walls = np.linalg.norm(places[:, None] - balls[:, :3], axis=2) - 1.06 * (balls[:, 3] + radius)
        for place in places[(walls > 0.3).all(axis=1)][:1]:
            balls = np.vstack([balls, [*place, radius]])
    return balls


def _about_round(rng: np.random.Generator) -> np.ndarray:
    stretch = rng.uniform(1, 1.15)
    return lumpy(geometry.ellipse((0, 0), (stretch, 1 / stretch), rng.uniform(0, np.pi), 24), rng, 0.03)
