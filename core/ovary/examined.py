"""All that a case holds on one ovary, and what follows from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from ..contour import calipers
from ..imaging import geometry
from ..imaging.geometry.crop import Crop
from .morphology import Findings, volume_ml
from .section import Section
from .sweep.review import Sweep

_COMPARED_PX = 32
_SAME_PLACE_DICE, _SAME_ECHOES = 0.3, 0.97  # the latter is a correlation


@dataclass(frozen=True, eq=False)
class ExaminedOvary:
    sections: Sequence[Section]
    planes: Sequence[Section]  # the first and the second, as far as there are any
    sweeps: Sequence[Sweep]
    typed_count: int | None
    typed_mm: Mapping[str, float | None]
    mass_excluded: bool
    as_saved: bool = False  # it keeps a volume that format 0001 gave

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
        return replace(
            best,
            mass=any(own.mass for own in each),
            mass_excluded=self.mass_excluded,
            largest_follicle_mm=max([own.largest_follicle_mm for own in each] + swept_mm, default=0),
            length_mm=max(sides) if sides else best.length_mm,
            whole_count=whole,
            at_least=max((sweep.count for sweep in self.sweeps if not sweep.needs), default=0),
            sweep_needs=next((sweep.needs for sweep in self.sweeps if sweep.proposal.whole and sweep.needs), None),
            unconfirmed=max((sweep.count for sweep in self.sweeps if sweep.needs == "confirm count"), default=0),
            volume_ml=volume_ml(*sides) if sides else None,
            one_plane_twice=self.one_plane_twice,
        )


def same_section(first: Section, second: Section) -> bool:
    """Whether both outline one structure in one picture, even if that was resized or saved again."""
    if first.outline is None or second.outline is None:
        return False
    zoom = np.divide(second.scan.pixels.shape[1::-1], first.scan.pixels.shape[1::-1])
    if geometry.hull_dice(first.outline * zoom, second.outline) < _SAME_PLACE_DICE:
        return False
    own = Crop.square_round(first.outline, 0, _COMPARED_PX)
    other = Crop((own.centre + 0.5) * zoom - 0.5, own.extent * zoom, own.size)
    views = own.cut(first.scan.grey), other.cut(second.scan.grey)
    return np.array_equal(*views) or bool(cv2.matchTemplate(*views, cv2.TM_CCOEFF_NORMED).item() > _SAME_ECHOES)
