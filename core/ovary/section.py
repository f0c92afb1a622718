"""One section of one ovary: what the models propose, and the findings once they are corrected."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..contour import calipers
from ..contour.fit import Seed, fit_contour
from ..errors import EchoslideError
from ..imaging.geometry.shapes import Finding
from ..imaging.modality import require_ultrasound
from ..imaging.scan import Scan
from ..models.network import versions
from ..review.proposals import NoOutline
from . import second_opinion
from .follicles import Follicle, find_follicles
from .morphology import Findings, is_antral
from .outline import Ovary, drawn_ovary, find_ovary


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
    moved_calipers: np.ndarray | None = None
    swept_numbers: tuple[int, ...] = ()  # of the follicles, where they are those of a sweep
    clip: str = ""  # names the clip that it is a frame of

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
        """Which follicles are of 2 to 9 mm, to the nearest millimetre. None is ruled out while it has no size."""
        return [size is None or is_antral(size) for size in self.sizes_mm]

    @property
    def antral_count(self) -> int | None:
        return sum(self.antral) - self.unsized if self.scan.scale or self.sizes_confirmed else None

    @property
    def unsized(self) -> int:
        """How many she added that the scale gives no size for."""
        return self.sizes_mm.count(None) if self.scan.scale else 0

    @property
    def shares(self) -> list[float]:
        """The diameter of each follicle that has one, over the ovary's length."""
        length_px = 1 if self.outline is None else max(calipers.lengths(calipers.across(self.outline)))
        return [follicle.diameter_px / length_px for follicle in self.follicles if follicle.measured]

    @property
    def numbers(self) -> tuple[int, ...]:
        return self.swept_numbers or tuple(range(1, len(self.follicles) + 1))

    @cached_property
    def calipers(self) -> np.ndarray | None:
        """Across the ovary."""
        if self.outline is None or self.moved_calipers is not None:
            return self.moved_calipers
        return calipers.across(self.outline, self.scan.scale)

    @cached_property
    def diameters_mm(self) -> tuple[float, float] | None:
        if self.calipers is None or self.scan.scale is None:
            return None
        return calipers.lengths(self.calipers, self.scan.scale)

    def outlined(self) -> list[Finding]:
        found = []
        for number, follicle, size_mm in zip(self.numbers, self.follicles, self.sizes_mm, strict=True):
            values = {"diameter_px": follicle.diameter_px} if follicle.measured else {}
            if size_mm:
                values["diameter_mm"] = size_mm
            if self.swept_numbers:
                values["in_sweep"] = number
            found.append(Finding("follicle", follicle.outline, values, "person" if follicle.added else "model"))
        if self.outline is not None:
            sides = dict(zip(("length_mm", "width_mm"), self.diameters_mm or (), strict=False))
            found.append(Finding("mass" if self.mass else "ovary", self.outline, sides))
        return found

    def findings(self) -> Findings:
        return Findings(
            found=self.found,
            mass=self.mass,
            seen=len(self.follicles),
            section_count=self.antral_count if self.found else None,
            unsized=self.unsized,
            largest_follicle_mm=max((size for size in self.sizes_mm if size), default=0),
            length_mm=max(self.diameters_mm) if self.diameters_mm else None,
        )


def _with_follicles(scan: Scan, ovary: Ovary | None, used: dict[str, str]) -> OvaryProposal:
    follicles = find_follicles(scan.grey, ovary.outline) if ovary else ()
    return OvaryProposal(ovary and ovary.holding(follicles), follicles, used)


def propose_section(scan: Scan) -> SectionProposal:
    require_ultrasound(scan)
    automatic = _with_follicles(scan, find_ovary(scan.grey), versions("ovary", "follicles", "pconet"))
    return SectionProposal(automatic, second_opinion.pconet(scan.grey), second_opinion.inception(scan.grey))


def propose_from_tap(scan: Scan, tap: np.ndarray) -> OvaryProposal | NoOutline:
    if (ovary := find_ovary(scan.grey, tap)) is None:
        return NoOutline("Nothing like an ovary was found at that tap. Tap again, or outline it.")
    return _with_follicles(scan, ovary, versions("ovary", "follicles"))


def propose_from_seeds(scan: Scan, seeds: tuple[Seed, ...]) -> OvaryProposal | NoOutline:
    used = versions("contour", "ovary", "follicles")  # first, so that missing weights are not blamed on the clicks
    try:
        outline = fit_contour(scan.grey, seeds).outline
    except EchoslideError as error:
        return NoOutline(str(error))
    return _with_follicles(scan, drawn_ovary(scan.grey, outline), used)
