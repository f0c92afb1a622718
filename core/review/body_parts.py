"""The numbers that a case gives for each part of the body. They are what is coded for an archive, and followed up."""

from dataclasses import dataclass
from typing import Literal

from ..imaging.scan import Side

Organ = Literal["ovary", "follicle", "lobe", "isthmus", "gland", "nodule", "tumour"]


@dataclass(frozen=True)
class Quantity:
    label: str
    unit: str = ""  # in UCUM; empty for a count or a score
    decimals: int = 0
    followed: bool = True  # its change since an earlier examination is given


QUANTITIES = {
    "whole_count": Quantity("Follicles of 2 to 9 mm in the whole ovary"),
    "section_count": Quantity("Follicles of 2 to 9 mm in one section"),
    "volume": Quantity("Volume", "mL", 1),
    "length": Quantity("Length", "mm", 1),
    "width": Quantity("Width", "mm", 1),
    "depth": Quantity("Depth", "mm", 1),
    "thickness": Quantity("Thickness", "mm", 1),
    "diameter": Quantity("Diameter", "mm", 1),
    "mitoses": Quantity("Mitoses accepted", followed=False),
    "area": Quantity("Tissue counted", "mm2", 2, followed=False),
    "density": Quantity("Mitoses per mm²", "/mm2", 1),
    "mitotic_score": Quantity("Mitotic score"),
    "grade": Quantity("Nottingham grade"),
}


@dataclass(frozen=True)
class Amount:
    value: float
    at_least: bool = False


@dataclass(frozen=True)
class BodyPart:
    organ: Organ
    title: str
    side: Side | None
    amounts: dict[str, Amount]  # by a key of `QUANTITIES`
    key: int = 0  # of a nodule. It stays when the nodules are numbered afresh


def amounts(at_least: bool = False, **values: float | None) -> dict[str, Amount]:
    """Of the values that are known."""
    return {name: Amount(float(value), at_least) for name, value in values.items() if value is not None}
