"""What the models make of a whole clip."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ...imaging import geometry
from ...models.network import versions
from ..outline import Ovary
from .follow import Plane, planes
from .tracks import Track, tracks

MASS_FROM_SHARE = 0.25  # of the frames that show the outline, weighted by its area
_AN_END_UNDER = 0.42  # of the largest section's area
_THE_MIDDLE_OVER = 0.8
_FEWEST_PLANES = 16  # from end to end. With fewer, a small follicle can lie between two
_FIRST_FEW = 3  # planes with a follicle, at each end of a pass
_OVARY_POINTS, _FOLLICLE_POINTS = 48, 16


@dataclass(frozen=True, eq=False)
class Followed:
    """One thing's outline in each frame that shows it."""

    frames: tuple[int, ...]
    outlines: np.ndarray  # (frames, points, 2)

    @classmethod
    def of(cls, sections: Mapping[int, np.ndarray], points: int = _FOLLICLE_POINTS) -> "Followed":
        outlines = [geometry.resample(outline, points).round(2) for outline in sections.values()]
        return cls(tuple(sections), np.reshape(outlines, (-1, points, 2)))

    def by_frame(self) -> dict[int, np.ndarray]:
        return dict(zip(self.frames, self.outlines, strict=True))


@dataclass(frozen=True, eq=False)
class SweepProposal:
    ovary: Followed
    follicles: tuple[Followed, ...]
    whole: bool  # the probe went from one end of the ovary to the other
    mass: bool
    versions: dict[str, str]

    def richest_frame(self) -> int | None:
        """With most follicles, and then with the largest section."""
        ovaries = self.ovary.by_frame()

        def worth(frame: int) -> tuple[int, float]:
            return sum(frame in follicle.frames for follicle in self.follicles), geometry.area(ovaries[frame])

        return max(ovaries, key=worth, default=None)


def propose_sweep(greys: Mapping[int, np.ndarray], tap: tuple[int, np.ndarray] | None = None) -> SweepProposal:
    """`greys` are the frames by index. `tap` is a frame, and a point inside the ovary there."""
    seen = planes(greys, tap)
    found, crossing = tracks(seen), None
    if found is None:  # Only the follicles of one frame are then known to be distinct.
        richest = max(range(len(seen)), key=lambda at: len(seen[at].follicles))
        found = [[(richest, index)] for index in range(len(seen[richest].follicles))]
    else:
        crossing = _crossing(seen, found)
    if crossing:  # It met every follicle, so whatever else was seen is one of them that went unrecognised.
        found = [track for track in found if any(at in crossing for at, _ in track)]
    follicles = [{seen[at].frame: seen[at].follicles[index].outline for at, index in track} for track in found]
    ovaries = {plane.frame: plane.ovary for plane in seen if plane.ovary}
    flagged = [Ovary.judged(p.ovary.outline, p.ovary.mass_logit).holding(p.follicles).mass for p in seen if p.ovary]
    areas = [geometry.area(each.outline) for each in ovaries.values()]
    return SweepProposal(
        Followed.of({frame: each.outline for frame, each in ovaries.items()}, _OVARY_POINTS),
        tuple(Followed.of(sections) for sections in follicles),
        crossing is not None,
        bool(flagged and np.average(flagged, weights=areas) >= MASS_FROM_SHARE),
        versions("ovary", "follicles"),
    )


def _crossing(seen: Sequence[Plane], found: Sequence[Track]) -> range | None:
    """The places of the planes of the longest pass that goes in at one end of the ovary and out at the other."""
    areas = np.array([geometry.area(plane.ovary.outline) if plane.ovary else 0 for plane in seen])
    if not areas.any():
        return None
    shares = areas / np.percentile(areas[areas > 0], 90)
    # Where a large section is simply lost, the probe has slipped, and that is no end.
    ends = np.flatnonzero((shares > 0) & (shares < _AN_END_UNDER)).tolist()
    passes = []
    for first, last in itertools.pairwise(ends):
        inside = shares[first : last + 1]
        unbroken = not any(a == b == c == 0 for a, b, c in zip(inside, inside[1:], inside[2:], strict=False))
        if len(inside) >= _FEWEST_PLANES and inside.max() > _THE_MIDDLE_OVER and unbroken:
            passes.append(range(_tapered_to(shares, first, -1), _tapered_to(shares, last, 1) + 1))
    return max((each for each in passes if not _leaves_as_it_came(each, found)), key=len, default=None)


def _tapered_to(shares: np.ndarray, at: int, way: int) -> int:
    """The last plane of the end that is entered at `at`."""
    while 0 <= at + way < len(shares) and 0 < shares[at + way] < _AN_END_UNDER:
        at += way
    return at


def _leaves_as_it_came(crossing: range, found: Sequence[Track]) -> bool:
    """Whether a follicle is among both the first and the last to be seen, so that both ends are the same one."""
    places = [{at for at, _ in track if at in crossing} for track in found]
    shown = sorted(set[int]().union(*places))
    return any(own & set(shown[:_FIRST_FEW]) and own & set(shown[-_FIRST_FEW:]) for own in places)
