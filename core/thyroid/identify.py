"""Search a gallery of templates, and decide whether the evidence names anyone."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from .classifiers import window_scores
from .matcher import metric_for
from .template import Acquisition, Template
from .windows import FEATURES

Matcher = Literal["best", "map", "knn", "ks", "kl"]
Outcome = Literal["match", "no_match", "cannot_assess"]

LISTED = 10
_LEAD = 2.0  # log-likelihood ratio by which a match must beat the next person


@dataclass(frozen=True)
class Candidate:
    person: str
    score: float
    digest: str  # of that person's closest scan


@dataclass(frozen=True)
class Search:
    decision: Outcome
    reason: str
    candidates: tuple[Candidate, ...] = ()
    threshold: float | None = None

    @property
    def person(self) -> str | None:
        return self.candidates[0].person if self.decision == "match" else None


class Gallery:
    """Enrolled templates, stacked once so that each search is a few array operations."""

    def __init__(self, people: Sequence[str], templates: Sequence[Template]) -> None:
        self.people, self.templates = list(people), list(templates)
        self.signatures = np.array([template.signature for template in templates])
        self.owners = np.unique(self.people, return_inverse=True)[1]
        self.digests = {template.digest: person for person, template in zip(people, templates, strict=True)}
        # Few scans differ in how they were taken, so a search compares each distinct view once.
        views = {repr(template.view): template.view for template in templates}
        numbers = {text: number for number, text in enumerate(views)}
        self._views = list(views.values())
        self._view_numbers = np.array([numbers[repr(template.view)] for template in templates], int)

    @cached_property
    def windows(self) -> np.ndarray:
        """(windows, 9): the paper's features of every template."""
        return np.concatenate([np.empty((0, len(FEATURES))), *(template.windows for template in self.templates)])

    @cached_property
    def window_entries(self) -> np.ndarray:
        """The index of the template that each row of `windows` is from."""
        return np.repeat(np.arange(len(self.templates)), [len(template.windows) for template in self.templates])

    def comparable(self, view: Acquisition) -> tuple[np.ndarray, list[str]]:
        """Which scans were taken as this one was, and how the others differ."""
        differences = [view.differences(other) for other in self._views]
        like = np.array([not found for found in differences], bool)[self._view_numbers]
        return like, sorted({name for found in differences for name in found})

    def only(self, person: str) -> "Gallery":
        own = [template for name, template in zip(self.people, self.templates, strict=True) if name == person]
        return Gallery([person] * len(own), own)


def identify(gallery: Gallery, probe: Template, method: Matcher = "best") -> Search:
    if not gallery.people:
        return Search("cannot_assess", "Nobody is enrolled yet.")
    like, differences = gallery.comparable(probe.view)
    unlike = f"a different {' or '.join(differences)}"
    if not like.any():
        return Search("cannot_assess", f"The enrolled scans were taken with {unlike}. Scan again as at enrolment.")
    if method != "best":
        return _by_the_paper(gallery, probe, like, method)
    metric = metric_for(probe.signature)
    scores = np.where(like, metric.scores(probe.signature, gallery.signatures), -np.inf)
    ranked, threshold = _ranked(gallery, scores), metric.threshold(int(like.sum()))
    decision: Outcome
    if ranked[0].score >= threshold:
        if len(ranked) > 1 and ranked[0].score - ranked[1].score < _LEAD:
            decision, reason = "cannot_assess", "Two people score almost alike. Compare them, or scan the other lobe."
        elif ranked[0].digest == probe.digest:
            decision, reason = "match", "This is the very image that was enrolled, so it proves nothing new."
        else:
            decision, reason = "match", "The evidence passes the threshold. A person should confirm it."
    elif left_out := len(set(gallery.owners[~like]) - set(gallery.owners[like])):
        decision, reason = (
            "cannot_assess",
            f"Nobody compared is close enough, but {left_out} were enrolled with {unlike}.",
        )
    else:
        decision, reason = "no_match", "Nobody is close enough. That does not prove that this person is not enrolled."
    return Search(decision, reason, ranked, threshold)


def _by_the_paper(gallery: Gallery, probe: Template, like: np.ndarray, method: Matcher) -> Search:
    assert method != "best"
    kept = like[gallery.window_entries]
    if not len(probe.windows) or not kept.any():
        return Search("cannot_assess", "The gland is too small for the paper's windows.")
    entries = gallery.window_entries[kept]
    _, first, owners = np.unique(gallery.owners[entries], return_index=True, return_inverse=True)
    scores = np.full(len(gallery.people), -np.inf)
    scores[entries[first]] = window_scores(method, gallery.windows[kept], owners, probe.windows).mean(axis=0)
    reason = "The paper's classifiers only rank: they put someone first even for a stranger."
    return Search("cannot_assess", reason, _ranked(gallery, scores))


def _ranked(gallery: Gallery, scores: np.ndarray) -> tuple[Candidate, ...]:
    best: dict[str, Candidate] = {}
    for entry in np.argsort(-scores):
        if len(best) == LISTED or scores[entry] == -np.inf:
            break
        best.setdefault(
            gallery.people[entry],
            Candidate(gallery.people[entry], float(scores[entry]), gallery.templates[entry].digest),
        )
    return tuple(best.values())
