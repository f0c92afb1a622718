"""All that a case holds on one ovary, and what follows from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..contour import calipers
from ..contour.same import same_structure
from ..imaging import geometry
from .edits import ExcludeMass
from .morphology import DOMINANT_OVER_MM, PLAUSIBLE_LENGTH_MM, USUAL_LENGTHS_MM, Findings, volume_ml
from .section import Section
from .sweep.review import Sweep

_GROWN = 1.3  # times the volume that she found free of a mass


@dataclass(frozen=True, eq=False)
class ExaminedOvary:
    by_picture: Mapping[int, Section]
    planes: Sequence[Section]  # the first and the second, as far as there are any
    sweeps: Sequence[Sweep]
    typed_count: int | None
    typed_mm: Mapping[str, float | None]
    exclusions: Sequence[ExcludeMass]
    as_saved: bool = False  # it is judged as format 0001 did, which checked less

    @property
    def sections(self) -> list[Section]:
        return list(self.by_picture.values())

    @property
    def volume_ml(self) -> float | None:
        return volume_ml(*self.diameters_mm) if self.diameters_mm else None

    @property
    def mass_excluded(self) -> bool:
        """Her word covers only the pictures, the structures and about the size that she looked at."""

        def covers(said: ExcludeMass, number: int, outline: np.ndarray | None) -> bool:
            middles = dict(said.looked_at)
            middle = middles.get(number)
            same = outline is None or (middle is not None and geometry.depth_inside(outline, middle) > 0)
            return number in middles and same

        return any(
            all(covers(said, number, section.outline) for number, section in self.by_picture.items())
            for said in self.exclusions
            if (self.volume_ml or 0) <= _GROWN * said.volume_ml
        )

    @cached_property
    def one_plane_twice(self) -> bool:
        return len(self.planes) == 2 and same_section(*self.planes) and not self.as_saved

    @cached_property
    def third_caliper(self) -> int | None:
        """Which of the second plane's two is used. The other is taken to be the diameter that the planes share.

        It goes by the outlines, so that the choice stays as she drags the calipers.
        """
        outlined = [(plane.outline, plane.scan.scale) for plane in self.planes]
        sides = [calipers.lengths(calipers.across(o, scale), scale) for o, scale in outlined if o is not None and scale]
        if len(sides) < 2 or self.one_plane_twice:
            return None
        first, second = sides
        return 1 - int(np.abs(np.subtract.outer(second, first)).min(axis=1).argmin())

    @cached_property
    def diameters_mm(self) -> tuple[float, ...] | None:
        """Typed, or from the calipers in two planes."""
        typed = tuple(side for side in self.typed_mm.values() if side)
        if len(typed) == len(self.typed_mm):
            return typed
        if self.third_caliper is None:
            return None
        first, second = (plane.diameters_mm for plane in self.planes)
        assert first and second
        return (*first, second[self.third_caliper])

    @cached_property
    def swept_count(self) -> int | None:
        """The highest that she has confirmed, of the sweeps that cross the whole ovary."""
        return max((sweep.count for sweep in self.sweeps if sweep.proposal.whole and not sweep.needs), default=None)

    @cached_property
    def findings(self) -> Findings | None:
        """The richest section gives the count. A mass or a dominant follicle in any one counts."""
        each, sides = [section.findings() for section in self.sections], self.diameters_mm
        whole = self.swept_count if self.typed_count is None else self.typed_count
        if not each and whole is None and not sides:
            return None
        best = max(each, key=lambda own: (own.section_count or 0, own.seen), default=Findings(found=False))
        swept_mm = [f.widest.diameter_mm(sweep.scale) or 0 for sweep in self.sweeps for f in sweep.follicles]
        waiting = [sweep.count for sweep in self.sweeps if sweep.needs == "confirm count"]
        return replace(
            best,
            mass=any(own.mass for own in each),
            mass_excluded=self.mass_excluded,
            largest_follicle_mm=max([own.largest_follicle_mm for own in each] + swept_mm, default=0),
            length_mm=self._least_plausible_length(best),
            surely_dominant=not self.as_saved and any(map(self._surely_dominant, self.sections)),
            whole_count=whole,
            at_least=max((sweep.count for sweep in self.sweeps if not sweep.needs), default=0),
            sweep_needs=next((sweep.needs for sweep in self.sweeps if sweep.proposal.whole and sweep.needs), None),
            unconfirmed=max(waiting, default=0) if self.typed_count is None else 0,
            volume_ml=self.volume_ml,
            one_plane_twice=self.one_plane_twice,
        )

    def _least_plausible_length(self, best: Findings) -> float | None:
        """Typed diameters do not vouch for the scale of a picture whose follicles are counted."""
        own = max(self.diameters_mm) if self.diameters_mm else best.length_mm
        shortest, longest = PLAUSIBLE_LENGTH_MM
        lengths = [max(section.diameters_mm) for section in self.sections if section.diameters_mm and not self.as_saved]
        return next((mm for mm in lengths if not shortest <= mm <= longest), own)

    def _surely_dominant(self, section: Section) -> bool:
        """With no scale: whether a follicle would be too large even in a short ovary, or in one of the typed size."""
        if section.scan.scale or section.sizes_confirmed:
            return False
        length_mm = float(np.median(self.diameters_mm)) if self.diameters_mm else USUAL_LENGTHS_MM[0]
        return max(section.shares, default=0) * length_mm > DOMINANT_OVER_MM


def same_section(first: Section, second: Section) -> bool:
    """Whether both outline one structure in one clip, or in one picture that may be cropped, resized or saved again."""
    if first.outline is None or second.outline is None:
        return False
    one_clip = bool(first.clip) and first.clip == second.clip
    return same_structure(first.scan, first.outline, second.scan, second.outline, one_clip)
