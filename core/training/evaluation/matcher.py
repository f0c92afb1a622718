"""Identification from a second picture, with outlines fitted to simulated clicks."""

import dataclasses
from collections.abc import Callable
from pathlib import Path

import numpy as np
from sklearn.metrics import det_curve

from ...contour.fit import as_hints, fit_contour
from ...imaging import geometry, marks
from ...samples.clicks import simulated_clicks
from ...thyroid.identify import Gallery, Matcher, identify
from ...thyroid.matcher import metric_for
from ...thyroid.signature import SHAPE
from ...thyroid.template import Acquisition, Template
from ..datasets import thyroids
from ..datasets.populations import populations
from ..recipes import matcher
from . import paper_table
from .card import Card
from .figures import Curves, Evaluation, Plot, Track, auc, resampled, share

CARDS = {
    "matcher": Card(
        "Scores whether two outlined thyroid regions are from one person, from their brightness, texture and shape.",
        ("ddti_nodule", "tg3k_gland"),
        "Fitted on the `train` pairs: two panes of one nodule screen, and the two ends of a gland sweep, both "
        "model-labelled, with simulated changes of gain, zoom, preset and region, "
        "and 60 simulated people. The threshold comes from "
        "five-fold cross-validation on those. Measured on `test` pairs from two files, in random galleries of ten.",
        (
            "The real second scans are of nodules, within one visit. Lobes and later visits are unvalidated.",
            "Part of what matches is the scanner's settings, which a later visit would not share.",
            "The simulated changes of preset and region were added after a look at the test pairs that failed, "
            "so the figures may be a little flattering.",
            "The gland pairs are different levels of one lobe, and there are only four test lobes.",
            "The threshold for a registry of more than a few hundred is extrapolated from the tail of "
            "impostors' scores.",
            "A match is a suggestion for a person to confirm. It must never be the only check of identity.",
        ),
    )
}
_GALLERY, _DRAWS = 10, 30


def _template(picture: thyroids.OutlinedNeck, rng: np.random.Generator) -> Template:
    grey = marks.echoes(picture.pixels)
    points = geometry.kept_on(simulated_clicks(picture.outline, rng, 8, 0.02), grey)
    lobe = dataclasses.replace(picture, outline=fit_contour(grey, as_hints(points)).outline).lobe()
    return Template.of(lobe, Acquisition(), str(rng.random()))


@dataclasses.dataclass(frozen=True, eq=False)
class _Rates:
    """For each probe, shares of its random galleries."""

    within_rank: np.ndarray  # (probes, 10): the right person is among the first one, two and so on
    matched: np.ndarray
    misnamed: np.ndarray
    named_when_absent: np.ndarray

    @property
    def first(self) -> np.ndarray:
        return self.within_rank[:, 0]


def _searches(people: list[str], enrolled: list[Template], probes: list[Template], method: Matcher = "best") -> _Rates:
    """Each probe is sought in random galleries of ten people, with its own person among them and without."""
    rng, names = np.random.default_rng(0), np.array(people)
    within_rank = np.zeros((len(probes), _DRAWS, _GALLERY))
    matched, misnamed, named_when_absent = np.zeros((3, len(probes), _DRAWS))
    for own, probe in enumerate(probes):
        for draw in range(_DRAWS):
            shuffled = rng.permutation(np.flatnonzero(names != people[own]))
            _, first_of_each = np.unique(names[shuffled], return_index=True)
            others = shuffled[np.sort(first_of_each)][:_GALLERY]
            present, absent = (
                identify(Gallery([people[i] for i in chosen], [enrolled[i] for i in chosen]), probe, method)
                for chosen in ([own, *others[: _GALLERY - 1]], others)
            )
            listed = [candidate.person for candidate in present.candidates]
            within_rank[own, draw] = [people[own] in listed[: rank + 1] for rank in range(_GALLERY)]
            matched[own, draw] = present.person == people[own]
            misnamed[own, draw] = present.person not in (None, people[own])
            named_when_absent[own, draw] = absent.person is not None
    return _Rates(*(outcomes.mean(axis=1) for outcomes in (within_rank, matched, misnamed, named_when_absent)))


