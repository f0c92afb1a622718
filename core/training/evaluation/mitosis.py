"""The mitosis detectors on whole fields."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from ...histology.detection.blocks import NEAR_MISS
from ...histology.detection.figures import Figure
from ...imaging import geometry
from ...models.catalogue import MODELS
from ...models.network import network
from ..datasets import data, fields
from . import detector_cards, matching, ranking, reliability, review
from .figures import Estimate, Evaluation, Plot, Track, rate, ratio, resampled, share
from .matching import MATCHED, REPORTED, TRUE, detected, f1, near_to, tally

CARDS = detector_cards.CARDS
# A03 overlaps a field of MITOS-ATYPIA-14's slide 03. No field of A04 does, but that set has a slide 04 too.
_SHARED_WITH_TRAINING = ("icpr12_03", "icpr12_04")
_Pool = list[fields.LabelledField]
_Found = list[tuple[Figure, ...]]


def measure(name: str, root: Path, track: Track) -> Evaluation:
    report, threshold, detector = Evaluation(), network(name).fact("threshold"), MODELS[name].detector
    assert detector
    if not (pool := fields.load(root, "test", "*_fields")):
        return report
    found = detected(detector, pool, track)
    tumour = review.offered(pool, found)
    offered = [each.figures for each in tumour]
    report.figures += [*_counted(pool, found, threshold), *_reviewed(pool, offered), *_ranked(pool, found)]
    quiet = fields.load(root, "test", "*_quiet")
    in_quiet = detected(detector, quiet, track)
    review.measure(tumour, review.offered(quiet, in_quiet), report)
    if quiet:
        counts = _tallies(quiet, in_quiet, threshold)
        areas, groups = [field.area_mm2 for field in quiet], [field.group for field in quiet]
        unit = f"fields ({sum(areas):.1f} mm²)"
        report.figures.append(rate("Counted per mm² of benign breast", counts[:, REPORTED], areas, groups, unit))
    if patches := fields.load(root, "test", "*_patches"):
        hits = _tallies(patches, detected(detector, patches, track), threshold)[:, MATCHED] > 0
        report.figures.append(share("Recall on AMi-Br", hits, [patch.group for patch in patches], "patches"))
    if overlaps := _mask_overlaps(root, pool, found, threshold):
        dice, own = zip(*overlaps, strict=True)
        report.figures.append(resampled("Outline Dice on ICPR12, of the mitoses found", dice, own, "mitoses"))

    scores = np.array([figure.score for figures in offered for figure in figures], float)
    truths = np.concatenate([matching.hits(field, figures) for field, figures in zip(pool, offered, strict=True)])
    mitoses = sum(len(field.mitoses) for field in pool)
    report.plots += [_precision_and_recall(name, scores, truths, mitoses), reliability.plot(scores, truths)]
    report.tables["Reliability"] = reliability.table(scores, truths)
    report.tables["Confusion matrix"] = _confusion(pool, offered, threshold)
    if left_out := network(name).facts.get("left_out"):
        report.tables["Validation, each laboratory left out of the calibration"] = [
            ["Set", "Mitoses", "Found", "Known false figures", "mm²"],
            *([source, row["mitoses"], row["found"], row["false"], row["mm2"]] for source, row in left_out.items()),
        ]
    return report


def _tallies(pool: _Pool, found: _Found, threshold: float) -> np.ndarray:
    return np.array([tally(field, figures, threshold) for field, figures in zip(pool, found, strict=True)])


def _counted(pool: _Pool, found: _Found, threshold: float) -> list[Estimate]:
    counts, estimates = _tallies(pool, found, threshold), []
    groups, sources = np.array([field.group for field in pool]), np.array([field.source for field in pool])
    parts = {"pooled": np.ones(len(pool), bool)} | {source: sources == source for source in sorted(set(sources))}
    if (shared := np.isin(groups, _SHARED_WITH_TRAINING)).any():
        parts["pooled, without the two slides that training may have seen"] = ~shared
    for title, kept in parts.items():
        unit = f"fields ({counts[kept, TRUE].sum()} mitoses)"
        estimates.append(resampled(f"F1, {title}", counts[kept], groups[kept], unit, f1))
    false = counts[:, REPORTED] - counts[:, MATCHED]
    ratios = {
        "Precision": counts[:, [MATCHED, REPORTED]],
        "Recall": counts[:, [MATCHED, TRUE]],
        "False figures per mm² of these fields": np.column_stack([false, [field.area_mm2 for field in pool]]),
    }
    return estimates + [resampled(title, rows, groups, "fields", ratio) for title, rows in ratios.items()]


def _reviewed(pool: _Pool, offered: _Found) -> list[Estimate]:
    counts, groups = _tallies(pool, offered, NEAR_MISS), [field.group for field in pool]
    ratios = {
        "Mitoses that are offered for review": counts[:, [MATCHED, TRUE]],
        "Candidates offered for each mitosis": counts[:, [REPORTED, TRUE]],
    }
    return [resampled(title, rows, groups, "fields", ratio) for title, rows in ratios.items()]


def _precision_and_recall(name: str, scores: np.ndarray, truths: np.ndarray, mitoses: int) -> Plot:
    matched = np.cumsum(truths[np.argsort(-scores)])
    curve = (matched / mitoses, matched / np.arange(1, len(matched) + 1))
    return Plot("Precision and recall", "Recall", "Precision", {name: curve})


def _ranked(pool: _Pool, found: _Found) -> list[Estimate]:
    """By centres on every set, and by COCO's box overlaps on ICPR12, the one set whose boxes are tight."""
    by_centre, by_box = [], []
    for field, figures in zip(pool, found, strict=True):
        scores = np.array([figure.score for figure in figures], float)
        hits = matching.hits(field, figures)
        by_centre.append((field.group, ranking.rows(scores, hits[:, None], len(field.mitoses))))
        if field.source == "icpr12_fields":
            drawn = np.array([[*f.outline.min(axis=0), *f.outline.max(axis=0)] for f in figures]).reshape(-1, 4)
            fit = ranking.overlap(drawn, field.boxes)
            hits = np.column_stack([ranking.hits(fit, least) for least in np.arange(0.5, 1, 0.05)])
            by_box.append((field.group, ranking.rows(scores, hits, len(field.mitoses))))
    measures = (
        ("AP, matched by centre", by_centre, ranking.average_precision),
        ("AP on ICPR12, at box overlap 0.5", by_box, lambda rows: ranking.average_precision(rows[:, :3])),
        ("mAP on ICPR12, over box overlaps 0.5 to 0.95", by_box, ranking.average_precision),
        ("Average recall on ICPR12, over the same", by_box, ranking.average_recall),
    )
    return [_over_fields(*each) for each in measures if each[1]]


