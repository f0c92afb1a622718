"""Contours from simulated clicks, against the experts' outlines."""

from pathlib import Path

import numpy as np

from ...contour import clicks
from ...contour.fit import as_hints, fit_contour
from ...errors import EchoslideError
from ...imaging import geometry
from ...samples.clicks import clicks_at_extremes, simulated_clicks
from ..datasets import regions
from . import gland_sweeps
from .card import Card
from .figures import Evaluation, Track, resampled

CARDS = {
    "contour": Card(
        "Sees a crop of an ultrasound scan and the clicks on it, and gives the snake its edge map. With no clicks it "
        "looks for a thyroid gland, which picks a sweep's frame. A U-Net on ResNet-18, started from ImageNet.",
        ("tg3k_gland", "ddti_nodule", "mmotu"),
        "Trained on the `train` groups, less about one in nine that chose the checkpoint and the snake's "
        "settings, and on a few simulated necks. Measured on `test`. Clicks are simulated. Careless ones are evenly "
        "spaced, each off by 5% of the region's diameter (1 sd). Those at the extremes lie where calipers "
        "would end, each off by 2%.",
        (
            "Every gland image is transverse, and from one scanner. Longitudinal outlines are untested, and so is the "
            "choice of a frame on any other scanner.",
            "A gland's outline tends to stop short where the echoes fade, at the far edge and across the isthmus.",
            "People do not click as the simulation does, and no sonographer's clicks were measured.",
            "The sweeps' order is model-labelled, and they keep only some frames, so a step is longer than in a clip.",
            "The sets have no scale, so boundary distances are in pixels.",
        ),
    )
}
_CLICKS = {"3": 3, "4": 4, "6": 6, "10": 10, "3 at the extremes": 3, "4 at the extremes": 4}
_HEADLINED = {"3": "three careless clicks", "6": "six careless clicks"}


def _scores(region: regions.Region, points: np.ndarray, method: str) -> tuple[float, float, float]:
    """Dice, the 95th percentile of the distance between the outlines, and their areas' ratio. A refusal scores 0."""
    try:
        if method == "spline":
            outline = clicks.spline(clicks.ring(points))
        else:
            outline = fit_contour(region.grey, as_hints(points), "gvf" if method == "gvf" else "learned").outline
    except EchoslideError:
        return 0, np.nan, np.nan
    apart = geometry.distances(geometry.resample(outline, 300), geometry.resample(region.outline, 300))
    overlap = geometry.outline_dice(outline, region.outline, region.grey.shape)
    distance = float(np.percentile([apart.min(axis=0), apart.min(axis=1)], 95))
    return overlap, distance, geometry.area(outline) / geometry.area(region.outline)


def _clicks(region: regions.Region, rng: np.random.Generator, count: int, extremes: bool) -> np.ndarray:
    if extremes:
        return geometry.kept_on(clicks_at_extremes(region.outline, rng, count, 0.02), region.grey)
    return geometry.kept_on(simulated_clicks(region.outline, rng, count, 0.05), region.grey)


def measure(name: str, root: Path, track: Track) -> Evaluation:
    report = Evaluation()
    of_learned = ["`learned`", "Its 95% distance (px)", "Its area over the expert's"]
    table: list[list[object]] = [["Region", "Clicks", "Spline through the clicks", "`gvf`", *of_learned]]
    for source in ("gland", "nodule", "ovary"):
        found = regions.load(root, source, "test", most_a_picture=1)
        for title in track(list(_CLICKS) if found else ()):
            count = _CLICKS[title]
            rng = np.random.default_rng(count)
            seeds = [_clicks(region, rng, count, "extremes" in title) for region in found]
            spline, plain, learned = (
                np.array([_scores(region, points, method) for region, points in zip(found, seeds, strict=True)])
                for method in ("spline", "gvf", "learned")
            )
            dice = [f"{scores[:, 0].mean():.3f}" for scores in (spline, plain, learned)]
            _, distance, area = np.nanmean(learned, axis=0)
            table.append([source, title, *dice, f"{distance:.1f}", f"{area:.2f}"])
            if title in _HEADLINED:
                groups = [region.group for region in found]
                report.figures.append(
                    resampled(f"Dice, {source}, {_HEADLINED[title]}", learned[:, 0], groups, "images")
                )
    report.tables["Mean Dice by number of clicks, on the same images"] = table
    gland_sweeps.measure(root, "test", report, track)
    return report
