"""Calipers as the viewer edits them. Each is (2, 2): its two ends."""

from collections.abc import Iterable, Sequence

import numpy as np

from ...core.errors import EchoslideError
from .component import Event, Handle

_SHORTEST_PX = 2


def handles(calipers: Iterable[np.ndarray]) -> list[Handle]:
    return [Handle(x, y) for ends in calipers for x, y in ends.tolist()]


def held(shown: Sequence[Handle], event: Event) -> tuple[int, int]:
    """Which caliper an event is for, and which of its ends. Where two ends lie together, its index decides."""
    places = [place for place, handle in enumerate(shown) if event.is_of((handle.x, handle.y))]
    if not places:
        raise EchoslideError("The calipers changed just as you dragged them, so that was not used.")
    return divmod(event.index if event.index in places else places[0], 2)


def between(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    if np.hypot(*(second - first)) < _SHORTEST_PX:
        raise EchoslideError("The two ends of a caliper must lie apart.")
    return np.array([first, second], float)
