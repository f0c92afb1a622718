"""Finished cases of the simulated samples, through the real models. Cases are frozen, so everyone can share them."""

import functools

import numpy as np

from ..contour.fit import Seed, as_hints
from ..histology.case import HistologyCase
from ..imaging import geometry
from ..imaging.scan import Side
from ..ovary.case import Case, Picture
from ..review.edits import Edit
from ..samples import demo, neck
from ..thyroid.case import ThyroidCase
from ..thyroid.edits import SetPlane, SetSide
from ..thyroid.template import Plane

_VIEWS: tuple[tuple[Side, Plane], ...] = (
    ("right", "transverse"),
    ("right", "longitudinal"),
    ("left", "transverse"),
    ("left", "longitudinal"),
)


@functools.cache
def ovary() -> Case:
    return Case().added(Picture.read(demo.OVARIES[demo.MANY_FOLLICLES](demo.MANY_FOLLICLES)), opening=True)


@functools.cache
def sweep() -> Case:
    return Case().added(Picture.read(demo.OVARIES[demo.SWEEP](demo.SWEEP)), opening=True)


@functools.cache
def field() -> HistologyCase:
    return HistologyCase().added(demo.FIELDS[demo.FIVE_MITOSES](demo.FIVE_MITOSES), opening=True)


@functools.cache
def square() -> HistologyCase:
    """Large enough for a score."""
    return HistologyCase().added(demo.FIELDS[demo.SQUARE](demo.SQUARE), opening=True)


@functools.cache
def second_scan() -> ThyroidCase:
    """Of someone in the throw-away registry."""
    scan, clicks = demo.neck_scan(demo.SECOND_SCAN, demo.ENROLLED["Simulated person B"], 1)
    return ThyroidCase.of(scan, as_hints(clicks))


@functools.cache
def gland() -> ThyroidCase:
    """Both lobes in both planes, with a nodule in the right. The clicks are simulated too."""
    case = ThyroidCase()
    for number, (side, plane) in enumerate(_VIEWS, 1):
        drawn = neck.simulate_section(
            7001, side == "left", plane == "longitudinal", (13, 8, 6) if side == "right" else None
        )
        case = case.added(demo.as_scan(f"Simulated gland, {side} lobe, {plane}", drawn), opening=True)
        picture = case.pictures[number]
        edits: list[Edit] = [SetSide(number, side), SetPlane(number, plane), picture.set_seeds(_clicks(drawn.lobe, 6))]
        if drawn.nodule is not None:
            edits.append(case.nodule(picture, 1).with_seeds(_clicks(drawn.nodule, 4)))
        case = case.decided(*edits, opening=True)
    return case


def _clicks(outline: np.ndarray, count: int) -> tuple[Seed, ...]:
    return tuple(as_hints(geometry.resample(outline, count)))
