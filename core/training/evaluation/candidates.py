"""How many mitoses each early stage of the `fast` detector passes on, and among how many candidates."""

from pathlib import Path

import numpy as np

from ...histology.detection import candidates, cascade
from ...imaging import geometry
from ..datasets import fields
from .card import Card
from .detector_cards import SETS, SPLIT
from .figures import Evaluation, Track, resampled, share
from .matching import RADIUS_UM

_LIMITS = ("A mitosis that this stage misses is never shown, at any threshold. The pathologist can add it.",)
CARDS = {
    "candidates": Card(
        "The first stage of the `fast` detector: a six-layer network that scans a field at 0.5 µm per pixel.",
        SETS,
        SPLIT,
        _LIMITS,
    ),
    "screen": Card(
        "The second stage of the `fast` detector: ResNet-18, started from ImageNet, looks at each candidate in a "
        "window of 19 µm. The figures are those of the first two stages together.",
        SETS,
        SPLIT,
        _LIMITS,
    ),
}


def measure(name: str, root: Path, track: Track) -> Evaluation:
    pool, hits, groups, densities = fields.load(root, "test", "*_fields"), [], [], []
    for field in track(pool):
        found = _passed_on(name, field)
        hits += list((geometry.distances(field.mitoses, found) * field.um_per_px <= RADIUS_UM).any(axis=1))
        groups += [field.group] * len(field.mitoses)
        densities.append(len(found) / field.area_mm2)
    if not hits:
        return Evaluation()
    each = resampled("Candidates per mm²", densities, [field.group for field in pool], "fields")
    return Evaluation([share("Mitoses passed on", hits, groups, "mitoses"), each])


def _passed_on(name: str, field: fields.LabelledField) -> np.ndarray:
    peaks = candidates.find_candidates(field.pixels, field.um_per_px, cascade.WORTH_SCREENING)
    if name == "screen":
        logits = cascade.early_logits(field.pixels, peaks, field.um_per_px)
        peaks = peaks[cascade.early_scores(logits) >= cascade.WORTH_KEEPING]
    return peaks[:, candidates.PLACE]
