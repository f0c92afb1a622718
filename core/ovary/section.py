"""One section of one ovary: what the models propose, and the physician's corrections to it."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..contour.measure import diameters
from ..errors import EchoslideError
from ..imaging import geometry
from ..imaging.modality import require_ultrasound
from ..imaging.scan import Scale, Scan
from ..models.network import versions
from . import second_opinion
from .follicles import Follicle, find_follicles, follicle_at
from .morphology import ANTRAL_MM, PER_SECTION, Findings
from .outline import Ovary, drawn_ovary, find_ovary

_MOST_FRAMES_READ = 60


@dataclass(frozen=True, eq=False)
class Section:
    scan: Scan
    ovary: Ovary | None
    follicles: tuple[Follicle, ...]
    pconet: second_opinion.PconetOpinion
    versions: dict[str, str]  # of the networks
    inception_score: float | None = None
    sizes_confirmed: bool = False  # with no scale, the physician vouches that all are 2 to 9 mm

    @cached_property
    def sizes_mm(self) -> list[float | None]:
        return [follicle.diameter_mm(self.scan.scale) for follicle in self.follicles]

    @property
    def antral(self) -> list[bool]:
        """Which follicles are of 2 to 9 mm, to the nearest millimetre. With no scale, none is ruled out."""
        return [size is None or ANTRAL_MM[0] - 0.5 <= size < ANTRAL_MM[1] + 0.5 for size in self.sizes_mm]

    @property
    def antral_count(self) -> int | None:
        return sum(self.antral) if self.scan.scale or self.sizes_confirmed else None

    @cached_property
    def diameters_mm(self) -> tuple[float, float] | None:
        return diameters(self.scan.scale.in_mm(self.ovary.outline)) if self.ovary and self.scan.scale else None

    @property
    def disagrees_with_pconet(self) -> bool:
        counted = self.ovary is not None and not self.ovary.mass
        return counted and (sum(self.antral) >= PER_SECTION) != (self.pconet.score >= 0.5)

    def findings(self) -> Findings:
        return Findings(
            found=self.ovary is not None,
            mass=bool(self.ovary and self.ovary.mass),
            seen=len(self.follicles),
            section_count=self.antral_count if self.ovary else None,
            largest_follicle_mm=max(filter(None, self.sizes_mm), default=0),
            length_mm=self.diameters_mm[0] if self.diameters_mm else None,
        )

    def scaled(self, scale: Scale) -> "Section":
        return replace(self, scan=self.scan.scaled(scale))

    def outlined(self, outline: np.ndarray) -> "Section":
        """With the physician's outline. Follicles that they added stay, if they are inside it."""
        kept = [f for f in self.follicles if f.added and geometry.depth_inside(outline, f.centre) > 0]
        found = find_follicles(self.scan.grey, outline)
        new = [f for f in found if all(geometry.depth_inside(f.outline, own.centre) < 0 for own in kept)]
        ovary, used = drawn_ovary(self.scan.grey, outline), self.versions | versions("ovary", "follicles")
        return replace(self, ovary=ovary, follicles=(*new, *kept), versions=used, sizes_confirmed=False)

    def judged(self, mass: bool) -> "Section":
        return replace(self, ovary=self.ovary and replace(self.ovary, mass=mass))

    def toggled(self, point: np.ndarray) -> "Section":
        """Remove the follicle under a click, or add one there. A click far outside the ovary changes nothing."""
        kept = tuple(f for f in self.follicles if geometry.depth_inside(f.outline, point) < 0)
        if len(kept) < len(self.follicles):
            return replace(self, follicles=kept)
        if not self.ovary:
            return self
        if geometry.depth_inside(self.ovary.outline, point) < -0.05 * np.ptp(self.ovary.outline, axis=0).max():
            return self
        return replace(self, follicles=(*kept, follicle_at(self.scan.grey, self.ovary.outline, point, kept)))


def read_section(scan: Scan) -> Section:
    require_ultrasound(scan)
    ovary = find_ovary(scan.grey)
    follicles = find_follicles(scan.grey, ovary.outline) if ovary else ()
    used = versions("ovary", "follicles", "pconet")
    return Section(scan, ovary, follicles, second_opinion.pconet(scan.grey), used, second_opinion.inception(scan.grey))


def sweep(scan: Scan) -> Iterator[tuple[int, Section]]:
    """Each frame's index and reading. A long clip is sampled evenly, and blank frames are passed over."""
    step = -(-scan.frame_count // _MOST_FRAMES_READ)
    frames = scan.frames(0) if scan.frames else [scan.pixels]
    for index, pixels in itertools.islice(enumerate(frames), 0, None, step):
        if np.ptp(pixels) > 8 or not scan.frames:
            yield index, read_section(replace(scan, pixels=pixels))


def richest(readings: Iterator[tuple[int, Section]]) -> tuple[int, Section]:
    """The frame with most follicles in an ovary that is not a mass."""

    def worth(reading: tuple[int, Section]) -> tuple[bool, bool, int]:
        ovary = reading[1].ovary
        return ovary is not None, bool(ovary and not ovary.mass), len(reading[1].follicles)

    best = max(readings, key=worth, default=None)
    if best is None:
        raise EchoslideError("The clip is blank. Export it again.")
    return best
