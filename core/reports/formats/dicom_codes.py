"""The codes of a Structured Report. Where no standard has one, the scheme is our own."""

import highdicom as hd
from pydicom.sr.codedict import codes
from pydicom.sr.coding import Code

from ...imaging.scan import Side
from ...review.body_parts import Amount, Organ

SCHEME = "99ECHOSLIDE"
UNITS = {
    "": Code("1", "UCUM", "no units"),
    "mm": codes.UCUM.Millimeter,
    "mm2": codes.UCUM.SquareMillimeter,
    "/mm2": Code("/mm2", "UCUM", "per square millimeter"),
    "mL": Code("ml", "UCUM", "milliliter"),
}
_SIDES = {"right": codes.SCT.Right, "left": codes.SCT.Left}
_SITES: dict[Organ, Code] = {
    "ovary": codes.SCT.Ovary,
    "follicle": codes.SCT.Ovary,
    "lobe": codes.SCT.LobeOfThyroid,
    "isthmus": codes.SCT.ThyroidIsthmus,
    "gland": codes.SCT.Thyroid,
    "nodule": codes.SCT.Thyroid,
    "tumour": codes.SCT.Breast,
}
FINDINGS = {"nodule": codes.SCT.ThyroidNodule, "follicle": Code("24162005", "SCT", "Ovarian follicle")}
_QUANTITIES = {
    "diameter": codes.SCT.Diameter,
    "length": codes.SCT.Length,
    "width": codes.SCT.Width,
    "depth": codes.SCT.Depth,
    "thickness": codes.LN.Thickness,
    "area": codes.SCT.Area,
    "volume": codes.SCT.Volume,
}
_WHOLE_COUNTS = {
    "right": Code("11880-2", "LN", "Number of follicles in right ovary"),
    "left": Code("11879-4", "LN", "Number of follicles in left ovary"),
}


def own(name: str, meaning: str | None = None) -> Code:
    return Code(name.upper().replace(" ", "_")[:16], SCHEME, meaning or name.replace("_", " ").capitalize())


def site(organ: Organ, side: Side | None) -> hd.sr.FindingSite:
    return hd.sr.FindingSite(_SITES[organ], _SIDES[side] if side else None)


def quantity(name: str, amount: Amount, side: Side | None = None, label: str | None = None) -> Code:
    """A lower bound has a code of its own, so that no program takes it for the value."""
    if amount.at_least:
        return own(f"min {name}", f"{label}, at least")
    if name == "whole_count" and side:
        return _WHOLE_COUNTS[side]
    return _QUANTITIES.get(name) or own(name, label)
