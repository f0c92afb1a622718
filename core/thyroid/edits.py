"""What a sonographer decides on a thyroid case, besides the outline's points."""

from dataclasses import dataclass

from ..contour.fit import EdgeMap
from ..imaging.scan import Side
from ..review.edits import PictureEdit
from .template import Plane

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
