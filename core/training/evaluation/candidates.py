"""How many mitoses the first stage passes on, and among how many candidates."""

from pathlib import Path

from ...histology.detection.blocks import WORTH_A_CLOSE_UP
from ...histology.detection.candidates import find_candidates
from ...imaging import geometry
from ..datasets import fields
from .card import Card
from .figures import Evaluation, Track, resampled, share
from .matching import RADIUS_UM
from .mitosis import SETS, SPLIT

CARDS = {
    "candidates": Card(
        "The first stage of the `fast` detector: a six-layer network that scans a field at 0.5 µm per pixel.",
        SETS,
        SPLIT,
        ("A mitosis that this stage misses is never shown, at any threshold. The pathologist can add it.",),
    )
}


def measure(name: str, root: Path, track: Track) -> Evaluation:
    pool, hits, groups, densities = fields.load(root, "test", "*_fields"), [], [], []
    for field in track(pool):
        found = find_candidates(field.pixels, field.um_per_px, WORTH_A_CLOSE_UP)[:, :2]
        hits += list((geometry.distances(field.mitoses, found) * field.um_per_px <= RADIUS_UM).any(axis=1))
        groups += [field.group] * len(field.mitoses)
        densities.append(len(found) / field.area_mm2)
    if not hits:
        return Evaluation()
    each = resampled("Candidates per mm²", densities, [field.group for field in pool], "fields")
    return Evaluation([share("Mitoses passed on", hits, groups, "mitoses"), each])
