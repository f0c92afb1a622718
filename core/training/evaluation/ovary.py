"""Automatic outlines against MMOTU's, and ovary against mass."""

from pathlib import Path

import cv2
import numpy as np

from ...imaging import geometry
from ...ovary.outline import Ovary, find_ovary
from ..datasets import data, ovaries, regions
from .card import Card
from .figures import Evaluation, Track, resampled, share

CARDS = {
    "ovary": Card(
        "Outlines the ovary, or the mass in its place, and says which it is. A U-Net on ResNet-18, started from "
        "ImageNet.",
        ("mmotu", "web_frames", "kaggle_pconet", "tg3k_gland", "ddti_nodule", "abdominal_cysts"),
        "Trained on the `train` groups, less about one in nine that chose the thresholds, with simulated ovaries, "
        "simulated follicles in real ovaries, ten model-labelled outlines of polycystic ovaries, and necks and uteri "
        "as pictures of no ovary. Coloured calipers are painted out, and decoys added. Measured on `test`.",
        (
            "Nearly all outlines are from one hospital, and transvaginal. MMOTU's groups are model-labelled.",
            "Only one ovary is outlined in a picture.",
            "`mass` is a reason to withhold the guideline's answer, not a diagnosis. An ovary that is not "
            "flagged may hold a lesion.",
        ),
    )
}


def _dice(found: Ovary | None, region: regions.Region) -> float:
    return geometry.outline_dice(found.outline, region.outline, region.grey.shape) if found else 0


def _without_dots(grey: np.ndarray) -> np.ndarray:
    """The dotted lines between calipers have too little colour to be painted out, but a median takes them."""
    median = cv2.medianBlur(grey, 3)
    return np.where(cv2.subtract(grey, median) > 20, median, grey)


def measure(name: str, root: Path, track: Track) -> Evaluation:
    report, rng = Evaluation(), np.random.default_rng(0)
    for source in ("ovary", "lesion"):
        if not (pool := regions.load(root, source, "test", most_a_picture=1)):
            continue
        groups = [region.group for region in pool]
        for title, prepare in {
            "calipers painted out": lambda grey: grey,
            "their dotted lines removed too": _without_dots,
            "decoy calipers added": lambda grey: ovaries.with_decoys(grey, rng),
        }.items():
            found = [find_ovary(prepare(region.grey)) for region in track(pool)]
            report.figures.append(
                resampled(f"Dice, {source}, {title}", list(map(_dice, found, pool)), groups, "images")
            )
            if title == "calipers painted out":
                report.figures.append(
                    share(f"Flagged as a mass, {source}", [bool(o and o.mass) for o in found], groups, "images")
                )
    for title, folder, wrong in (
        ("Neck scans given an ovary", "thyroid/tg3k_gland", lambda found: found is not None),
        (
            "Transabdominal cysts called an ovary with no mass",
            "ovary/abdominal_cysts",
            lambda found: bool(found and not found.mass),
        ),
    ):
        if len(table := data.rows(root, folder, "test")):
            hits = [wrong(find_ovary(grey)) for grey in track(ovaries.pictures(table))]
            report.figures.append(share(title, hits, list(table.group), "images"))
    return report