def _first_of_ten(people: list[str], scores: Callable[[int], np.ndarray]) -> list[float]:
    rivals = np.array(people)[:, None] != np.array(people)
    return [
        float((row[rivals[i]] < row[i]).mean() ** (_GALLERY - 1))
        for i, row in enumerate(map(scores, range(len(people))))
    ]


def _nodules(root: Path, pairs: list[thyroids.Pair], report: Evaluation, track: Track) -> None:
    rng, people = np.random.default_rng(0), [first.person for first, _ in pairs]
    enrolled, probes = ([_template(pair[side], rng) for pair in track(pairs)] for side in (0, 1))
    best, paper = _searches(people, enrolled, probes), _searches(people, enrolled, probes, "map")
    signatures = np.array([template.signature for template in enrolled])
    shapes = populations(root, 0)[0].features(SHAPE)
    outline_only = matcher.fit(shapes, shapes)
    by_shape = _first_of_ten(people, lambda i: outline_only.scores(probes[i].signature[SHAPE], signatures[:, SHAPE]))
    for title, values in {
        "Right person first of ten": best.first,
        "Enrolled people matched": best.matched,
        "Enrolled people given another's name": best.misnamed,
        "Strangers given a name": best.named_when_absent,
        "First of ten, the paper's MAP": paper.first,
        "First of ten, from the outline's geometry alone": by_shape,
    }.items():
        report.figures.append(share(title, values, people, "nodule pairs"))

    table: list[list[object]] = [["Second scan", "First of ten", "Matched", "Strangers named"]]
    for title, change in {
        "as it is": (1, 1),
        "gain x0.8": (0.8, 1),
        "gain x1.25": (1.25, 1),
        "zoom x0.8": (1, 0.8),
        "zoom x1.25": (1, 1.25),
    }.items():
        changed = (
            probes if change == (1, 1) else [_template(second.retaken(*change), rng) for _, second in track(pairs)]
        )
        rates = _searches(people, enrolled, changed)
        table.append([title, rates.first.mean(), rates.matched.mean(), rates.named_when_absent.mean()])
    report.tables["A simulated change of gain or zoom, which the matcher is not told of"] = table

    scores = np.array([metric_for(probe.signature).scores(probe.signature, signatures) for probe in probes])
    genuine, impostor = np.diag(scores), scores[np.array(people)[:, None] != np.array(people)]
    is_genuine = np.repeat([True, False], [len(genuine), len(impostor)])
    false_matches, misses, _ = det_curve(is_genuine, np.concatenate([genuine, impostor]))
    ranks = np.arange(1, _GALLERY + 1)
    by_rank: Curves = {
        "best": (ranks, best.within_rank.mean(axis=0)),
        "The paper's MAP": (ranks, paper.within_rank.mean(axis=0)),
    }
    report.plots += [
        Plot("Rank", "Rank", "Share found", by_rank),
        Plot("Error trade-off, one to one", "False matches", "Misses", {"best": (false_matches, misses)}),
    ]


def measure(name: str, root: Path, track: Track) -> Evaluation:
    report, rng = Evaluation(), np.random.default_rng(0)
    pairs = thyroids.nodule_pairs(root, thyroids.panes(root, "test"), "cross_file")
    if len(pairs) > 1:
        _nodules(root, pairs, report, track)
    if glands := thyroids.gland_pairs(root, "test"):
        people = [first.person for first, _ in glands]
        gallery = Gallery(people, [_template(first, rng) for first, _ in track(glands)])
        found = [identify(gallery, _template(second, rng)) for _, second in track(glands)]
        right = np.array([search.candidates[0].person == own for search, own in zip(found, people, strict=True)])
        named = np.array([search.person is not None for search in found])
        for title, hits in (
            (f"right one first of {len(set(people))}", right),
            ("matched", right & named),
            ("misnamed", ~right & named),
        ):
            report.figures.append(share(f"Gland sweeps, {title}", hits, people, "frames"))
    report.tables["The paper's table: share of windows given to the right one of ten people"] = paper_table.table(pairs)
    if sexes := paper_table.sexes(root):
        report.figures.append(resampled("Men against women on two principal components, AUC", *sexes, "cases", auc))
    return report
