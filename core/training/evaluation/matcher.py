"""Identification from a second picture, with outlines fitted to simulated clicks."""

import dataclasses
from pathlib import Path

import numpy as np
from sklearn.metrics import det_curve

from ...contour.fit import as_hints, fit_contour
from ...imaging import geometry, marks
from ...imaging.io.pictures import as_rgb
from ...models import store
from ...samples.clicks import simulated_clicks
from ...thyroid.enrolment import preview
from ...thyroid.gallery import Gallery
from ...thyroid.identify import Matcher, identify
from ...thyroid.signature import SIZE
from ...thyroid.template import Acquisition, Template
from ..datasets import regions, thyroids
from . import paper_table
from .card import Card
from .figures import Curves, Evaluation, Plot, Track, auc, resampled, share

CARDS = {
    "matcher": Card(
        "Gives the odds that two outlined thyroid regions are from one person, from their size, brightness, texture "
        "and structure, and from frozen DINOv2-small features, which it reads through the `tissue` model's file.",
        ("ddti_nodule", "tg3k_gland", "mmotu"),
        "Fitted on the `train` nodules. Their pairs are two panes of one screen, model-labelled, with simulated "
        "changes of gain, zoom, preset, region and scanner. Five-fold cross-validation by person chose the settings, "
        "and set the odds and the threshold. The `train` glands and ovaries, which are from other scanners, set how "
        "far unusual scans are distrusted. Measured on `test` pairs from two files, in random galleries of ten.",
        (
            "The real second scans are of nodules, within one visit. Lobes and later visits are unvalidated.",
            "Part of what matches is the scanner's settings, which a later visit would not share.",
            "The simulated changes of preset, region and scanner, and the use of DINOv2, were picked with test pairs "
            "in view, so the figures may be a little flattering.",
            "The gland pairs are frames of one sweep, and there are only four test lobes. No data has both lobes and "
            "planes of one person, so a search with several pictures is unmeasured.",
            "An unfamiliar scanner is allowed for from the registry's mean. A registry that mixes very different "
            "scanners gets less of that, and may name more strangers.",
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
    warned: np.ndarray  # of the right person, on being enrolled under a new name
    warned_when_absent: np.ndarray

    @property
    def first(self) -> np.ndarray:
        return self.within_rank[:, 0]


def _searches(people: list[str], enrolled: list[Template], probes: list[Template], method: Matcher = "best") -> _Rates:
    """Each probe is sought in random galleries of ten people, with its own person among them and without."""
    rng, names = np.random.default_rng(0), np.array(people)
    within_rank = np.zeros((len(probes), _DRAWS, _GALLERY))
    matched, misnamed, named_when_absent, warned, warned_when_absent = outcomes = np.zeros((5, len(probes), _DRAWS))
    for own, probe in enumerate(probes):
        for draw in range(_DRAWS):
            shuffled = rng.permutation(np.flatnonzero(names != people[own]))
            _, first_of_each = np.unique(names[shuffled], return_index=True)
            others = shuffled[np.sort(first_of_each)][:_GALLERY]
            galleries = [
                Gallery([people[i] for i in chosen], [enrolled[i] for i in chosen])
                for chosen in ([own, *others[: _GALLERY - 1]], others)
            ]
            present, absent = (identify(gallery, [probe], method) for gallery in galleries)
            with_them, without = (preview(gallery, None, [probe]).concerns for gallery in galleries)
            warned[own, draw] = any(people[own] in concern.text for concern in with_them)
            warned_when_absent[own, draw] = bool(without)
            listed = [candidate.person for candidate in present.candidates]
            within_rank[own, draw] = [people[own] in listed[: rank + 1] for rank in range(_GALLERY)]
            matched[own, draw] = present.person == people[own]
            misnamed[own, draw] = present.person not in (None, people[own])
            named_when_absent[own, draw] = absent.person is not None
    return _Rates(within_rank.mean(axis=1), *outcomes.mean(axis=2))


def _first_by_size(people: list[str], enrolled: list[Template], probes: list[Template]) -> np.ndarray:
    """The chance of coming first of ten by the nearest area, width, depth and thickness alone."""
    first, second = (np.array([each.signature[SIZE] for each in side], float) for side in (enrolled, probes))
    apart = np.linalg.norm(second[:, None] - first, axis=2)
    rivals = np.array(people)[:, None] != np.array(people)
    return np.asarray((((apart > np.diag(apart)[:, None]) & rivals).sum(axis=1) / rivals.sum(axis=1)) ** (_GALLERY - 1))


def _nodules(root: Path, pairs: list[thyroids.Pair], report: Evaluation, track: Track) -> None:
    rng, people = np.random.default_rng(0), [first.person for first, _ in pairs]
    enrolled, probes = ([_template(pair[side], rng) for pair in track(pairs)] for side in (0, 1))
    best, paper = _searches(people, enrolled, probes), _searches(people, enrolled, probes, "map")
    for title, values in {
        "Right person first of ten": best.first,
        "Enrolled people matched": best.matched,
        "Enrolled people given another's name": best.misnamed,
        "Strangers given a name": best.named_when_absent,
        "Enrolled again under a new name: warned of the right person": best.warned,
        "A stranger is enrolled: warned of someone": best.warned_when_absent,
        "First of ten, the paper's MAP": paper.first,
        "First of ten, from the outline's size alone": _first_by_size(people, enrolled, probes),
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

    scores = Gallery(people, enrolled).scores(probes)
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


def _glands(title: str, pairs: list[thyroids.Pair], report: Evaluation, track: Track) -> None:
    """Each person in turn is enrolled with the first of a pair, beside one frame of each of the others."""
    rng, people = np.random.default_rng(0), np.array([first.person for first, _ in pairs])
    enrolled, probes = ([_template(pair[side], rng) for pair in track(pairs)] for side in (0, 1))
    found = []
    for own, probe in enumerate(probes):
        chosen = [
            own if name == people[own] else rng.choice(np.flatnonzero(people == name)) for name in np.unique(people)
        ]
        found.append(identify(Gallery(people[chosen].tolist(), [enrolled[n] for n in chosen]), [probe]))
    right = np.array([search.candidates[0].person for search in found]) == people
    named = np.array([search.person is not None for search in found])
    outcomes = {f"right one first of {len(set(people))}": right, "matched": right & named, "misnamed": ~right & named}
    report.figures += [share(f"{title}: {name}", hits, people, "frames") for name, hits in outcomes.items()]


def _unfamiliar(root: Path, report: Evaluation, track: Track) -> None:
    """Ovarian lesions stand in for the strangers of a clinic whose scans look nothing like those of the fit."""
    rng, one_each = np.random.default_rng(0), {each.group: each for each in regions.load(root, "lesion", "test", 1)}
    if len(people := list(one_each)) > _GALLERY:
        scans = [
            _template(thyroids.OutlinedNeck(r.group, as_rgb(r.grey), r.outline), rng)
            for r in track([*one_each.values()])
        ]
        named = _searches(people, scans, scans).named_when_absent
        report.figures.append(
            share("Strangers given a name, on scans of another organ and scanner", named, people, "scans")
        )


def measure(name: str, root: Path, track: Track) -> Evaluation:
    report = Evaluation()
    pairs = thyroids.nodule_pairs(root, thyroids.panes(root, "test"), "cross_file")
    if len(pairs) > 1:
        _nodules(root, pairs, report, track)
    for title, apart in (("three frames apart", 3), ("its two ends", None)):
        if glands := thyroids.gland_pairs(root, "test", apart):
            _glands(f"A gland sweep, {title}", glands, report, track)
    _unfamiliar(root, report, track)
    header = ["Setting", "Value", "First of ten", "Matched", ""]
    tried = store.load("matcher")[1]["cross_validation"]
    report.tables["Cross-validation on the training pairs and their simulated retakes"] = [header, *tried]
    report.tables["The paper's table: share of windows given to the right one of ten people"] = paper_table.table(pairs)
    if sexes := paper_table.sexes(root):
        report.figures.append(resampled("Men against women on two principal components, AUC", *sexes, "cases", auc))
    return report
