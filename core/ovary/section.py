"""One section of one ovary: what the models propose, and the findings once they are corrected."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..contour.fit import Seed, fit_contour
from ..contour.measure import diameters
from ..errors import EchoslideError
from ..imaging.modality import require_ultrasound
from ..imaging.scan import Scan
from ..models.network import versions
from ..review.proposals import NoOutline
from . import second_opinion
from .follicles import Follicle, find_follicles
from .morphology import ANTRAL_MM, PER_SECTION, Findings
from .outline import Ovary, drawn_ovary, find_ovary

_MOST_FRAMES_READ = 60
_BLANK_RANGE = 8  # grey levels


@dataclass(frozen=True, eq=False)
class OvaryProposal:
    """An outline, automatic or fitted to clicks, and what the models see within it."""

    ovary: Ovary | None
    follicles: tuple[Follicle, ...]
    versions: dict[str, str]  # of the networks


@dataclass(frozen=True, eq=False)
class SectionProposal:
    """All that the models say of a picture unaided."""

    automatic: OvaryProposal
    pconet: second_opinion.PconetOpinion
    inception_score: float | None


@dataclass(frozen=True, eq=False)
class Section:
    scan: Scan
    outline: np.ndarray | None  # of the ovary, or of the mass in its place
    mass: bool
    follicles: tuple[Follicle, ...]
    sizes_confirmed: bool = False  # with no scale, the physician vouches that all are 2 to 9 mm

    @classmethod
    def as_proposed(cls, scan: Scan, proposal: OvaryProposal) -> "Section":
        if proposal.ovary is None:
            return cls(scan, None, False, ())
        return cls(scan, proposal.ovary.outline, proposal.ovary.mass, proposal.follicles)

    @property
    def found(self) -> bool:
        return self.outline is not None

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
        if self.outline is None or self.scan.scale is None:
            return None
        return diameters(self.scan.scale.in_mm(self.outline))

    def disagrees_with(self, pconet_score: float) -> bool:
        counted = self.found and not self.mass
        return counted and (sum(self.antral) >= PER_SECTION) != (pconet_score >= 0.5)

    def findings(self) -> Findings:
        return Findings(
            found=self.found,
            mass=self.mass,
            seen=len(self.follicles),
            section_count=self.antral_count if self.found else None,
            largest_follicle_mm=max((size for size in self.sizes_mm if size), default=0),
            length_mm=self.diameters_mm[0] if self.diameters_mm else None,
        )


def propose_section(scan: Scan) -> SectionProposal:
    require_ultrasound(scan)
    ovary = find_ovary(scan.grey)
    follicles = find_follicles(scan.grey, ovary.outline) if ovary else ()
    automatic = OvaryProposal(ovary, follicles, versions("ovary", "follicles", "pconet"))
    return SectionProposal(automatic, second_opinion.pconet(scan.grey), second_opinion.inception(scan.grey))


def propose_from_seeds(scan: Scan, seeds: tuple[Seed, ...]) -> OvaryProposal | NoOutline:
    used = versions("contour", "ovary", "follicles")  # first, so that missing weights are not blamed on the clicks
    try:
        outline = fit_contour(scan.grey, seeds).outline
    except EchoslideError as error:
        return NoOutline(str(error))
    return OvaryProposal(drawn_ovary(scan.grey, outline), find_follicles(scan.grey, outline), used)


def sweep(scan: Scan) -> Iterator[tuple[int, Scan]]:
    """Each frame with its index. A long clip is sampled evenly, and blank frames are passed over."""
    if not scan.frames:
        yield 0, scan
        return
    step = math.ceil(scan.frame_count / _MOST_FRAMES_READ)
    for index, pixels in itertools.islice(enumerate(scan.frames(0)), 0, None, step):
        if np.ptp(pixels) > _BLANK_RANGE:
            yield index, replace(scan, pixels=pixels)
