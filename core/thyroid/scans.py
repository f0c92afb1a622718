"""What is outlined and measured on one picture."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..contour.calipers import length
from ..contour.fit import EdgeMap, Seed
from ..contour.measure import Size, measure
from ..errors import EchoslideError
from ..imaging import geometry
from ..imaging.scan import Scan, Side
from ..review.edits import SeedEdit
from ..review.pictures import CasePicture
from ..review.proposals import NoOutline, places, question
from . import diameters
from .edits import CarryOutline, ChooseEdgeMap, Diameter, MoveCaliper, OutlineNodule, SetPlane, SetSide
from .outline import LobeOutline
from .template import Capture, Plane, capture


@dataclass(frozen=True, eq=False)
class Outlined:
    """A lobe or a nodule on one picture. Until there are three points, it has no outline."""

    picture: CasePicture
    nodule: int | None  # its key; None for the lobe
    seeds: tuple[Seed, ...]
    side: Side | None  # of the picture, as is the plane
    plane: Plane | None
    outline: LobeOutline | None
    problem: str | None  # why three or more points gave no outline

    @cached_property
    def scan(self) -> Scan:
        """With the scale of the region that it lies in."""
        return self.picture.scan.under(self.outline.points) if self.outline else self.picture.scan

    @property
    def size(self) -> Size | None:
        return measure(self.outline.points, self.scan.scale) if self.outline else None

    def required_outline(self) -> LobeOutline:
        if self.outline is None:
            raise EchoslideError(self.problem or "An outline needs at least three separate clicks round the region.")
        return self.outline

    @property
    def middle(self) -> np.ndarray:
        return np.asarray(self.required_outline().points.mean(axis=0))

    @cached_property
    def moves(self) -> dict[Diameter, MoveCaliper]:
        """The calipers that she placed here, which hold when the outline is redrawn."""
        if self.outline is None:
            return {}
        hull = geometry.hull(self.outline.points)
        last = {
            edit.diameter: edit
            for edit in self.picture.each(MoveCaliper)
            if (edit.frame, edit.nodule) == (self.picture.frame, self.nodule)
            if geometry.depth_inside(hull, edit.at) >= 0
        }
        return {diameter: edit for diameter, edit in last.items() if edit.ends is not None}

    @cached_property
    def calipers(self) -> diameters.Calipers:
        if self.outline is None:
            return {}
        place = diameters.of_lobe if self.nodule is None else diameters.of_nodule
        found = place(self.outline.points, self.plane, self.scan.scale)
        return found | {name: edit.ends for name, edit in self.moves.items() if name in found and edit.ends is not None}

    @property
    def lengths(self) -> dict[Diameter, float]:
        """In mm with a scale, and otherwise in pixels."""
        return {name: length(ends, self.scan.scale) for name, ends in self.calipers.items()}

    @property
    def carried_from(self) -> int | None:
        """The frame that the lobe's outline came from, until she changes it."""
        edit = self.picture.seeds_set_by
        return edit.origin if isinstance(edit, CarryOutline) and self.nodule is None else None

    def with_seeds(self, seeds: tuple[Seed, ...]) -> SeedEdit:
        picture = self.picture
        if self.nodule is None:
            return picture.set_seeds(seeds)
        return OutlineNodule(picture.number, picture.frame, picture.pane, seeds, self.nodule)

    def with_caliper(self, diameter: Diameter, ends: np.ndarray | None) -> MoveCaliper:
        x, y = self.middle.tolist()
        return MoveCaliper(self.picture.number, self.picture.frame, self.nodule, (x, y), diameter, ends)

    def captured(self) -> Capture:
        """What enrolment stores and a search compares."""
        return capture(self.scan, self.required_outline().points, self.side, self.plane)


def edge_map(picture: CasePicture) -> EdgeMap:
    chosen = picture.latest(ChooseEdgeMap)
    return chosen.edge_map if chosen else "learned"


def asked(picture: CasePicture, seeds: tuple[Seed, ...]) -> str:
    return question("lobe", picture.still.digest, edge_map(picture), places(seeds))


def nodule_seeds(picture: CasePicture) -> dict[int, tuple[Seed, ...]]:
    """By key, on the frame and in the pane that are shown."""
    edits = picture.each(OutlineNodule)
    keys = sorted({edit.nodule for edit in edits})
    standing = {key: picture.standing([edit for edit in edits if edit.nodule == key]) for key in keys}
    return {key: edit.seeds for key, edit in standing.items() if edit and edit.seeds}


def outlined(picture: CasePicture, nodule: int | None, proposals: Mapping[str, Any]) -> Outlined:
    seeds = picture.seeds if nodule is None else nodule_seeds(picture).get(nodule, ())
    # On the whole of a split screen, a nodule takes the side and plane of the pane that it lies in.
    side, plane = picture.latest_in_pane(SetSide, seeds), picture.latest_in_pane(SetPlane, seeds)
    answer = proposals.get(asked(picture, seeds))
    return Outlined(
        picture,
        nodule,
        seeds,
        side.side if side else None,
        plane.plane if plane else None,
        answer if isinstance(answer, LobeOutline) else None,
        answer.reason if isinstance(answer, NoOutline) else None,
    )
