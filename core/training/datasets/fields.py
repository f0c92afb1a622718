"""Labelled H&E fields and patches, for training and measuring the mitosis detector."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from ...histology.detection.candidates import PLACE, find_candidates
from ...imaging import geometry
from ...models.network import sigmoid
from . import augment, boxes, data

# Benign tissue has next to no mitoses, so it gives other laboratories' negatives. Its scale is a rough guess.
_BENIGN_UM_PER_PX = {("breakhis", 200): 0.4, ("breakhis", 400): 0.22, ("ucsb_breast", 0): 0.5}
# Here a look-alike is a figure that some pathologists called a mitosis. Elsewhere it is plainly something else.
_DISPUTING_SETS = ("mitos14_fields", "mitos14_tiles", "amibr_patches")
_INCOMPLETE_SETS = ("brecahad_fields",)  # whatever the manifest says, plain metaphases are unmarked
SAME_PLACE_UM = 9
_FAINTEST_ALARM, _MAY_BE_A_MITOSIS = 0.12, 0.55
_MINING_BATCH = 128


@dataclass(frozen=True, eq=False)
class LabelledField:
    source: str
    group: str
    pixels: np.ndarray
    um_per_px: float
    mitoses: np.ndarray  # [x, y] rows
    lookalikes: np.ndarray
    boxes: np.ndarray  # of the mitoses
    complete: bool = True  # whether what is unmarked can be taken for no mitosis
    unknown: np.ndarray = dataclasses.field(default_factory=lambda: np.empty((0, 2)))  # figures that nobody decided

    @property
    def whole(self) -> bool:
        """Whether figures and their mimics come as often as on a slide. A patch is cut round a chosen one."""
        return self.source.endswith("_fields") or any(self.source == source for source, _ in _BENIGN_UM_PER_PX)

    @property
    def disputed(self) -> np.ndarray:
        """The look-alikes that may be mitoses after all."""
        return self.lookalikes if self.source in _DISPUTING_SETS else self.lookalikes[:0]

    @property
    def mimics(self) -> np.ndarray:
        """The look-alikes that are not."""
        return self.lookalikes[:0] if self.source in _DISPUTING_SETS else self.lookalikes

    def near(self, points: np.ndarray, marks: np.ndarray) -> np.ndarray:
        """For each point, whether it is on one of `marks`."""
        return geometry.distances(points, marks).min(axis=1, initial=np.inf) * self.um_per_px <= SAME_PLACE_UM

    def unmarked(self, points: np.ndarray) -> np.ndarray:
        return ~self.near(points, np.vstack([self.mitoses, self.lookalikes, self.unknown]))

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
            corners = [
                labelled.get((boxes.key(row["file"]), kind), np.empty((0, 4))) * zoom
                for kind in ("mitotic", "non_mitotic", "unknown")
            ]
            mitoses, lookalikes, unknown = ((each[:, :2] + each[:, 2:]) / 2 for each in corners)
            marked = row.get("exhaustive", 1) != 0 and folder.name not in _INCOMPLETE_SETS
            complete = marked or row.get("label") == "benign"
            scale = um_per_px or own
            fields.append(
                LabelledField(
                    folder.name, row["group"], pixels, scale, mitoses, lookalikes, corners[0], complete, unknown
                )
            )
    return fields


@dataclass(frozen=True, eq=False)
class Alarm:
    """An unmarked place, and how like a mitosis some network found it, from 0 to 1."""

    field: LabelledField
    point: np.ndarray
    score: float


def alarms(pool: list[LabelledField]) -> list[Alarm]:
    """Where the first stage fires and nothing is marked."""
    found = []
    for field in pool:
        peaks = find_candidates(field.pixels, field.um_per_px, _FAINTEST_ALARM)
        found += [Alarm(field, np.array([x, y]), score) for x, y, score in peaks[field.unmarked(peaks[:, PLACE])]]
    return found


def false_alarms(found: list[Alarm], least: float = 0) -> "Places":
    """Those that score `least` or more. Where marks are incomplete, a strong one may be a mitosis, and is left out."""
    trusted = [alarm for alarm in found if alarm.field.complete or alarm.score < _MAY_BE_A_MITOSIS]
    return Places([(alarm.field, alarm.point) for alarm in trusted if alarm.score >= least])


def rescored(
    found: list[Alarm], view: Callable[[Alarm], np.ndarray], logits: Callable[[np.ndarray], np.ndarray]
) -> list[Alarm]:
    """With another network's scores. `view` gives its input for an alarm, and `logits` its outputs for a batch."""
    scores: list[float] = []
    for start in range(0, len(found), _MINING_BATCH):
        views = [view(alarm) for alarm in found[start : start + _MINING_BATCH]]
        filler = [views[0]] * (_MINING_BATCH - len(views))  # a new shape would be compiled anew
        scores += sigmoid(logits(np.stack(views + filler)))[: len(views)].tolist()
    return [replace(alarm, score=score) for alarm, score in zip(found, scores, strict=True)]


def random_axes(rng: np.random.Generator, zooms: tuple[float, float] = (0.72, 1.2)) -> np.ndarray:
    """Any turn and mirror, with a little zoom and stretch."""
    zoom = augment.log_uniform(rng, *zooms) * np.exp(rng.normal(0, 0.05, 2)) * (rng.choice([-1, 1]), 1)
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

    def clear_of_unknowns(self, reach_px: float) -> "Places":
        """For a network that takes all that is unmarked round a place for background."""
        places = (place for pool in self._pools for place in pool)
        return Places([(own, at) for own, at in places if (np.hypot(*(own.unknown - at).T) > reach_px).all()])

    def draw(self, rng: np.random.Generator) -> tuple[LabelledField, np.ndarray]:
        return augment.pick(rng, self._pools[np.searchsorted(self._shares, rng.random() * self._shares[-1])])
