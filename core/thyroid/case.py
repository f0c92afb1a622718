"""A thyroid case: scans of the gland, each with the sonographer's points and all that follows from them."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Self

from ..contour.fit import EdgeMap, Seed
from ..errors import EchoslideError
from ..imaging.geometry.shapes import Finding
from ..imaging.scan import Scan, Side
from ..review.edits import ChoosePane, Edit, PictureEdit, Redact, SetScale
from ..review.measurements import Measurement, known, of_scale
from ..review.pictures import CasePicture, Original
from ..review.proposals import FEWEST_SEEDS
from ..review.study import Question, Study
from . import gland, scans
from .edits import ChooseEdgeMap, LocateNodule, MeasureIsthmus, OutlineNodule, SetPlane, SetSide
from .gland import Gland, Isthmus
from .outline import propose_outline
from .scans import Outlined
from .sweep import Opened
from .template import Capture, Plane
from .unseen import Unseen, unseen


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
        """Of one scan, or a clip's first frame, and the clicks on it. Raises where they outline nothing."""
        case = cls().added(scan, opening=True)
        edits = case.pictures[1].set_seeds(seeds), ChooseEdgeMap(1, edge_map), SetPlane(1, plane)
        case = case.decided(*edits, *([SetSide(1, side)] if side else []), opening=True)
        case.lobes[1].required_outline()
        return case

    def added(self, given: Opened | Scan, by: str = "", opening: bool = False) -> Self:
        """A bare scan opens on its first frame. DICOM may say which lobe it shows."""
        opened = given if isinstance(given, Opened) else Opened.at_the_start(given)
        stated = [SetSide(self.next_number, side)] if (side := opened.scan.laterality) else []
        original = Original(opened.scan, {opened.frame: opened.still})
        return self._with_original(original, *stated, by=by, opening=opening)

    def with_copy(self, view: CasePicture, *edits: Edit, by: str = "") -> Self:
        """With the same file as a further picture, at the frame and pane of `view`, with its scale and hidden text."""
        number = self.next_number
        kept = (SetScale, Redact, ChooseEdgeMap)
        own: list[PictureEdit] = [replace(edit, picture=number) for edit in view.edits if isinstance(edit, kept)]
        if view.pane:
            own.append(ChoosePane(number, view.pane))
        original = Original(view.original.scan, {view.frame: view.original.stills[view.frame], **view.original.stills})
        return self._with_original(original, *own, *edits, by=by, opening=False)

    def questions(self, picture: CasePicture) -> Iterator[Question]:
        for seeds in (picture.seeds, *scans.nodule_seeds(picture).values()):
            if len(seeds) >= FEWEST_SEEDS:
                fit = functools.partial(propose_outline, picture.still, seeds, scans.edge_map(picture))
                yield scans.asked(picture, seeds), fit

    @cached_property
    def lobes(self) -> dict[int, Outlined]:
        """By picture number."""
        return {number: scans.outlined(picture, None, self.proposals) for number, picture in self.pictures.items()}

    @cached_property
    def nodules_in(self) -> dict[int, dict[int, Outlined]]:
        """By picture number, and then by key."""
        return {
            number: {key: scans.outlined(picture, key, self.proposals) for key in scans.nodule_seeds(picture)}
            for number, picture in self.pictures.items()
        }

    def outlined_in(self, picture: CasePicture) -> list[Outlined]:
        """The lobe, and then the nodules."""
        return [self.lobes[picture.number], *self.nodules_in[picture.number].values()]

    def scan_of(self, picture: CasePicture) -> Scan:
        return next((each.scan for each in self.outlined_in(picture) if each.outline), picture.scan)

    def nodule(self, picture: CasePicture, key: int) -> Outlined:
        """Whether or not it has any points on this picture yet."""
        return scans.outlined(picture, key, self.proposals)

    @property
    def next_nodule(self) -> int:
        """A key that no nodule has had."""
        return max((edit.nodule for edit in self.each(OutlineNodule)), default=0) + 1

    @cached_property
    def last_isthmus(self) -> MeasureIsthmus | None:
        """Whether or not its frame is shown."""
        edit = self.latest(MeasureIsthmus)
        return edit if edit and edit.ends is not None and edit.picture in self.pictures else None

    @cached_property
    def gland(self) -> Gland:
        isthmus, edit = None, self.last_isthmus
        if edit and edit.ends is not None:
            picture = self.pictures[edit.picture]
            if edit.frame == picture.frame and picture.shows(edit.ends.mean(axis=0)):
                isthmus = Isthmus(picture, edit.ends)
        sections = [each for own in self.nodules_in.values() for each in own.values()]
        sites = {edit.nodule: edit.site for edit in self.each(LocateNodule)}
        return Gland(gland.lobes(list(self.lobes.values())), isthmus, gland.nodules(sections, self.lobes, sites))

    @cached_property
    def out_of_view(self) -> list[Unseen]:
        """Work on frames and panes that are not shown."""
        isthmus = None if self.gland.isthmus else self.last_isthmus
        return unseen(list(self.pictures.values()), self.proposals, isthmus)

    def captures(self) -> tuple[list[Capture], list[str]]:
        """Every outlined lobe that is fit to compare, and why each of the others is not."""
        found, faults = [], []
        for number, lobe in self.lobes.items():
            try:
                found += [lobe.captured()] if lobe.outline else []
            except EchoslideError as error:
                faults.append(f"Picture {number} is left out. {error}")
        if not found:
            raise EchoslideError(" ".join(faults) or "Outline a lobe first.")
        return found, faults

    def unfinished(self) -> str | None:
        for each in self.out_of_view:
            return f"Picture {each.view.number} has measurements that are not in view. Keep them, or leave them out."
        for number, picture in self.pictures.items():
            begun = [each for each in self.outlined_in(picture) if each.seeds]
            if any(each.outline is None for each in begun):
                return f"Picture {number} has points that outline nothing yet. Finish the outline, or clear it."
            if not begun and not (self.gland.isthmus and self.gland.isthmus.picture is picture):
                return f"Picture {number} has no outline. Outline the lobe or a nodule, or remove the picture."
        return super().unfinished()

    def findings_in(self, picture: CasePicture) -> list[Finding]:
        found = []
        for each in self.outlined_in(picture):
            if each.outline and (size := each.size):
                values = {f"area_{size.unit}2": size.area}
                values |= {f"{name}_{size.unit}": length for name, length in each.lengths.items()}
                if each.nodule is None:
                    values.setdefault(f"depth_{size.unit}", size.depth)  # a longitudinal lobe has no such caliper
                    values[f"thickness_{size.unit}"] = size.thickness
                else:
                    values["nodule"] = self.gland.nodules[each.nodule].number
                values |= self._volumes_of(each)
                found.append(
                    Finding("lobe" if each.nodule is None else "nodule", each.outline.points, values, "person")
                )
        if (isthmus := self.gland.isthmus) and isthmus.picture.number == picture.number:
            values = {f"thickness_{'mm' if isthmus.scale else 'px'}": isthmus.length}
            found.append(Finding("isthmus", isthmus.strip, values, "person"))
        return found

    def _volumes_of(self, section: Outlined) -> dict[str, float]:
        solid = next((own for own in self.gland.solids.values() if section in own.sections), None)
        gland_ml = self.gland.ml if solid and section.nodule is None else None
        return {name: ml for name, ml in (("volume_ml", solid and solid.ml), ("gland_ml", gland_ml)) if ml}

    def measurements(self) -> list[Measurement]:
        found = []
        for number, picture in self.pictures.items():
            subject, lobe, scale = f"Picture {number}", self.lobes[number], self.lobes[number].scan.scale
            unit = "mm" if scale else "{pixel}"
            found += known(subject, side=lobe.side, plane=lobe.plane) + of_scale(subject, scale)
            if size := lobe.size:
                found += known(subject, "mm2" if scale else "{pixel}", area=size.area)
                found += known(subject, unit, span_across=size.width, span_down=size.depth, thickness=size.thickness)
            for each in self.outlined_in(picture):
                part = "" if each.nodule is None else f", nodule {self.gland.nodules[each.nodule].number}"
                own_unit = "mm" if each.scan.scale else "{pixel}"
                found += [Measurement(subject + part, name, length, own_unit) for name, length in each.lengths.items()]
        for nodule in self.gland.nodules.values():
            found += known(f"Nodule {nodule.number}", site=nodule.site)
        for subject, solid in self.gland.solids.items():
            found += [Measurement(subject, name, length, "mm") for name, length in solid.mm.items()]
            found += known(subject, "mL", volume=solid.ml) + known(subject, cut_off=solid.cut_off or None)
        found += known("Isthmus", "mm", thickness=self.gland.isthmus.mm if self.gland.isthmus else None)
        return found + known("Gland", "mL", volume=self.gland.ml)
