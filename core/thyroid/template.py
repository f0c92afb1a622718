"""What is kept of a scan for identification, and whether it is good enough to keep."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from ..errors import EchoslideError
from ..imaging.scan import Scan, Side
from .lobe import Lobe
from .signature import signature
from .windows import describe

# Raise this with any change to `signature` or `windows`. Stored templates are then rebuilt from their lobes.
FEATURE_VERSION = 3

Plane = Literal["transverse", "longitudinal"]

_LEAST_PIXELS = 300
_SAME_ZOOM = 0.1


@dataclass(frozen=True)
class Acquisition:
    """How a scan was taken, as far as is known."""

    side: Side | None = None
    plane: Plane | None = None
    mm_per_px: float | None = None
    settings: dict[str, str] = field(default_factory=dict)

    @property
    def title(self) -> str:
        return ", ".join(filter(None, (f"{self.side} lobe" if self.side else "lobe", self.plane))).capitalize()

    def differences(self, other: "Acquisition") -> list[str]:
        """What is known to differ. An unknown on either side is not a difference."""
        mine = {"lobe": self.side, "plane": self.plane, **self.settings}
        theirs = {"lobe": other.side, "plane": other.plane, **other.settings}
        found = [name for name, value in mine.items() if value and theirs.get(name) not in (None, value)]
        if self.mm_per_px and other.mm_per_px and abs(np.log(self.mm_per_px / other.mm_per_px)) > _SAME_ZOOM:
            found.append("zoom")
        return found


@dataclass(frozen=True, eq=False)
class Template:
    signature: np.ndarray
    windows_from: np.ndarray | Lobe  # the stored features, or the lobe to measure them on
    view: Acquisition
    digest: str  # of the scan's pixels

    @classmethod
    def of(cls, lobe: Lobe, view: Acquisition, digest: str) -> "Template":
        return cls(signature(lobe), lobe, view, digest)

    @property
    def windows(self) -> np.ndarray:
        """(up to 6, 9): the paper's features. They are slow to measure, and the default matcher never asks."""
        source = self.windows_from
        if isinstance(source, Lobe):
            source = describe(source).features
            object.__setattr__(self, "windows_from", source)  # so that a gallery does not hold every lobe's pixels
        return source

    def repeats(self, other: "Template") -> bool:
        """One picture can show both lobes, or both planes side by side, and each may be enrolled."""
        return self.digest == other.digest and not {"lobe", "plane"} & set(self.view.differences(other.view))


class Capture(NamedTuple):
    lobe: Lobe
    template: Template


def capture(scan: Scan, outline: np.ndarray, side: Side | None = None, plane: Plane | None = None) -> Capture:
    """Raises where the scan holds too little to tell people apart."""
    lobe = Lobe.cut(scan.pixels, outline)
    check_quality(lobe)
    view = Acquisition(side, plane, scan.scale.mm_per_px[1] if scan.scale else None, scan.settings)
    return Capture(lobe, Template.of(lobe, view, scan.digest))


def check_quality(lobe: Lobe) -> None:
    gland = lobe.depth > 0
    if gland.sum() < _LEAST_PIXELS or lobe.depth.max() < 5:
        raise EchoslideError(
            "The outlined region is too small to describe. Zoom the scanner in, or outline the whole lobe."
        )
    if lobe.marked[gland].mean() > 0.3:
        raise EchoslideError("Colour or calipers cover much of the lobe. Save the scan again without them.")
    echoes = lobe.grey[gland]
    if echoes.std() < 1.5 or ((echoes < 3) | (echoes > 252)).mean() > 0.8:
        raise EchoslideError("The outlined region has no echo texture. Check the outline and the scanner's gain.")
