"""Follicle counts and sizes: exactly on simulated ovaries, and loosely on real ones."""

from pathlib import Path

import numpy as np
import pandas as pd

from ...imaging import geometry
from ...imaging.scan import Scan
from ...ovary.follicles import Follicle, find_follicles
from ...ovary.morphology import PER_SECTION
from ...ovary.outline import find_ovary
from ...ovary.pattern import pattern
from ...ovary.section import Section, propose_section
from ...samples.ovary import Scanner, simulate_ovary
from ..datasets import data, ovaries, regions
from . import sweeps
from .card import Card
from .figures import Estimate, Evaluation, Track, resampled, share

CARDS = {
    "follicles": Card(
        "Finds and outlines follicles inside an ovary. A U-Net on ResNet-18 without its last stage, started from "
        "ImageNet. The pattern's and the sweeps' figures are those of the whole tool.",
        ("mmotu", "web_frames", "kaggle_pconet", "abdominal_cysts"),
        "Trained on simulated ovaries, simulated follicles in real stroma, the clinicians' outlines of simple cysts, "
        "and 206 model-labelled follicles in 93 `train` frames, less the groups set aside. The real figures are on "
        "`test`, with no scale. The simulated ones use scanner settings outside those trained on. Each count starts "
        "from the automatic outline.",
        (
            "No clinician has labelled a follicle in these data. The real ranges are model-labelled, on a few clear "
            "sections, and a clip's label may not hold in each of its frames.",
            "Simulated follicles are cleaner than real ones, and a simulated ovary keeps its shape under the probe, "
            "so the simulated figures are a ceiling. No real sweep with a known count was available.",
            "Small follicles in a dark near field are still missed.",
            "These figures support no claim of clinical accuracy. Check each marked follicle.",
        ),
    )
}
# Training draws grain from 0.6-1.6 by 0.4-0.8 px at 288 px, 46-62 dB of range, and 1, 2 or 4 looks.
_UNSEEN = (Scanner((3.0, 1.4), 45, 3, -16), Scanner((0.9, 0.6), 66, 3, -28), Scanner((2.8, 1.3), 66, 6, -11))
_CYST_IN_OVARY = 1.6  # the outline that it is sought in, as a multiple of its own


def measure(name: str, root: Path, track: Track) -> Evaluation:
    return Evaluation([*_real(root, track), *_cysts(root), *_simulated(track), *sweeps.measure(_UNSEEN, track)])


def _simulated(track: Track) -> list[Estimate]:
    rng, close, errors, sections = np.random.default_rng(2), [], [], []
    for number in track(range(120)):
        truth = simulate_ovary(rng, int(rng.integers(0, 21)), _UNSEEN[number % 3])
        ovary = find_ovary(truth.grey)
        found = find_follicles(truth.grey, ovary.outline) if ovary else ()
        close.append(abs(len(found) - len(truth.follicles)) <= 1)
        for outline in truth.follicles:
            for own in [f for f in found if geometry.depth_inside(outline, f.centre) > 0][:1]:
                errors.append(abs(own.diameter_px / Follicle(outline).diameter_px - 1))
                sections.append(str(number))
    return [
        share("Simulated: count within 1", close, [str(n) for n in range(len(close))], "sections"),
        share("Simulated: diameter within 10%", np.array(errors) <= 0.1, sections, "follicles"),
        resampled("Simulated: mean error of diameter, as a share", errors, sections, "follicles"),
    ]


def _sections(table: pd.DataFrame, track: Track) -> list[Section]:
    scans = (Scan("", data.rgb(path)) for path in track(list(table.path)))
    return [Section.as_proposed(scan, propose_section(scan).automatic) for scan in scans]


def _real(root: Path, track: Track) -> list[Estimate]:
    labelled, figures = ovaries.classified(root, "test"), []
    pools = {
        "normal ovaries": data.rows(root, "ovary/mmotu", "test").query("label == 'ovary_normal'"),
        "frames labelled polycystic": labelled[labelled.polycystic],
        "transabdominal cysts": data.rows(root, "ovary/abdominal_cysts", "test"),
    }
    for title, table in pools.items():
        if len(table):
            sections, groups = _sections(table, track), list(table.group)
            kinds = np.array([pattern(section).kind for section in sections])
            figures.append(share(f"Real, {title}: polycystic pattern", kinds == "polycystic", groups, "images"))
            figures.append(share(f"Real, {title}: no pattern seen", kinds == "not_seen", groups, "images"))
            if title == "normal ovaries":
                many = [len(section.follicles) >= PER_SECTION for section in sections]
                figures.append(share(f"Real, {title}: 10 or more follicles", many, groups, "images"))
    if "follicles_min" in labelled and len(counted := labelled.dropna(subset="follicles_min")):
        counts = np.array([len(section.follicles) for section in _sections(counted, track)])
        within = (counted.follicles_min <= counts) & (counts <= counted.follicles_max)
        figures.append(share("Real: count within the model-labelled range", within, list(counted.group), "images"))
    return figures


def _cysts(root: Path) -> list[Estimate]:
    """They stand in for large follicles, of which no clinician's outline was available."""
    pool, whole = regions.load(root, "cyst", "test", most_a_picture=1), []
    for cyst in pool:
        middle, true_px = cyst.outline.mean(axis=0), Follicle(cyst.outline).diameter_px
        found = find_follicles(cyst.grey, middle + _CYST_IN_OVARY * (cyst.outline - middle))
        whole.append(bool(found) and abs(found[0].diameter_px / true_px - 1) <= 0.15)
    groups = [cyst.group for cyst in pool]
    return [share("Real: a simple cyst found whole, its diameter within 15%", whole, groups, "images")] if pool else []
