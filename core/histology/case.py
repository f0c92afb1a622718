"""A histopathology case: its fields, and the pathologist's review of them."""

from dataclasses import dataclass, replace
from dataclasses import field as default
from typing import Literal

from ..contour.fit import Seed
from ..imaging.modality import require_stained
from ..imaging.scan import Scale, Scan
from .counting.count import Count, count
from .counting.overlap import overlaps
from .detect import detect
from .detection.blocks import Detector
from .field import Field


@dataclass(frozen=True, eq=False)
class HistologyCase:
    scans: tuple[Scan, ...] = ()
    fields: tuple[Field | None, ...] = ()  # one a scan; None until it has a scale
    overlaps: tuple[tuple[int, int], ...] = ()
    shown: int = 0  # the scan on screen
    current: int = 0  # the figure under review
    jumps: int = 0  # how often the view has been sent to the current figure
    model: Detector = "fast"
    threshold: float | None = None  # in place of the shipped one
    invasive: bool = False
    tubules: int | None = None
    pleomorphism: int | None = None
    ruler: tuple[Seed, ...] = ()
    added_opinions: dict[str, str] = default(default_factory=dict)  # tissue scores for the report, by scan digest

    @property
    def field(self) -> Field | None:
        return self.fields[self.shown]

    def count(self) -> Count:
        return count([field for field in self.fields if field], self.threshold, self.invasive, bool(self.overlaps))

    def _with(self, scans: tuple[Scan, ...], fields: tuple[Field | None, ...], shown: int) -> "HistologyCase":
        """Other tissue, or another scale, has not been confirmed as invasive tumour."""
        pairs = tuple(overlaps(fields))
        return replace(
            self, scans=scans, fields=fields, overlaps=pairs, shown=shown, current=0, invasive=False, ruler=()
        )

    def added(self, scan: Scan, same_patient: bool = False) -> "HistologyCase":
        """`same_patient` is a person's word against the DICOM ids."""
        require_stained(scan.pixels)
        if not same_patient:
            scan.require_same_patient(self.scans)
        return self._with(
            (*self.scans, scan), (*self.fields, detect(scan, self.model) if scan.scale else None), len(self.scans)
        )

    def to_keep(self) -> "HistologyCase":
        return self

    def without_shown(self) -> "HistologyCase":
        kept = [index for index in range(len(self.scans)) if index != self.shown]
        return self._with(tuple(self.scans[i] for i in kept), tuple(self.fields[i] for i in kept), 0)

    def scaled(self, scale: Scale) -> "HistologyCase":
        """The scale goes to the scan on screen, and to those of its size that have none."""
        size = self.scans[self.shown].pixels.shape
        takes = [i == self.shown or (not scan.scale and scan.pixels.shape == size) for i, scan in enumerate(self.scans)]
        scans = tuple(scan.scaled(scale) if take else scan for scan, take in zip(self.scans, takes, strict=True))
        return self._with(
            scans,
            tuple(self._redone(i, scans[i]) if take else self.fields[i] for i, take in enumerate(takes)),
            self.shown,
        )

    def with_model(self, model: Detector) -> "HistologyCase":
        case = replace(self, model=model, threshold=None, current=0)
        return replace(case, fields=tuple(field and case._redone(i, field.scan) for i, field in enumerate(self.fields)))

    def _redone(self, index: int, scan: Scan) -> Field:
        """Detect again, and carry the pathologist's decisions over."""
        field, before = detect(scan, self.model), self.fields[index]
        for figure in before.figures if before else ():
            if figure.accepted:
                field = field.with_mitosis_at(figure.centre)
            elif figure.accepted is False and (place := field.figure_at(figure.centre)) is not None:
                field = field.decided(place, False)
        return field

    def with_field(self, field: Field) -> "HistologyCase":
        return replace(self, fields=tuple(field if i == self.shown else own for i, own in enumerate(self.fields)))

    def looking_at(self, figure: int) -> "HistologyCase":
        last = len(self.field.figures) - 1 if self.field else 0
        return replace(self, current=max(min(figure, last), 0), jumps=self.jumps + 1)

    def stepped(self, by: Literal[1, -1]) -> "HistologyCase":
        """To the next candidate or the one before, in another field if this one has no more."""
        places = [(at, n) for at, field in enumerate(self.fields) if field for n in range(len(field.figures))]
        here = (self.shown, self.current)
        beyond = [place for place in places if place > here] if by > 0 else [p for p in places[::-1] if p < here]
        shown, figure = beyond[0] if beyond else here
        return replace(self, shown=shown).looking_at(figure)

    def decided(self, accepted: bool) -> "HistologyCase":
        """Decide the current figure, and move on to the next."""
        if not self.field or not self.field.figures:
            return self
        return self.with_field(self.field.decided(self.current, accepted)).stepped(1)
