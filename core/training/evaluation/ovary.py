"""Automatic outlines against MMOTU's, and ovary against mass."""

from pathlib import Path

import cv2
import numpy as np

from ...imaging import geometry
from ...ovary.outline import Ovary, find_ovary, next_best
from ..datasets import data, ovaries, regions
from .card import Card
from .figures import Estimate, Evaluation, Track, resampled, share

CARDS = {
    "ovary": Card(
        "Outlines the ovary, or the mass in its place, unaided or from one tap, and says which it is. A U-Net on "
        "ResNet-18, started from ImageNet. An outline that is three quarters fluid is called a mass whatever it says, "
        "and one with nine or more follicles, all small, only from a score of 0.8.",
        ("mmotu", "web_frames", "kaggle_pconet", "abdominal_cysts", "tg3k_gland", "ddti_nodule"),
        "Trained on the `train` groups, less about one in nine that chose the thresholds. A group's share of the "
        "examples grows as the root of its size. Added to those are simulated ovaries, simulated follicles in real "
        "ovaries, model-labelled outlines of polycystic ovaries, transabdominal cysts with no outline, and necks, "
        "uteri and plain tissue as pictures of no ovary. Ovaries are also pasted on "
        "transabdominal scans. Coloured calipers are painted out, and decoys added. Measured on `test`, with each "
        "tap at random in the middle part of the outline.",
        (
            "Nearly all outlines are from one hospital, and transvaginal. MMOTU's groups are model-labelled.",
            "An earlier design was measured on `test` before this one was trained, and the rule for many small "
            "follicles was prompted by two `test` pictures. Its numbers were set on validation groups.",
            "No real transabdominal ovary was trained on. Such an ovary is often missed, or called a mass.",
            "`mass` is a reason to withhold the guideline's answer, not a diagnosis. An ovary that is not "
            "flagged may hold a lesion.",
        ),
    )
}
_TAPPED_FROM = 0.6  # of the deepest point's depth


def _dice(found: Ovary | None, region: regions.Region) -> float:
    return geometry.outline_dice(found.outline, region.outline, region.grey.shape) if found else 0


def _without_dots(grey: np.ndarray) -> np.ndarray:
    """The dotted lines between calipers have too little colour to be painted out, but a median takes them."""
    median = cv2.medianBlur(grey, 3)
    return np.where(cv2.subtract(grey, median) > 20, median, grey)


def _tapped(region: regions.Region, rng: np.random.Generator) -> Ovary | None:
    depth = geometry.depth_map(region.outline, region.grey.shape)
    return find_ovary(region.grey, rng.choice(np.argwhere(depth > _TAPPED_FROM * depth.max()))[::-1])


def _offered(found: Ovary | None, region: regions.Region) -> float:
    """The best Dice among the outline and the next best."""
    rivals = [outline for _, outline in next_best(region.grey, found.outline if found else None)]
    return max(
        [_dice(found, region), *(geometry.outline_dice(own, region.outline, region.grey.shape) for own in rivals)]
    )


def _with_help(source: str, pool: list[regions.Region], found: list[Ovary | None]) -> list[Estimate]:
    rng, groups = np.random.default_rng(1), [region.group for region in pool]
    tapped = [_dice(_tapped(region, rng), region) for region in pool]
    wrong = [own is not None and _dice(own, region) < 0.5 for own, region in zip(found, pool, strict=True)]
    return [
        resampled(f"Dice, {source}, from one tap", tapped, groups, "images"),
        resampled(f"Dice, {source}, the best of those offered", list(map(_offered, found, pool)), groups, "images"),
        share(f"No outline given, {source}", [own is None for own in found], groups, "images"),
        share(f"The wrong structure outlined, {source}", wrong, groups, "images"),
        share(f"Flagged as a mass, {source}", [bool(own and own.mass) for own in found], groups, "images"),
    ]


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
                report.figures += _with_help(source, pool, found)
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
