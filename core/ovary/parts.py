"""An ovary's counts and sizes, as numbers to file."""

from ..review.body_parts import BodyPart, amounts
from .case import Case
from .edits import DIAMETERS
from .morphology import PLAUSIBLE_LENGTH_MM


def parts_of(case: Case, ovary: str) -> list[BodyPart]:
    """The ovary, and each follicle of its sweeps. What the conclusion would not rest on is left out."""
    found, examined = case.findings(ovary), case.ovaries[ovary]
    if found is None:
        return []
    title, side, (shortest, longest) = case.title(ovary), case.sides.get(ovary), PLAUSIBLE_LENGTH_MM
    if found.copied or not shortest <= (found.length_mm or shortest) <= longest:
        return [BodyPart("ovary", title, side, {})]
    numbers = amounts(True, whole_count=found.at_least or None) | amounts(whole_count=found.whole_count)
    if not found.mass:
        numbers |= amounts(bool(found.unsized), section_count=found.section_count)
    if examined.diameters_mm and not found.mass:  # or they may be the mass's
        numbers |= amounts(False, volume=found.volume_ml, **dict(zip(DIAMETERS, examined.diameters_mm, strict=True)))
    parts = [BodyPart("ovary", title, side, numbers)]
    for sweep in examined.sweeps:
        for follicle in [] if sweep.mass else sweep.follicles:
            own = f"{title}, picture {sweep.picture.number}, follicle {follicle.number}"
            parts.append(BodyPart("follicle", own, side, amounts(diameter=follicle.widest.diameter_mm(sweep.scale))))
    return parts