def _over_fields(
    title: str, tables: list[tuple[str, np.ndarray]], statistic: Callable[[np.ndarray], float]
) -> Estimate:
    groups, rows = zip(*tables, strict=True)
    return resampled(
        title, range(len(rows)), groups, "fields", lambda at: statistic(np.vstack([rows[int(n)] for n in at]))
    )


def _mask_overlaps(root: Path, pool: _Pool, found: _Found, threshold: float) -> list[tuple[float, str]]:
    table = data.rows(root, "histology/icpr12_fields", "test")
    own = [(field, figures) for field, figures in zip(pool, found, strict=True) if field.source == "icpr12_fields"]
    overlaps = []
    for row, (field, figures) in zip(table.itertuples(), own, strict=True):
        mask = data.mask(row.folder / row.mask)
        mitotic = [figure for figure in figures if figure.kind(threshold) == "mitotic"]
        for figure, hit in zip(mitotic, near_to(mitotic, field.mitoses, field).sum(axis=1), strict=True):
            if hit:
                x, y = np.maximum(figure.centre - 50, 0).astype(int)
                truth = mask[y : y + 100, x : x + 100]
                overlaps.append(
                    (geometry.dice(geometry.fill(figure.outline - (x, y), truth.shape), truth), field.group)
                )
    return overlaps


def _confusion(pool: _Pool, found: _Found, threshold: float) -> list[list[object]]:
    cells = np.zeros((3, 3), int)
    for field, figures in zip(pool, found, strict=True):
        called = np.array([figure.kind(threshold) != "mitotic" for figure in figures], int)
        unlabelled = np.ones(len(figures), bool)
        for row, points in enumerate((field.mitoses, field.lookalikes)):
            near = near_to(figures, points, field)
            unlabelled &= ~near.any(axis=1)
            cells[row] += np.bincount([called[hits].min(initial=2) for hits in near.T], minlength=3).astype(int)
        cells[2] += np.bincount(called[unlabelled], minlength=3)
    names = ("Mitosis", "Labelled look-alike", "Neither")
    return [
        ["Truth", "Called mitotic", "Called non-mitotic", "Not offered"],
        *([n, *row] for n, row in zip(names, cells.tolist(), strict=True)),
    ]
