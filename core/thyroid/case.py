"""A thyroid scan with the user's seeds, and all that follows from them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..contour.fit import Contour, EdgeMap, Seed, fit_contour
from ..errors import EchoslideError
from ..imaging.scan import Scan, Side
from ..models.network import versions
from . import windows
from .lobe import Lobe
from .template import Plane, Template, capture


@dataclass(frozen=True, eq=False)
class Outline:
    points: np.ndarray
    proposed: np.ndarray  # before any pin
    versions: dict[str, str]
    of: tuple[str, EdgeMap, tuple[Seed, ...]]  # the scan's digest, and what was fitted to it


@dataclass(frozen=True, eq=False)
class ThyroidCase:
    scan: Scan
    seeds: tuple[Seed, ...] = ()
    method: EdgeMap = "learned"
    side: Side | None = None
    plane: Plane | None = None
    frame: int = 0
    ruler: tuple[Seed, ...] = ()
    kept: Outline | None = None  # as it was saved. It stands until the seeds change, whatever the weights do

    @cached_property
    def _fitted(self) -> Contour | str | None:
        try:
            return fit_contour(self.scan.grey, self.seeds, self.method) if len(self.seeds) >= 3 else None
        except EchoslideError as error:
            return str(error)

    @property
    def contour(self) -> Contour | None:
        """Today's fit, with its working."""
        return self._fitted if isinstance(self._fitted, Contour) else None

    @property
    def problem(self) -> str | None:
        """Why three or more seeds gave no contour."""
        return self._fitted if isinstance(self._fitted, str) else None

    @cached_property
    def outline(self) -> Outline | None:
        of = (self.scan.digest, self.method, self.seeds)
        if self.kept and self.kept.of == of:
            return self.kept
        used = versions("contour") if self.contour and self.method == "learned" else {}
        return Outline(self.contour.outline, self.contour.unpinned, used, of) if self.contour else None

    def to_keep(self) -> "ThyroidCase":
        return replace(self, kept=self.outline)

    @cached_property
    def texture(self) -> tuple[Lobe, windows.Windows]:
        assert self.outline
        lobe = Lobe.cut(self.scan.pixels, self.outline.points)
        return lobe, windows.describe(lobe)

    @cached_property
    def captured(self) -> tuple[Lobe, Template]:
        assert self.outline
        return capture(self.scan, self.outline.points, self.side, self.plane)
