"""A model's answer is filed under the question that it was asked, and is never edited or asked for again."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass

from ..contour.fit import Seed
from ..imaging.geometry import Point

FEWEST_SEEDS = 3


@dataclass(frozen=True)
class NoOutline:
    """The answer to points that outline nothing. They are kept, since the next click may complete them."""

    reason: str


def question(task: str, digest: str, *given: object) -> str:
    """The name of what a model is asked of the pixels with this digest. `given` are plain JSON values."""
    return f"{task} {hashlib.sha256(json.dumps([digest, *given]).encode()).hexdigest()[:24]}"


def places(seeds: Sequence[Seed]) -> list[list[list[float] | None]]:
    """Seeds as plain values, for a question."""
    return [[_plain(seed.hint), _plain(seed.pin)] for seed in seeds]


def _plain(point: Point | None) -> list[float] | None:
    return None if point is None else [float(point[0]), float(point[1])]
