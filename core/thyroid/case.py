"""A thyroid case: scans of the lobes, each with the sonographer's points and all that follows from them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self, get_args

from ..contour.fit import EdgeMap, Seed
from ..contour.measure import Size, measure
from ..errors import EchoslideError
from ..imaging.geometry.shapes import Finding
from ..imaging.modality import require_ultrasound
from ..imaging.scan import Scan, Side
from ..review.measurements import Measurement, known, of_scale
from ..review.pictures import CasePicture, Original
from ..review.proposals import FEWEST_SEEDS, NoOutline, places, question
from ..review.study import Question, Study
from .edits import ChooseEdgeMap, SetPlane, SetSide
from .lobe import Lobe, volume_ml
from .outline import LobeOutline, propose_outline
from .template import Plane, Template, capture


@dataclass(frozen=True, eq=False)
class LobeScan:
    """The findings on one picture."""

    picture: CasePicture
    side: Side | None
    plane: Plane | None
    outline: LobeOutline | None
    problem: str | None  # why three or more points gave no outline

    @property
    def size(self) -> Size | None:
        return measure(self.outline.points, self.picture.scan.scale) if self.outline else None

    def captured(self) -> tuple[Lobe, Template]:
        """What enrolment stores and a search compares."""
        return capture(self.picture.scan, self.required_outline().points, self.side, self.plane)

    def required_outline(self) -> LobeOutline:
        if self.outline is None:
            raise EchoslideError(self.problem or "An outline needs at least three separate clicks round the region.")
        return self.outline


@dataclass(frozen=True)
class LobeVolume:
    length_mm: float
    width_mm: float
    depth_mm: float

    @property
    def ml(self) -> float:
        return volume_ml(self.length_mm, self.width_mm, self.depth_mm)


class ThyroidCase(Study):
    tool = "thyroid"

    @classmethod
    def of(
        cls,
        scan: Scan,
        seeds: Sequence[Seed],
        edge_map: EdgeMap = "learned",
        side: Side | None = None,
        plane: Plane | None = None,
    ) -> Self:
        """Of one scan and the clicks on it. Raises where they outline nothing."""
        case = cls().added(scan, opening=True)
        picture = case.pictures[1]
        edits = picture.set_seeds(seeds), ChooseEdgeMap(1, edge_map), SetSide(1, side), SetPlane(1, plane)
        case = case.decided(*edits, opening=True)
        case.lobes[1].required_outline()
        return case

    def added(self, scan: Scan, by: str = "", opening: bool = False) -> Self:
        require_ultrasound(scan)
        return self._with_original(Original(scan, {0: scan}), by=by, opening=opening)

    def edge_map(self, picture: CasePicture) -> EdgeMap:
        chosen = picture.latest(ChooseEdgeMap)
        return chosen.edge_map if chosen else "learned"

    def questions(self, picture: CasePicture) -> Iterator[Question]:
        if len(picture.seeds) >= FEWEST_SEEDS:
            yield self._question(picture), lambda: propose_outline(picture.still, picture.seeds, self.edge_map(picture))

    def _question(self, picture: CasePicture) -> str:
        return question("lobe", picture.still.digest, self.edge_map(picture), places(picture.seeds))

    @cached_property
    def lobes(self) -> dict[int, LobeScan]:
        """By picture number."""
        return {number: self._lobe(picture) for number, picture in self.pictures.items()}

    def _lobe(self, picture: CasePicture) -> LobeScan:
        side, plane = picture.latest_in_pane(SetSide), picture.latest_in_pane(SetPlane)
        answer = self.proposals.get(self._question(picture))
        return LobeScan(
            picture,
            side.side if side else None,
            plane.plane if plane else None,
            answer if isinstance(answer, LobeOutline) else None,
            answer.reason if isinstance(answer, NoOutline) else None,
        )

    def volume(self, side: Side) -> LobeVolume | None:
        """From exactly one scaled outline of that lobe in each plane, on two different pictures."""
        usable = [
            lobe for lobe in self.lobes.values() if lobe.side == side and lobe.outline and lobe.picture.scan.scale
        ]
        across = [lobe for lobe in usable if lobe.plane == "transverse"]
        along = [lobe for lobe in usable if lobe.plane == "longitudinal"]
        if len(across) != 1 or len(along) != 1 or across[0].picture.shows_same_as(along[0].picture):
            return None
        transverse, longitudinal = across[0].size, along[0].size
        assert transverse and longitudinal
        return LobeVolume(longitudinal.width, transverse.width, transverse.depth)

    def unfinished(self) -> str | None:
        for number, lobe in self.lobes.items():
            if lobe.outline is None:
                return f"Picture {number} has no outline. Outline the lobe, or remove the picture."
        return super().unfinished()

    def findings_in(self, picture: CasePicture) -> list[Finding]:
        lobe = self.lobes[picture.number]
        if lobe.outline is None or (size := lobe.size) is None:
            return []
        sides = {"width": size.width, "depth": size.depth, "thickness": size.thickness}
        values = {f"area_{size.unit}2": size.area} | {f"{name}_{size.unit}": side for name, side in sides.items()}
        return [Finding("lobe", lobe.outline.points, values, "person")]

    def measurements(self) -> list[Measurement]:
        found = []
        for number, lobe in self.lobes.items():
            subject = f"Picture {number}"
            found += known(subject, side=lobe.side, plane=lobe.plane) + of_scale(subject, lobe.picture.scan.scale)
            if size := lobe.size:
                unit = "mm" if size.unit == "mm" else "{pixel}"
                found += known(subject, "mm2" if size.unit == "mm" else "{pixel}", area=size.area)
                found += known(subject, unit, width=size.width, depth=size.depth, thickness=size.thickness)
        for side in get_args(Side):
            if volume := self.volume(side):
                found += known(f"{side.capitalize()} lobe", "mL", volume=volume.ml)
        return found
