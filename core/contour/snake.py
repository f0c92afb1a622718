"""A closed snake (Kass, Witkin and Terzopoulos 1988) moved by a force field."""

import functools
from dataclasses import dataclass

import cv2
import numpy as np

from ..imaging import geometry

POINTS = 128
_ROUND = 6  # steps between resamplings
_MOST_ROUNDS = 40
_SETTLED_PX = 0.15


@dataclass(frozen=True)
class Snake:
    tension: float  # resists stretching, and so shrinks the outline
    rigidity: float  # resists bending, and so rounds corners
    anchor: float = 0  # spring back to the starting outline, per pixel away from it


@dataclass(frozen=True, eq=False)
class Evolution:
    stages: list[np.ndarray]  # from the start to the result
    converged: bool

    @property
    def iterations(self) -> int:
        return (len(self.stages) - 1) * _ROUND


def evolve(start: np.ndarray, pull: np.ndarray, pressure: np.ndarray, snake: Snake) -> Evolution:
    """Move a clockwise outline until it rests.

    `pull` is (height, width, 2) and `pressure`, which pushes outward, is (height, width). Both are in pixels a step.
    """
    forces = np.dstack([pull, pressure + snake.anchor * geometry.depth_map(start, pressure.shape)]).astype(np.float32)
    relax = _relaxation(snake.tension, snake.rigidity)
    points = geometry.resample(start, POINTS)
    stages = [points]
    for _ in range(_MOST_ROUNDS):
        travel = np.zeros(POINTS)
        for _ in range(_ROUND):
            felt = _sample(forces, points)
            felt_pull, felt_pressure = felt[:, :2], felt[:, 2]
            normals = geometry.outward_normals(points)
            outward = (felt_pull * normals).sum(axis=1) + felt_pressure
            moved = relax @ (points + normals * outward[:, None])
            travel += ((moved - points) * normals).sum(axis=1)
            points = moved
        points = geometry.resample(geometry.without_loops(points), POINTS)
        stages.append(points)
        if np.abs(travel).max() < _SETTLED_PX:
            return Evolution(stages, True)
    return Evolution(stages, False)


def _sample(forces: np.ndarray, points: np.ndarray) -> np.ndarray:
    places = points.astype(np.float32)[None]
    return cv2.remap(forces, places[..., 0], places[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)[0]


@functools.cache
def _relaxation(tension: float, rigidity: float) -> np.ndarray:
    """The implicit step of the internal forces, which is stable at any stiffness."""
    identity = np.eye(POINTS)
    bend = 2 * identity - np.roll(identity, 1, axis=0) - np.roll(identity, -1, axis=0)
    return np.linalg.inv(identity + tension * bend + rigidity * bend @ bend)
