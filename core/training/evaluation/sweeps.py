"""The whole-ovary count, on simulated sweeps."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...imaging.scan import Scale
from ...ovary.morphology import is_antral
from ...ovary.sweep.proposal import propose_sweep
from ...ovary.sweep.review import SweptFollicle
from ...samples.ovary import Scanner
from ...samples.sweep import Solid
from .figures import Estimate, Track, resampled, share

# The depths at which the probe starts, turns and stops. The ovary's ends are at -1 and 1.
PATHS: dict[str, list[tuple[float, ...]]] = {
    "straight through": [(-1.15, 1.15)],
    "turning back": [(-1.15, 1.15, -0.3), (-1.15, 0.4, -0.3, 1.15), (0, 1.15, -1.15), (-1.15, 0.9, -0.9, 1.15)],
    "part of the ovary": [(-1.15, 0.3), (-0.5, 0.55), (-1.15, 0.2, -1.15), (-0.3, 1.15, 0)],
}
_SWEEPS_A_PATH = 24


@dataclass(frozen=True)
class Trial:
    true: int
    met: int  # by the probe
    counted: int
    whole: bool


def trial(seed: int, scanner: Scanner, stops: tuple[float, ...]) -> Trial:
    rng = np.random.default_rng(seed)
    solid = Solid(rng, int(rng.integers(3, 33)), scanner, 384)
    planes = list(solid.swept(round(rng.uniform(20, 34) * np.abs(np.diff(stops)).sum()), stops))
    found, scale = propose_sweep(dict(enumerate(plane.grey for plane in planes))), Scale.square(solid.mm_per_px, "")
    sizes = [SweptFollicle(0, follicle.by_frame()).widest.diameter_mm(scale) or 0 for follicle in found.follicles]
    met = {index for plane in planes for index in plane.follicles}
    return Trial(len(solid.balls), len(met), sum(map(is_antral, sizes)), found.whole)


def measure(scanners: Sequence[Scanner], track: Track) -> list[Estimate]:
    figures, names = [], [str(number) for number in range(_SWEEPS_A_PATH)]
    for kind, (title, paths) in enumerate(PATHS.items()):
        seeds = range(1000 * (kind + 1), 1000 * (kind + 1) + _SWEEPS_A_PATH)
        trials = [trial(seed, scanners[seed % len(scanners)], paths[seed % len(paths)]) for seed in track(seeds)]
        if title == "part of the ovary":
            measured = {
                "taken for whole": [each.whole for each in trials],
                "more than 1 over the follicles that it met": [each.counted > each.met + 1 for each in trials],
            }
        else:
            close = [each.whole and abs(each.counted - each.true) <= max(2, each.true / 10) for each in trials]
            measured = {"a whole count within 2, or 10%": close}
            errors = [each.counted - each.true for each in trials]
            figures.append(resampled(f"Simulated sweeps, {title}: mean error of the count", errors, names, "sweeps"))
        figures += [
            share(f"Simulated sweeps, {title}: {what}", hits, names, "sweeps") for what, hits in measured.items()
        ]
    return figures
