"""The mitosis detectors on whole fields."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from ...histology.detection.figures import Figure, centres
from ...imaging import geometry
from ...models.network import network
from ..datasets import data, fields
from . import ranking
from .card import Card
from .figures import Estimate, Evaluation, Plot, Track, resampled, share
from .matching import RADIUS_UM, detected, f1, near_to, tally, tally_by_level

SETS = (
    "mitos14_fields", "mitos14_tiles", "amibr_patches", "atnorm_br_patches", "monuseg_nuclei", "breakhis",
    "ucsb_breast", "brecahad_fields", "icpr12_fields", "midesec_fields",
)  # fmt: skip
SPLIT = (
    "Trained on the `train` groups, less all of BreCaHAD, two MITOS-ATYPIA-14 slides and one in nine other groups. "
    "BreCaHAD, an unseen laboratory, and those two slides set the threshold. Estimate on `test`."
)
_LIMITS = (
    "The test fields were chosen for having mitoses, which flatters precision. A slide has far fewer.",
    "Breast carcinoma in H&E only. The scales of MiDeSeC and BreCaHAD are assumed.",
    "The threshold favours precision, and dark, compact mitoses often fall under it. Look through the near misses.",
    "Every counted figure needs a pathologist's review.",
)
_RCNN_LIMITS = (
    *_LIMITS,
    "The backbone starts from the COCO ResNet-50 of DETR, and the 17 blocks that ResNet-101 adds start as identities.",
    "It runs on tiles of 128 px with 16 proposals each, in place of 300 an image, and averages two zooms.",
    "Training boxes and masks are model-labelled: thresholded chromatin round the pathologists' points.",
)
CARDS = {
    "mitosis": Card(
        "The second stage of the `fast` detector: judges each candidate at 0.25 µm per pixel. ResNet-18, started "
        "from ImageNet. The figures are those of both stages together.",
        SETS, SPLIT, _LIMITS,
    ),
    "imfrcnn": Card("IMFRCNN: a Mask R-CNN on a dilated ResNet-101, at 0.4 µm per pixel.", SETS, SPLIT, _RCNN_LIMITS),
    "faster_rcnn": Card("The plain Faster R-CNN that IMFRCNN is compared with.", SETS, SPLIT, _RCNN_LIMITS),
}  # fmt: skip


def measure(name: str, root: Path, track: Track) -> Evaluation:
    report, threshold = Evaluation(), network(name).fact("threshold")
    if not (pool := fields.load(root, "test", "*_fields")):
        return report
    found = detected(name, pool, track)
    counts = np.array([tally(field, figures, threshold) for field, figures in zip(pool, found, strict=True)])
    groups, sources = np.array([field.group for field in pool]), np.array([field.source for field in pool])
    for title, kept in {
        "pooled": sources != "",
        **{source: sources == source for source in sorted(set(sources))},
    }.items():
        unit = f"fields ({counts[kept, 2].sum()} mitoses)"
        report.figures.append(resampled(f"F1, {title}", counts[kept], list(groups[kept]), unit, f1))
    areas = [field.area_mm2 for field in pool]
    for title, rows in {
        "Precision": counts[:, [0, 1]],
        "Recall": counts[:, [0, 2]],
        "False figures per mm² of these fields": np.column_stack([counts[:, 1] - counts[:, 0], areas]),
    }.items():
        report.figures.append(resampled(title, rows, groups, "fields", _ratio))
    report.figures += _ranked(pool, found)
    if quiet := [field for field in fields.load(root, "validation", "*_fields") if not len(field.mitoses)]:
        false = [
            (tally(f, own, threshold)[1], f.area_mm2)
            for f, own in zip(quiet, detected(name, quiet, track), strict=True)
        ]
        title, unit = (
            "False figures per mm² of fields with no mitosis",
            f"validation fields ({sum(f.area_mm2 for f in quiet):.2f} mm²)",
        )
        report.figures.append(resampled(title, false, [field.group for field in quiet], unit, _ratio))

    patches = fields.load(root, "test", "*_patches")
    if patches:
        hits = [
            tally(p, figures, threshold)[0] > 0
            for p, figures in zip(patches, detected(name, patches, track), strict=True)
        ]
        report.figures.append(share("Recall on AMi-Br", hits, [patch.group for patch in patches], "patches"))
    if overlaps := _mask_overlaps(root, pool, found, threshold):
        dice, own = zip(*overlaps, strict=True)
        report.figures.append(resampled("Outline Dice on ICPR12, of the mitoses found", dice, own, "mitoses"))

    matched, reported, true = tally_by_level(pool, found).sum(axis=1).T
    recall, precision = matched / true, matched / np.maximum(reported, 1)
    report.plots.append(
        Plot("Precision and recall", "Recall", "Precision", {name: (recall[reported > 0], precision[reported > 0])})
    )
    report.tables["Confusion matrix"] = _confusion(pool, found, threshold)
    return report


def _ratio(rows: np.ndarray) -> float:
    return float(rows[:, 0].sum() / max(rows[:, 1].sum(), 1e-9))


def _ranked(pool: list[fields.LabelledField], found: list[tuple[Figure, ...]]) -> list[Estimate]:
    """By centres on every set, and by COCO's box overlaps on ICPR12, the one set whose boxes are tight."""
    by_centre, by_box = [], []
    for field, figures in zip(pool, found, strict=True):
        scores = np.array([figure.score for figure in figures], float)
        hits = ranking.hits(-geometry.distances(centres(figures), field.mitoses) * field.um_per_px, -RADIUS_UM)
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


def _mask_overlaps(
    root: Path, pool: list[fields.LabelledField], found: list[tuple[Figure, ...]], threshold: float
) -> list[tuple[float, str]]:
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


def _confusion(
    pool: list[fields.LabelledField], found: list[tuple[Figure, ...]], threshold: float
) -> list[list[object]]:
    cells = np.zeros((3, 3), int)
    for field, figures in zip(pool, found, strict=True):
        called = np.array([figure.kind(threshold) != "mitotic" for figure in figures], int)
        unlabelled = np.ones(len(figures), bool)
        for row, points in enumerate((field.mitoses, field.lookalikes)):
            near = near_to(list(figures), points, field)
            unlabelled &= ~near.any(axis=1)
            cells[row] += np.bincount([called[hits].min(initial=2) for hits in near.T], minlength=3).astype(int)
        cells[2] += np.bincount(called[unlabelled], minlength=3)
    names = ("Mitosis", "Labelled look-alike", "Neither")
    return [
        ["Truth", "Called mitotic", "Called non-mitotic", "Not proposed"],
        *([n, *row] for n, row in zip(names, cells.tolist(), strict=True)),
    ]
