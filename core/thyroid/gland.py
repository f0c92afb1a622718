"""The whole gland, from all of a case's pictures: two lobes, the isthmus and the nodules."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..contour import calipers
from ..imaging import geometry
from ..imaging.scan import Scale, Side
from ..review.pictures import CasePicture
from .edits import Site
from .scans import Outlined
from .volumes import LOBE_FACTOR, NODULE_FACTOR, Solid, of_several_days, shown_twice, solid

SIDES: tuple[Side, ...] = ("right", "left")
SITE_TITLES: dict[Site, str] = {"right": "right lobe", "left": "left lobe", "isthmus": "isthmus"}


@dataclass(frozen=True, eq=False)
class Isthmus:
    picture: CasePicture
    ends: np.ndarray

    @property
    def scale(self) -> Scale | None:
        return self.picture.scan.under(self.ends).scale

    @property
    def length(self) -> float:
        """In mm with a scale, and otherwise in pixels."""
        return calipers.length(self.ends, self.scale)

    @property
    def strip(self) -> np.ndarray:
        """The caliper as an outline one pixel wide, for formats that hold only regions."""
        x, y = (self.ends[1] - self.ends[0]) / calipers.length(self.ends) / 2
        return np.concatenate([self.ends + (y, -x), self.ends[::-1] - (y, -x)])

    @property
    def mm(self) -> float | None:
        return self.length if self.scale else None


@dataclass(frozen=True, eq=False)
class Nodule:
    key: int
    number: int
    site: Site | None
    solid: Solid

    @property
    def title(self) -> str:
        return f"Nodule {self.number}" + (f", {SITE_TITLES[self.site]}" if self.site else "")


@dataclass(frozen=True, eq=False)
class Gland:
    lobes: Mapping[Side, Solid]  # those that are outlined
    isthmus: Isthmus | None
    nodules: Mapping[int, Nodule]  # by key

    @property
    def ml(self) -> float | None:
        """Both lobes, without the isthmus."""
        volumes = [lobe.ml for lobe in self.lobes.values() if lobe.ml is not None]
        pictures = [each.picture for lobe in self.lobes.values() for each in lobe.sections]
        return sum(volumes) if len(volumes) == len(SIDES) and not of_several_days(pictures) else None

    @property
    def cut_off(self) -> bool:
        return any(lobe.cut_off for lobe in self.lobes.values())

    @property
    def solids(self) -> dict[str, Solid]:
        """By title."""
        lobes = {f"{side.capitalize()} lobe": lobe for side, lobe in self.lobes.items()}
        return lobes | {f"Nodule {nodule.number}": nodule.solid for nodule in self.nodules.values()}


def lobes(sections: Sequence[Outlined]) -> dict[Side, Solid]:
    by_side = {side: [each for each in sections if each.side == side and each.outline] for side in SIDES}
    found = {side: solid(own, LOBE_FACTOR) for side, own in by_side.items() if own}
    for right, left in itertools.product(*by_side.values()):
        if shown_twice(right, left, in_any_frame=False):  # a clip may go from one lobe to the other
            lacks = f"Pictures {right.picture.number} and {left.picture.number} give one lobe as both right and left."
            return {side: Solid(own.sections, lacks=lacks) for side, own in found.items()}
    return found


def nodules(
    sections: Sequence[Outlined], lobe_in: Mapping[int, Outlined], located: Mapping[int, Site]
) -> dict[int, Nodule]:
    """`lobe_in` is by picture number, and `located` has the sites that she gave."""
    found = {}
    for number, key in enumerate(sorted({each.nodule for each in sections if each.nodule is not None}), 1):
        own = [each for each in sections if each.nodule == key and each.outline]
        whole, sides = solid(own, NODULE_FACTOR), {each.side for each in own if each.side}
        site: Site | None = located.get(key)
        if len(sides) > 1 and site != "isthmus":
            whole = Solid(own, lacks="It is outlined in pictures of both lobes. Remove one outline.")
        elif site is None and sides and not any(_beside(lobe_in[each.picture.number], each) for each in own):
            (site,) = sides
        elif site in SIDES and sides - {site}:
            whole = replace(whole, cautions=(*whole.cautions, "Its picture is marked as the other lobe."))
        found[key] = Nodule(key, number, site, whole)
    return found


def _beside(lobe: Outlined, nodule: Outlined) -> bool:
    """A transverse picture may show the other lobe too, so its side says nothing of a nodule outside its lobe."""
    return bool(lobe.outline and geometry.depth_inside(geometry.hull(lobe.outline.points), nodule.middle) < 0)
