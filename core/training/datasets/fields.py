"""Labelled H&E fields and patches, for training and measuring the mitosis detector."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from ...histology.detection.candidates import find_candidates
from ...imaging import geometry
from . import augment, boxes, data

# Benign tissue has next to no mitoses, so it gives other laboratories' negatives. Its scale is a rough guess.
_BENIGN_UM_PER_PX = {("breakhis", 200): 0.4, ("breakhis", 400): 0.22, ("ucsb_breast", 0): 0.5}


@dataclass(frozen=True, eq=False)
class LabelledField:
    source: str
    group: str
    pixels: np.ndarray
    um_per_px: float
    mitoses: np.ndarray  # [x, y] rows
    lookalikes: np.ndarray
    boxes: np.ndarray  # of the mitoses

    @property
    def area_mm2(self) -> float:
        return self.pixels[..., 0].size * self.um_per_px**2 / 1e6


def load(root: Path, part: data.Part, pattern: str = "*", um_per_px: float | None = None) -> list[LabelledField]:
    """Every set under `histology/` that matches, resampled to `um_per_px` if that is given."""
    fields = []
    for folder in sorted((root / "histology").glob(pattern)):
        table = data.rows(root, f"histology/{folder.name}", part)
        labelled = boxes.read_boxes(folder)
        for row in table.to_dict("records"):
            own = row.get("um_per_px")
            if own is None and row.get("label") == "benign":
                own = _BENIGN_UM_PER_PX.get((folder.name, np.nan_to_num(row.get("magnification", 0))))
            if own is None:
                continue
            zoom = own / (um_per_px or own)
            pixels = cv2.resize(data.rgb(row["path"]), None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
            mitotic, others = (
                labelled.get((boxes.key(row["file"]), kind), np.empty((0, 4))) * zoom
                for kind in ("mitotic", "non_mitotic")
            )
            mitoses, lookalikes = ((corners[:, :2] + corners[:, 2:]) / 2 for corners in (mitotic, others))
            fields.append(
                LabelledField(folder.name, row["group"], pixels, um_per_px or own, mitoses, lookalikes, mitotic)
            )
    return fields


def false_alarms(field: LabelledField) -> np.ndarray:
    """Rows of [x, y, score] where the first stage fires more than 9 µm from any mitosis."""
    found = find_candidates(field.pixels, field.um_per_px, 0.12)
    return found[geometry.distances(found[:, :2], field.mitoses).min(axis=1, initial=np.inf) * field.um_per_px > 9]


def random_axes(rng: np.random.Generator) -> np.ndarray:
    """Any turn and mirror, with a little zoom and stretch."""
    zoom = augment.log_uniform(rng, 0.72, 1.2) * np.exp(rng.normal(0, 0.05, 2)) * (rng.choice([-1, 1]), 1)
    return geometry.rotate(np.diag(zoom), rng.uniform(0, 2 * np.pi))


class Places:
    """Points to draw from, with each source's share growing as the root of its size."""

    def __init__(self, places: list[tuple[LabelledField, np.ndarray]]) -> None:
        by_source: dict[str, list[tuple[LabelledField, np.ndarray]]] = {}
        for field, point in places:
            by_source.setdefault(field.source, []).append((field, point))
        self._pools = list(by_source.values())
        self._shares = np.cumsum([np.sqrt(len(pool)) for pool in self._pools])

    def __bool__(self) -> bool:
        return bool(self._pools)

    def draw(self, rng: np.random.Generator) -> tuple[LabelledField, np.ndarray]:
        return augment.pick(rng, self._pools[np.searchsorted(self._shares, rng.random() * self._shares[-1])])
