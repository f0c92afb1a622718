"""Three diameters and a volume from two planes, or the reason why there is none."""

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import get_args

import numpy as np

from ..contour.same import same_structure
from ..imaging.scan import Scan
from ..review.patient import dicom_date
from ..review.pictures import CasePicture
from .diameters import Calipers
from .edits import Diameter
from .scans import Outlined
from .template import Plane

LOBE_FACTOR = 0.479  # WHO
NODULE_FACTOR = math.pi / 6
_DEPTHS_AGREE = 1.6  # times, between the two planes
_EDGE_PX = (4, 10)  # beyond a caliper's end, where the picture should still have echoes
_FLAT_GREYS = 3
_PLAUSIBLE_MM = (0.5, 150)


@dataclass(frozen=True, eq=False)
class Solid:
    """A lobe or a nodule, from all the pictures that outline it."""

    sections: Sequence[Outlined]
    mm: dict[Diameter, float] = field(default_factory=dict)  # those that are known
    ml: float | None = None
    lacks: str | None = None  # what a volume needs
    cautions: tuple[str, ...] = ()
    cut_off: bool = False  # by the edge of a picture, so that the volume is the least that it can be


def solid(sections: Sequence[Outlined], factor: float) -> Solid:
    """`sections` all have an outline."""
    by_plane = {plane: [each for each in sections if each.plane == plane] for plane in get_args(Plane)}
    single = [found[0] for found in by_plane.values() if len(found) == 1]
    if len(single) == 2 and shown_twice(single[0], single[1], in_any_frame=True):
        return Solid(sections, lacks=f"{_pictures(single)} are one picture or one clip. Each plane needs its own.")
    if of_several_days(each.picture for each in sections):
        return Solid(sections, lacks=f"{_pictures(sections)} are from different days.")
    scaled = [each for each in single if each.scan.scale]
    mm = {name: length for each in scaled for name, length in each.lengths.items()}
    mm = {name: mm[name] for name in get_args(Diameter) if name in mm}
    cut = [each for each in scaled if _runs_off(each.picture.still, each.calipers)]
    cautions = [f"It reaches the edge of picture {each.picture.number}, and may be larger." for each in cut]
    if lacks := _lacks(sections, by_plane, mm):
        return Solid(sections, mm, None, lacks, tuple(cautions), bool(cut))
    across, along = scaled
    cautions += _disagreements(across, along, is_lobe=factor == LOBE_FACTOR)
    return Solid(sections, mm, factor * math.prod(mm.values()) / 1000, None, tuple(cautions), bool(cut))


def _runs_off(scan: Scan, calipers: Calipers) -> bool:
    """Whether the picture ends, or goes blank, just to the left or the right of what is measured."""
    ends = np.concatenate(list(calipers.values())).round().astype(int)
    (near, far), reach = _EDGE_PX, scan.height // 6
    (left, left_y), (right, right_y) = ends[ends[:, 0].argmin()], ends[ends[:, 0].argmax()]
    for y, start, stop in ((left_y, left - far, left - near), (right_y, right + near, right + far)):
        beyond = scan.pixels[max(y - reach, 0) : y + reach + 1, max(start, 0) : max(stop, 0), 1]
        if not beyond.size or np.ptp(np.percentile(beyond, (15, 85))) < _FLAT_GREYS:
            return True
    return False


def _lacks(
    sections: Sequence[Outlined], by_plane: dict[Plane, list[Outlined]], mm: dict[Diameter, float]
) -> str | None:
    for plane, found in by_plane.items():
        if len(found) > 1:
            return f"{_pictures(found)} outline it in the {plane} plane. Keep one outline."
    missing = [plane for plane, found in by_plane.items() if not found]
    if missing and (unstated := [each for each in sections if each.plane is None]):
        return f"The plane of picture {unstated[0].picture.number} is not stated."
    for each in itertools.chain(*by_plane.values()):
        if each.scan.scale is None:
            return f"Picture {each.picture.number} has no scale."
    if missing:
        return f"It is not outlined in the {' or the '.join(missing)} plane."
    if not all(_PLAUSIBLE_MM[0] <= length <= _PLAUSIBLE_MM[1] for length in mm.values()):
        return "These sizes cannot be right. Check the scales."
    return None


def _disagreements(across: Outlined, along: Outlined, is_lobe: bool) -> list[str]:
    """Both planes show the depth, so each checks the other."""
    found = []
    assert along.size
    depths = sorted((across.lengths["depth"], along.size.depth))
    if depths[1] > _DEPTHS_AGREE * depths[0]:
        found.append(
            f"Its depth is {depths[0]:.0f} mm in one plane and {depths[1]:.0f} in the other. "
            "Check the outlines and the scales."
        )
    if is_lobe and along.lengths["length"] < across.lengths["width"]:
        found.append("It is wider than it is long. Check that the planes are not swapped.")
    return found


def of_several_days(pictures: Iterable[CasePicture]) -> bool:
    """As far as DICOM says."""
    return len({dicom_date(each.original.scan.dicom.get("StudyDate", "")) for each in pictures} - {None}) > 1


def shown_twice(first: Outlined, second: Outlined, in_any_frame: bool) -> bool:
    """Whether two outlines are of one section: in one picture, a copy of it or, if so asked, any frame of its clip."""
    one, other = first.picture, second.picture
    one_file = one.same_file_as(other) if in_any_frame else one.shows_same_as(other)
    if (
        one_file
        and in_any_frame
        and one.frame != other.frame
        and one.side_of(first.middle) == other.side_of(second.middle)
    ):
        return True  # the lobe may have drifted right across its pane
    outlines = first.required_outline().points, second.required_outline().points
    return same_structure(one.still, outlines[0], other.still, outlines[1], one_file)


def _pictures(sections: Sequence[Outlined]) -> str:
    *numbers, last = (str(each.picture.number) for each in sections)
    return f"Pictures {', '.join(numbers)} and {last}"
