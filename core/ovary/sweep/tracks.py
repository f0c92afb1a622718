"""Which sections are of one follicle: those that lie on each other in turn, and those of a plane that is seen twice."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...imaging import geometry
from .follow import Plane

Track = list[tuple[int, int]]  # in order: a plane's place in the clip, and a follicle's place in that plane

_MOST_MISSED = 2  # planes in a row
_LINKED_WITHIN = 0.4  # of the larger diameter
_WAIST = 0.8  # of the smaller of the two bulges beside it
_SAME_PLACE = 0.09  # of the ovary's length, and half that where no other follicle bears it out
_SAME_PLANE = 0.75  # the share of two planes' follicles that match
_SAME_SIZE = 0.8  # the smaller diameter over the larger
_FOLLOWED_FROM = 3  # planes through the median follicle
_FLICKER = 0.2  # of that number. Whatever is seen no longer is taken for noise


@dataclass(frozen=True, eq=False)
class _Circles:
    """A plane's ovary and follicles."""

    middle: np.ndarray
    size: float
    centres: np.ndarray
    diameters: np.ndarray

    @classmethod
    def of(cls, plane: Plane) -> "_Circles":
        centres = np.reshape([follicle.centre for follicle in plane.follicles], (-1, 2))
        diameters = np.array([geometry.equivalent_diameter(follicle.outline) for follicle in plane.follicles])
        if plane.ovary is None:
            return cls(np.zeros(2), 0, centres, diameters)
        outline = plane.ovary.outline
        return cls(outline.mean(axis=0), geometry.equivalent_diameter(outline), centres, diameters)


def tracks(planes: Sequence[Plane]) -> list[Track] | None:
    """One for each follicle, in the order in which they appear. None where the picture jumps too much to tell."""
    circles = [_Circles.of(plane) for plane in planes]
    parts = [part for track in _linked(circles) for part in _cut_at_waists(track, circles)]
    if not parts:
        return []
    usual = np.median([len(part) for part in parts])
    if usual < _FOLLOWED_FROM:
        return None
    return sorted(_rejoined([part for part in parts if len(part) > _FLICKER * usual], circles))


def _linked(circles: Sequence[_Circles]) -> list[Track]:
    found: list[Track] = []
    ends: dict[int, np.ndarray] = {}  # by track: where it was last seen, moved as the probe has drifted since
    for at, plane in enumerate(circles):
        ends = {index: end for index, end in ends.items() if at - found[index][-1][0] <= _MOST_MISSED + 1}
        sizes = np.array([_diameter(circles, found[index][-1]) for index in ends])
        places = np.reshape(list(ends.values()), (-1, 2))
        drift, pairs = _paired(places, sizes, plane)
        owners = {new: list(ends)[old] for old, new in pairs}
        ends = {index: end + drift for index, end in ends.items()}
        for new, centre in enumerate(plane.centres):
            if new not in owners:
                owners[new] = len(found)
                found.append([])
            found[owners[new]].append((at, new))
            ends[owners[new]] = centre
    return found


def _paired(places: np.ndarray, sizes: np.ndarray, plane: _Circles) -> tuple[np.ndarray, list[tuple[int, int]]]:
    """The drift that they share, and pairs of an earlier follicle and one of this plane, each used once."""
    drift, pairs = np.zeros(2), list[tuple[int, int]]()
    for reach in (2 * _LINKED_WITHIN, _LINKED_WITHIN):
        apart = geometry.distances(places + drift, plane.centres) / np.maximum.outer(sizes, plane.diameters)
        pairs = []
        for old, new in sorted(np.argwhere(apart < reach).tolist(), key=lambda pair: apart[tuple(pair)]):
            if all(old != taken_old and new != taken_new for taken_old, taken_new in pairs):
                pairs.append((old, new))
        if len(pairs) >= 3:
            drift = np.median([plane.centres[new] - places[old] for old, new in pairs], axis=0)
    return drift, pairs


def _diameter(circles: Sequence[_Circles], section: tuple[int, int]) -> float:
    at, index = section
    return float(circles[at].diameters[index])


def _cut_at_waists(track: Track, circles: Sequence[_Circles]) -> list[Track]:
    """Two follicles that lie one behind the other narrow where they meet."""
    if len(track) < 5:
        return [track]
    raw = np.array([_diameter(circles, section) for section in track])
    sizes = np.convolve(np.pad(raw, 1, "edge"), (0.25, 0.5, 0.25), "valid")
    bulges = np.minimum(np.maximum.accumulate(sizes), np.maximum.accumulate(sizes[::-1])[::-1])
    waist = int((sizes / bulges).argmin())
    if sizes[waist] > _WAIST * bulges[waist]:
        return [track]
    return _cut_at_waists(track[:waist], circles) + _cut_at_waists(track[waist:], circles)


def _rejoined(parts: list[Track], circles: Sequence[_Circles]) -> list[Track]:
    """A probe that turns back meets each follicle again, in a plane that looks as it did before."""
    length = max((plane.size for plane in circles), default=0)
    likeness = {
        (first, second): _likeness(parts[first], parts[second], circles, length)
        for first, second in itertools.combinations(range(len(parts)), 2)
    }
    groups = {index: list(part) for index, part in enumerate(parts)}
    owner = list(range(len(parts)))
    for first, second in sorted(likeness, key=lambda pair: -likeness[pair]):
        kept, other = owner[first], owner[second]
        if likeness[first, second] >= _SAME_PLANE and kept != other and _never_together(groups[kept], groups[other]):
            groups[kept] = sorted(groups[kept] + groups.pop(other))
            owner = [kept if each == other else each for each in owner]
    return list(groups.values())


def _never_together(first: Track, second: Track) -> bool:
    return not {at for at, _ in first} & {at for at, _ in second}


def _likeness(first: Track, second: Track, circles: Sequence[_Circles], length: float) -> float:
    """How well the widest plane of the narrower track matches any plane of the other, from 0 to 1."""
    widest = [max(track, key=lambda section: _diameter(circles, section)) for track in (first, second)]
    (at, index), other = (
        (widest[0], second) if _diameter(circles, widest[0]) < _diameter(circles, widest[1]) else (widest[1], first)
    )
    plane, best = circles[at], 0.0
    for other_at, other_index in other:
        rival = circles[other_at]
        shift = rival.centres[other_index] - plane.centres[index]
        reach = _SAME_PLACE * length / (2 if len(plane.centres) == 1 else 1)
        in_place = np.hypot(*(shift - (rival.middle - plane.middle))) < reach
        own_sizes = plane.diameters[index], rival.diameters[other_index]
        if in_place and _alike(plane.size, rival.size) and _alike(*own_sizes):
            best = max(best, _matching_share(plane, rival, shift))
    return best


def _alike(first: float, second: float) -> bool:
    return min(first, second) > _SAME_SIZE * max(first, second)


def _matching_share(first: _Circles, second: _Circles, shift: np.ndarray) -> float:
    """Like Dice, but by diameters, so that small follicles have a say."""
    smaller = np.minimum.outer(first.diameters, second.diameters)
    apart = geometry.distances(first.centres + shift, second.centres)
    shared = np.where(apart < _LINKED_WITHIN * np.maximum.outer(first.diameters, second.diameters), smaller, 0)
    return float(
        (shared.max(axis=0).sum() + shared.max(axis=1).sum()) / (first.diameters.sum() + second.diameters.sum())
    )
