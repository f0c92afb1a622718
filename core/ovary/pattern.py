"""What one section shows. It is a screening answer, and the guideline's conclusion is worked out apart from it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..contour.measure import diameters
from .morphology import PER_SECTION, PLAUSIBLE_LENGTH_MM, USUAL_LENGTHS_MM, is_antral
from .section import Section

Kind = Literal["polycystic", "not_seen", "unclear"]

_FEW = 5  # follicles at most. The finder misses some, and marks only 6 to 9 in many a polycystic ovary
_COARSEST_LENGTH_PX = 55  # in an ovary that is shorter, a follicle of 3 mm is under five pixels


@dataclass(frozen=True)
class Pattern:
    kind: Kind
    reason: str


def pattern(section: Section) -> Pattern:
    if section.outline is None:
        return Pattern("unclear", "No ovary was found.")
    if section.mass:
        return Pattern("unclear", "The outline looks like a cyst or a mass.")
    length_px, _ = diameters(section.outline)
    shortest, longest = PLAUSIBLE_LENGTH_MM
    if section.diameters_mm and not shortest <= section.diameters_mm[0] <= longest:
        return Pattern("unclear", "At this scale the outline is not the size of an ovary.")
    least, most = _counts(section)
    follicles = _follicles(least, most, section.antral_count is not None)
    if least >= PER_SECTION:
        return Pattern("polycystic", f"{follicles}. The pattern needs {PER_SECTION}.")
    if length_px < _COARSEST_LENGTH_PX:
        return Pattern("unclear", "The ovary is too few pixels across for small follicles to show. Zoom in and rescan.")
    if most <= _FEW:
        return Pattern("not_seen", f"{follicles}. The pattern needs {PER_SECTION}.")
    return Pattern("unclear", f"{follicles}. The pattern needs {PER_SECTION}, so look for any that were missed.")


def _counts(section: Section) -> tuple[int, int]:
    """The fewest and the most follicles of 2 to 9 mm that there may be."""
    if (count := section.antral_count) is not None:
        return count, count + section.unsized
    shares = section.shares
    counts = [sum(is_antral(share * mm) for share in shares) for mm in np.linspace(*USUAL_LENGTHS_MM, 41)]
    return min(counts), max(counts) + len(section.follicles) - len(shares)


def _follicles(least: int, most: int, sized: bool) -> str:
    number = "No" if most == 0 else f"{least}" if least == most else f"{least} to {most}"
    found = f"{number} {'follicle' if least == most == 1 else 'follicles'} of 2 to 9 mm in this section"
    return found if sized or not most else "{}, if the ovary is {} to {} mm long".format(found, *USUAL_LENGTHS_MM)
