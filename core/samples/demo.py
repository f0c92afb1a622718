"""The samples that the pages offer. All are simulated, and go through the real models."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..imaging.io.pictures import as_rgb
from ..imaging.scale import Region
from ..imaging.scan import Scale, Scan
from . import neck, section, tissue
from .clicks import simulated_clicks
from .ovary import Scanner, simulate_ovary
from .sweep import Solid

# Most simulated glands are much alike, so these five were picked for being easy to tell apart.
ENROLLED = {f"Simulated person {name}": seed for name, seed in zip("ABCD", (9036, 9024, 9004, 9038), strict=True)}
STRANGER = 9021
MANY_FOLLICLES, SWEEP = "Simulated ovary, many follicles", "Simulated sweep through an ovary"
FIVE_MITOSES, SQUARE = "Simulated field, five mitoses", "Simulated tumour, 2 mm²"
SECOND_SCAN = "Simulated person B, second scan"


def _scan(name: str, pixels: np.ndarray, mm_per_px: float) -> Scan:
    return Scan(name, pixels, Scale.square(mm_per_px, "the simulator"), simulated=True)


def ovary_scan(name: str, follicles: int) -> Scan:
    return _scan(name, as_rgb(simulate_ovary(np.random.default_rng(7), follicles, Scanner(), 560).grey), 0.115)


def sweep_scan(name: str, follicles: int) -> Scan:
    """A clip from just before the ovary to just past it."""
    solid = Solid(np.random.default_rng(3), follicles, Scanner(), 384)
    frames = [as_rgb(plane.grey) for plane in solid.swept(55, (-1.15, 1.15))]
    clip = _scan(name, frames[0], solid.mm_per_px)
    return replace(clip, frame_count=len(frames), frames=lambda first: iter(frames[first:]))


def field_scan(name: str, mitoses: int) -> Scan:
    return _scan(name, tissue.simulate_tissue(np.random.default_rng(mitoses), mitoses).pixels, tissue.UM_PER_PX / 1000)


def neck_scan(name: str, person: int, visit: int) -> tuple[Scan, np.ndarray]:
    """The scan, and six clicks round its lobe."""
    drawn = neck.simulate_neck(person, visit)
    clicks = simulated_clicks(drawn.lobe, np.random.default_rng(visit), 6, 0.025)
    return as_scan(name, drawn), clicks


def as_scan(name: str, drawn: neck.Neck) -> Scan:
    return _scan(name, as_rgb(drawn.grey), neck.MM_PER_PX)


def two_plane_scan(name: str, person: int) -> Scan:
    """A split screen: a right lobe with a nodule across its length, and along it."""
    across, along = (neck.simulate_section(person, False, plane, (13, 8, 6)).grey for plane in (False, True))
    scan = _scan(name, as_rgb(np.hstack([across, along])), neck.MM_PER_PX)
    panes = ((0, 0, across.shape[1], scan.height), (across.shape[1], 0, scan.width, scan.height))
    return replace(scan, regions=tuple(Region(box, scan.scale) for box in panes))


OVARIES: dict[str, Callable[[str], Scan]] = {
    MANY_FOLLICLES: lambda name: ovary_scan(name, 14),
    "Simulated ovary, few follicles": lambda name: ovary_scan(name, 4),
    SWEEP: lambda name: sweep_scan(name, 23),
}
FIELDS: dict[str, Callable[[str], Scan]] = {
    FIVE_MITOSES: lambda name: field_scan(name, 5),
    "Simulated field, no mitosis": lambda name: field_scan(name, 0),
    SQUARE: lambda name: _scan(name, section.simulate_square().pixels, section.UM_PER_PX / 1000),
}
NECKS: dict[str, Callable[[str], Scan]] = {
    SECOND_SCAN: lambda name: neck_scan(name, ENROLLED["Simulated person B"], 1)[0],
    "Simulated stranger": lambda name: neck_scan(name, STRANGER, 1)[0],
    "Simulated lobe with a nodule, both planes": lambda name: two_plane_scan(name, STRANGER + 1),
}
