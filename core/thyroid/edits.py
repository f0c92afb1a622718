"""What a sonographer decides on a thyroid case, besides the points of a lobe's outline.

A nodule is known by a key that never changes. Its number on screen is its place among those that there are.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..contour.fit import EdgeMap
from ..imaging.geometry import Point
from ..imaging.scan import Side
from ..review.edits import Edit, PictureEdit, SeedEdit, SetSeeds
from .template import Plane

Diameter = Literal["length", "width", "depth"]
Site = Literal["right", "left", "isthmus"]

EDGE_MAP_TITLES: dict[EdgeMap, str] = {"learned": "Learned edges", "gvf": "The paper's edges"}


@dataclass(frozen=True)
class SetSide(PictureEdit):
    side: Side | None

    def words(self) -> str:
        return f"shows the {self.side} lobe" if self.side else "lobe not stated"


@dataclass(frozen=True)
class SetPlane(PictureEdit):
    plane: Plane | None

    def words(self) -> str:
        return f"is {self.plane}" if self.plane else "plane not stated"


@dataclass(frozen=True)
class ChooseEdgeMap(PictureEdit):
    edge_map: EdgeMap

    def words(self) -> str:
        return f"chose {EDGE_MAP_TITLES[self.edge_map].lower()}"


@dataclass(frozen=True)
class CarryOutline(SetSeeds):
    """Points that followed the lobe from another frame of the clip."""

    origin: int  # that frame

    def words(self) -> str:
        return f"carried the outline over from frame {self.origin + 1}"


@dataclass(frozen=True)
class OutlineNodule(SeedEdit):
    nodule: int

    def words(self) -> str:
        return f"set a nodule's points: {len(self.seeds)}" if self.seeds else "removed a nodule's outline"


@dataclass(frozen=True)
class LocateNodule(Edit):
    nodule: int
    site: Site

    def words(self) -> str:
        return f"placed a nodule in the {self.site if self.site == 'isthmus' else f'{self.site} lobe'}"


@dataclass(frozen=True, eq=False)
class MoveCaliper(PictureEdit):
    frame: int
    nodule: int | None  # None for the lobe
    at: Point  # the middle of what it measures
    diameter: Diameter
    ends: np.ndarray | None  # (2, 2). None puts it back where the outline has it

    def words(self) -> str:
        whose = "the lobe's" if self.nodule is None else "a nodule's"
        return f"{'put back' if self.ends is None else 'moved'} the caliper of {whose} {self.diameter}"


@dataclass(frozen=True, eq=False)
class MeasureIsthmus(PictureEdit):
    """A case has one such measurement: the last."""

    frame: int
    pane: Side | None
    ends: np.ndarray | None  # (2, 2)

    def words(self) -> str:
        return "cleared the isthmus" if self.ends is None else "measured the isthmus"
