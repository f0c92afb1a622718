"""A PCOS case: up to two planes of each ovary, and what the physician typed."""

from dataclasses import dataclass, field, replace

from ..contour.fit import Seed
from ..imaging.scan import Scan
from .morphology import Conclusion, Edition, Findings, History, assess, volume_ml
from .section import Section, read_section, richest, sweep

OVARIES = ("First ovary", "Other ovary")
_CROSS = ", second plane"
VIEWS = tuple(ovary + plane for ovary in OVARIES for plane in ("", _CROSS))


@dataclass(frozen=True, eq=False)
class Picture:
    section: Section
    proposal: Section  # before any correction
    frame: int = 0
    richest: int = 0
    seeds: tuple[Seed, ...] = ()
    ruler: tuple[Seed, ...] = ()

    @classmethod
    def read(cls, scan: Scan) -> "Picture":
        frame, section = richest(sweep(scan))
        return cls(section, section, frame, frame)

    def at_frame(self, frame: int) -> "Picture":
        section = read_section(self.section.scan.frame(frame))
        return Picture(section, section, frame, self.richest)


@dataclass(frozen=True)
class Typed:
    whole_count: int | None = None
    diameters_mm: tuple[float | None, ...] = (None, None, None)


@dataclass(frozen=True, eq=False)
class Case:
    pictures: dict[str, Picture] = field(default_factory=dict)  # by view
    view: str = VIEWS[0]
    typed: tuple[Typed, ...] = (Typed(), Typed())  # by ovary
    patient: History = field(default_factory=History)
    edition: Edition = "2023"

    @property
    def picture(self) -> Picture | None:
        return self.pictures.get(self.view)

    def with_picture(self, picture: Picture) -> "Case":
        return replace(self, pictures=self.pictures | {self.view: picture})

    def with_section(self, section: Section) -> "Case":
        return self.with_picture(replace(self.pictures[self.view], section=section))

    def joined(self, scan: Scan, same_patient: bool = False) -> "Case":
        """With another scan in the current view. `same_patient` is a person's word against the DICOM ids."""
        if not same_patient:
            scan.require_same_patient(picture.section.scan for picture in self.pictures.values())
        return self.with_picture(Picture.read(scan))

    def to_keep(self) -> "Case":
        return self

    def _sections(self, ovary: str) -> list[Section]:
        return [self.pictures[view].section for view in (ovary, ovary + _CROSS) if view in self.pictures]

    def diameters_mm(self, ovary: str) -> tuple[float, ...] | None:
        """Typed, or from two planes. The planes share one diameter, which is taken to be the closest pair."""
        typed = tuple(side for side in self.typed[OVARIES.index(ovary)].diameters_mm if side)
        planes = [section.diameters_mm for section in self._sections(ovary) if section.diameters_mm]
        if len(typed) == 3 or len(planes) < 2:
            return typed if len(typed) == 3 else None
        _, shared = min((abs(first - second), index) for first in planes[0] for index, second in enumerate(planes[1]))
        return (*planes[0], planes[1][1 - shared])

    def findings(self, ovary: str) -> Findings | None:
        """The richer plane gives the count. A mass or a dominant follicle in either one counts."""
        planes = [section.findings() for section in self._sections(ovary)]
        whole, sides = self.typed[OVARIES.index(ovary)].whole_count, self.diameters_mm(ovary)
        if not planes and whole is None and not sides:
            return None
        best = max(planes, key=lambda plane: (plane.section_count or 0, plane.seen), default=Findings(found=False))
        return replace(
            best,
            mass=any(plane.mass for plane in planes),
            largest_follicle_mm=max((plane.largest_follicle_mm for plane in planes), default=0),
            length_mm=max(sides) if sides else best.length_mm,
            whole_count=whole,
            volume_ml=volume_ml(*sides) if sides else None,
        )

    def conclusion(self) -> Conclusion:
        return assess(
            {ovary: found for ovary in OVARIES if (found := self.findings(ovary))}, self.patient, self.edition
        )
