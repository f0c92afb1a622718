"""Real and simulated ovarian sections, shared by the three ovary recipes."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Generic, TypeVar

import cv2
import numpy as np
import pandas as pd

from ...contour.clicks import spline
from ...imaging import geometry, marks
from ...samples.ovary import DrawnOvary, Scanner, implant, place_follicles, simulate_ovary
from ...samples.sweep import Slice, Solid
from . import augment, class_folders, data, regions

# Model-labelled outlines of polycystic ovaries in ten training frames. MMOTU has none.
_POLYCYSTIC_OUTLINES = Path(__file__).with_name("polycystic_outlines.json")
_SIMULATED_PX = 288
_Item = TypeVar("_Item")


def pictures(table: pd.DataFrame) -> list[np.ndarray]:
    return [marks.echoes(data.rgb(path)) for path in table.path]


def classified(root: Path, part: data.Part) -> pd.DataFrame:
    """The rows that carry a picture-level label, with `polycystic` added."""
    sets = [data.rows(root, f"ovary/{name}", part) for name in ("kaggle_pconet", "web_frames")]
    table = pd.concat([*sets, class_folders.rows(root, part)])
    table = table[table.label != "unclear"]
    return table.assign(polycystic=table.label.isin(["infected", "pco_like"]))


def pictures_by_group(root: Path, part: data.Part, polycystic: bool) -> list[list[np.ndarray]]:
    table = classified(root, part)
    return [pictures(group) for _, group in table[table.polycystic == polycystic].groupby("group")]


class ByGroup(Generic[_Item]):
    """Items to draw from, with a group's share growing as the root of its size."""

    def __init__(self, items: Iterable[tuple[str, _Item]]) -> None:
        self._groups: dict[str, list[_Item]] = {}
        for group, item in items:
            self._groups.setdefault(group, []).append(item)

    def __bool__(self) -> bool:
        return bool(self._groups)

    def draw(self, rng: np.random.Generator) -> _Item:
        pools = list(self._groups.values())
        shares = np.sqrt([len(pool) for pool in pools])
        return augment.pick(rng, pools[rng.choice(len(pools), p=shares / shares.sum())])


def outlined(root: Path, part: data.Part, source: str) -> ByGroup[DrawnOvary]:
    """One of MMOTU's kinds in `regions.SOURCES`. Their own follicles are not labelled."""
    found = regions.load(root, source, part, most_a_picture=1)
    return ByGroup((region.group, DrawnOvary(region.grey, region.outline, [])) for region in found)


def unoutlined(table: pd.DataFrame) -> ByGroup[DrawnOvary]:
    """Each with a circle in its middle in place of an outline."""
    return ByGroup(
        (group, DrawnOvary(grey, geometry.ellipse(np.array(grey.shape[::-1]) / 2, np.full(2, min(grey.shape) / 3)), []))
        for group, grey in zip(table.group, pictures(table), strict=True)
    )


def polycystic(root: Path) -> list[DrawnOvary]:
    return [
        DrawnOvary(marks.echoes(data.rgb(root / file)), spline(np.array(points, float)), [])
        for file, points in json.loads(_POLYCYSTIC_OUTLINES.read_bytes()).items()
        if (root / file).exists()
    ]


def any_scanner(rng: np.random.Generator) -> Scanner:
    """From the range of settings that training uses, for pictures of 288 px."""
    grain, looks = (rng.uniform(0.6, 1.6), rng.uniform(0.4, 0.8)), int(rng.choice([1, 1, 2, 4]))
    return Scanner(grain, rng.uniform(46, 62), looks, rng.uniform(-26, -12), augment.log_uniform(rng, 1, 2.4))


def simulated(count: int) -> list[DrawnOvary]:
    rng = np.random.default_rng(1)
    return [simulate_ovary(rng, int(rng.integers(0, 21)), any_scanner(rng), _SIMULATED_PX) for _ in range(count)]


def sliced(count: int, deepest: float) -> list[tuple[Solid, Slice]]:
    """Planes anywhere in simulated ovaries, to the depth `deepest`. Each comes with its ovary."""
    rng, found = np.random.default_rng(3), []
    for _ in range(count // 3):
        dominant_mm = rng.uniform(10, 17) if rng.random() < 0.15 else 0
        solid = Solid(rng, int(rng.integers(2, 34)), any_scanner(rng), _SIMULATED_PX, dominant_mm)
        found += [(solid, solid.cut(depth, rng.normal(0, 1, 2))) for depth in rng.uniform(-deepest, deepest, 3)]
    return found


def with_follicles(section: DrawnOvary, rng: np.random.Generator, count: int) -> DrawnOvary:
    """The section with simulated follicles in its stroma."""
    width = geometry.equivalent_diameter(section.ovary)
    largest = rng.uniform(0.14, 0.3) if count > 7 else rng.uniform(0.18, 0.5)
    sizes = (width * rng.uniform(0.055, 0.1), width * largest)
    wall = width * rng.uniform(-0.008, 0.025)
    dominant = width * rng.uniform(0.35, 0.7) if rng.random() < 0.15 else 0
    follicles = place_follicles(section.ovary, rng, count, sizes, wall, dominant)
    blur = max(0.5, width * rng.uniform(0.004, 0.012))
    return DrawnOvary(implant(section.grey, follicles, rng, blur), section.ovary, follicles)


def with_decoys(grey: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Calipers at random places, white or painted out, so that neither they nor their traces mark the target."""
    grey, drawn = grey.copy(), np.zeros_like(grey)
    arm = max(5, max(grey.shape) // 45)
    for _ in range(rng.integers(1, 4)):
        centre = rng.uniform(0.15, 0.85, 2) * grey.shape[::-1]
        radii = rng.uniform(0.05, 0.25, 2) * min(grey.shape)
        ends = geometry.ellipse(centre, radii, rng.uniform(0, 7), 4)
        for first, second in (ends[::2], ends[1::2])[: rng.integers(3)]:
            dots = np.linspace(first, second, int(np.hypot(*(second - first)) / rng.uniform(3, 7)))
            x, y = geometry.kept_on(dots, grey).astype(int).T
            grey[y, x] = np.maximum(grey[y, x], rng.integers(110, 220))
        for x, y in ends.astype(int).tolist():
            cv2.drawMarker(drawn, (x, y), 255, int(rng.choice([cv2.MARKER_CROSS, cv2.MARKER_TILTED_CROSS])), arm)
    if rng.random() < 0.3:
        return np.maximum(grey, drawn)
    return marks.paint_out(grey, cv2.dilate(drawn, np.ones((4, 4), np.uint8)) > 0)


def shadowed(grey: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A dark streak that starts somewhere and runs away from the probe."""
    height, width = grey.shape
    y, x = np.ogrid[:height, :width]
    across = (x - rng.uniform(0, width) - rng.normal(0, 0.25) * y) / (width * rng.uniform(0.015, 0.08))
    shade = np.exp(-(across**2)) * np.clip((y - rng.uniform(-0.1, 0.7) * height) / (0.1 * height), 0, 1)
    return (grey * (1 - rng.uniform(0.4, 0.9) * shade)).astype(np.uint8)


def pick_count(rng: np.random.Generator, many: bool) -> int:
    return int(augment.pick(rng, range(11, 26) if many else range(6)))
