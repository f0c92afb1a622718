"""Follicle counts and sizes: exactly on simulated ovaries, and loosely on real ones."""

from pathlib import Path

import numpy as np

from ...imaging import geometry
from ...ovary.follicles import Follicle, find_follicles
from ...ovary.morphology import PER_SECTION
from ...ovary.outline import find_ovary
from ...samples.ovary import Scanner, simulate_ovary
from ..datasets import ovaries, regions
from .card import Card
from .figures import Evaluation, Track, resampled, share

CARDS = {
    "follicles": Card(
        "Finds and outlines follicles inside an ovary. A small U-Net.",
        ("mmotu", "web_frames", "kaggle_pconet"),
        "Every training label is simulated: speckle ovaries, and follicles placed in the stroma of `train` scans. "
        "The simulated test uses scanner settings outside those trained on. Each count starts from the "
        "automatic outline.",
        (
            "No clinician has labelled a follicle in these data. The real ranges are model-labelled, on a few "
            "clear sections.",
            "Simulated follicles are cleaner than real ones, so the simulated figures are a ceiling.",
            "These figures support no claim of clinical accuracy. Check each marked follicle.",
        ),
    )
}
# Training draws grain from 0.7-1.6 by 0.45-0.8 px at 288 px, 48-62 dB of range, and 1, 2 or 4 looks.
_UNSEEN = (Scanner((3.0, 1.4), 45, 3, -16), Scanner((0.9, 0.6), 66, 3, -28), Scanner((2.8, 1.3), 66, 6, -11))


def _follicles(grey: np.ndarray) -> tuple[Follicle, ...]:
    ovary = find_ovary(grey)
    return find_follicles(grey, ovary.outline) if ovary else ()


def measure(name: str, root: Path, track: Track) -> Evaluation:
    rng, close, errors, sections = np.random.default_rng(2), [], [], []
    for number in track(range(120)):
        truth = simulate_ovary(rng, int(rng.integers(0, 21)), _UNSEEN[number % 3])
        found = _follicles(truth.grey)
        close.append(abs(len(found) - len(truth.follicles)) <= 1)
        for outline in truth.follicles:
            for own in [f for f in found if geometry.depth_inside(outline, f.centre) > 0][:1]:
                errors.append(abs(own.diameter_px / Follicle(outline).diameter_px - 1))
                sections.append(str(number))
    report = Evaluation(
        [
            share("Simulated: count within 1", close, [str(n) for n in range(len(close))], "sections"),
            share("Simulated: diameter within 10%", np.array(errors) <= 0.1, sections, "follicles"),
            resampled("Simulated: mean error of diameter, as a share", errors, sections, "follicles"),
        ]
    )
    if normal := regions.load(root, "ovary", "test", most_a_picture=1):
        many = [len(_follicles(region.grey)) >= PER_SECTION for region in track(normal)]
        report.figures.append(share("Normal ovaries with 10 or more", many, [r.group for r in normal], "images"))
    labelled = ovaries.classified(root, "test")
    if "follicles_min" in labelled and len(counted := labelled.dropna(subset="follicles_min")):
        counts = np.array([len(_follicles(grey)) for grey in ovaries.pictures(counted)])
        within = (counted.follicles_min <= counts) & (counts <= counted.follicles_max)
        report.figures.append(
            share("Real sections within the model-labelled range", within, list(counted.group), "images")
        )
    return report
