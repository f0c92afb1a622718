"""Pairs of thyroid pictures from one person, for fitting and measuring the matcher."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import pandas as pd

from ...imaging import geometry
from ...imaging.io.pictures import as_rgb
from ...samples.neck import simulate_neck
from ...thyroid.lobe import Lobe
from . import data

NODULES, GLANDS = "thyroid/ddti_nodule", "thyroid/tg3k_gland"


@dataclass(frozen=True, eq=False)
class OutlinedNeck:
    person: str
    pixels: np.ndarray
    outline: np.ndarray

    def lobe(self) -> Lobe:
        return Lobe.cut(self.pixels, self.outline)

    def retaken(self, gain: float = 1, zoom: float = 1) -> "OutlinedNeck":
        """As if the scanner's brightness or depth had been changed."""
        resized = cv2.resize(self.pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
        return OutlinedNeck(self.person, cv2.convertScaleAbs(resized, alpha=gain), (self.outline + 0.5) * zoom - 0.5)


Pair = tuple[OutlinedNeck, OutlinedNeck]


def panes(root: Path, part: data.Part) -> dict[tuple[str, str], OutlinedNeck]:
    """Each outlined picture of the nodule screens, by file and pane."""
    table = data.rows(root, NODULES, part).dropna(subset="mask")
    if table.empty:
        return {}
    found = {}
    for row in pd.read_csv(root / NODULES / "panes.csv").merge(table[["file", "path", "mask"]]).itertuples():
        cut = np.s_[row.y0 : row.y1, row.x0 : row.x1]
        outlines = geometry.outlines_of(data.mask(root / NODULES / row.mask)[cut])
        if outlines and geometry.area(outlines[0]) > 300:
            pixels = np.ascontiguousarray(data.rgb(row.path)[cut])
            found[row.file, row.pane] = OutlinedNeck(row.group, pixels, geometry.resample(outlines[0], 128))
    return found


def nodule_pairs(root: Path, pictures: dict[tuple[str, str], OutlinedNeck], kind: str) -> list[Pair]:
    if not pictures:
        return []
    table = pd.read_csv(root / NODULES / "id_pairs.csv")
    keys = [
        ((r.enrol_file, r.enrol_pane), (r.probe_file, r.probe_pane)) for r in table[table.kind == kind].itertuples()
    ]
    return [(pictures[first], pictures[second]) for first, second in keys if first in pictures and second in pictures]


def gland_pairs(root: Path, part: data.Part, apart: int | None = None) -> list[Pair]:
    """Each frame with the one `apart` frames on or, with None, frames from a sweep's start with some from its end."""
    pairs: list[Pair] = []
    for roles, frames in gland_sweeps(root, part):
        with_role = list(zip(roles, frames, strict=True))
        if apart is None:
            starts, ends = ([frame for own, frame in with_role if own == role] for role in ("enrol", "probe"))
        else:
            starts = [frame for own, frame in with_role if own != "too_small"]
            ends = starts[apart:]
        pairs += zip(starts, ends, strict=False)
    return pairs


def gland_sweeps(root: Path, part: data.Part) -> list[tuple[list[str], list[OutlinedNeck]]]:
    """Each sweep's frames in order, after the role of each."""
    table = data.rows(root, GLANDS, part)
    if table.empty or not (root / GLANDS / "order.csv").exists():
        return []
    sweeps = []
    for person, rows in table.merge(pd.read_csv(root / GLANDS / "order.csv")).sort_values("order").groupby("group"):
        outlined = [(row, found[0]) for row in rows.itertuples() if (found := data.outlines(row.folder / row.mask))]
        frames = [OutlinedNeck(str(person), data.rgb(row.path), outline) for row, outline in outlined]
        sweeps.append(([row.role for row, _ in outlined], frames))
    return sweeps


def simulated(person: int, visit: int, left: bool = False) -> OutlinedNeck:
    drawn = simulate_neck(person, visit, left)
    return OutlinedNeck(f"simulated {person}", as_rgb(drawn.grey), drawn.lobe)
