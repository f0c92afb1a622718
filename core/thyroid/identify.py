"""Search a gallery with one person's scans, and decide whether the evidence names anyone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from .classifiers import Classifier, window_scores
from .gallery import Gallery
from .matcher import metric
from .template import Template

Matcher = Literal["best", "map", "knn", "ks", "kl"]
Outcome = Literal["match", "no_match", "cannot_assess"]

LISTED = 10
_LEAD = 1.5  # log odds by which a match must beat the next person
_DISSENT = 1.0  # log odds against, from any one picture, that the others may not outweigh
_SAME_PICTURE = "This is the very image that was enrolled, so it proves nothing new."


@dataclass(frozen=True)
class Candidate:
    person: str
    score: float
    entry: int  # of the gallery: that person's closest scan
    probe: int  # which of the searching scans it is closest to


@dataclass(frozen=True)
class Search:
    decision: Outcome
    reason: str
    candidates: tuple[Candidate, ...] = ()
    threshold: float | None = None  # None where the scores are not odds

    @property
    def person(self) -> str | None:
        return self.candidates[0].person if self.decision == "match" else None


def identify(
    gallery: Gallery, probes: Sequence[Template], method: Matcher = "best", person: str | None = None
) -> Search:
    """`probes` are the lobes and planes of one examination. With `person`, only their scans are compared."""
    among = gallery.scans_of(person) if person else np.ones(len(gallery.people), bool)
    if not among.any():
        return Search("cannot_assess", "Nobody is enrolled yet.")
    masks, differences = zip(*(gallery.comparable(probe.view, among) for probe in probes), strict=True)
    like, unlike = np.array(masks), f"a different {' or '.join(sorted(set().union(*differences)))}"
    if not like.any():
        return Search("cannot_assess", f"The enrolled scans were taken with {unlike}. Scan again as at enrolment.")
    if method != "best":
        return _by_the_paper(gallery, probes, like, method)

    scores = np.where(like, gallery.scores(probes), -np.inf)
    threshold = metric().threshold(int(like.sum(axis=1).max()))
    found = ranked(gallery, scores)
    first = found[0]
    named_singly = {gallery.people[row.argmax()] for row in scores if row.max() >= threshold}
    to_the_first = scores[:, gallery.scans_of(first.person)].max(axis=1)
    dissent = to_the_first[np.isfinite(to_the_first)].min()
    left_out = len(set(gallery.owners[among]) - set(gallery.owners[like.any(axis=0)]))
    same_picture = gallery.templates[first.entry].digest == probes[first.probe].digest
    decision: Outcome = "cannot_assess"
    if same_picture and len(gallery.names) == 1:
        decision, reason = "match", _SAME_PICTURE
    elif not gallery.can_name:
        reason = "Only one person is enrolled, and it takes more to learn how alike strangers look on this scanner."
    elif named_singly and (named_singly != {first.person} or first.score < threshold or dissent < -_DISSENT):
        reason = "The pictures disagree on who this is. Check that they are all of one patient."
    elif first.score < threshold and left_out:
        others = "one person was" if left_out == 1 else f"{left_out} people were"
        reason = f"Nobody compared is close enough, but {others} enrolled with {unlike}."
    elif first.score < threshold and person:
        decision, reason = "no_match", "The likeness is too weak to confirm. That does not prove it is someone else."
    elif first.score < threshold:
        decision, reason = "no_match", "Nobody is close enough. That does not prove that this person is not enrolled."
    elif len(found) > 1 and first.score - found[1].score < _LEAD:
        reason = "Two people are almost equally alike. Compare them, or scan the other lobe."
    elif same_picture:
        decision, reason = "match", _SAME_PICTURE
    else:
        decision, reason = "match", "Compare the pictures, and check the patient's identity another way too."
    return Search(decision, reason, found, threshold)


def _by_the_paper(gallery: Gallery, probes: Sequence[Template], like: np.ndarray, method: Classifier) -> Search:
    scores = np.full(like.shape, -np.inf)
    for probe, comparable, row in zip(probes, like, scores, strict=True):
        kept = comparable[gallery.window_entries]
        if len(probe.windows) and kept.any():
            entries = gallery.window_entries[kept]
            _, first, owners = np.unique(gallery.owners[entries], return_index=True, return_inverse=True)
            row[entries[first]] = window_scores(method, gallery.windows[kept], owners, probe.windows).mean(axis=0)
    if not (found := ranked(gallery, scores)):
        return Search("cannot_assess", "The gland is too small for the paper's windows.")
    reason = "The paper's classifiers only rank: they put someone first even for a stranger."
    return Search("cannot_assess", reason, found)


def ranked(gallery: Gallery, scores: np.ndarray) -> tuple[Candidate, ...]:
    """The closest people. `scores` is (probes, enrolled scans), with -inf where two were not compared.

    A person's score is the mean over the probes of their closest scan. Pictures of one examination share its settings,
    so a sum would count the same evidence several times.
    """
    closest = np.full((len(gallery.names), len(scores)), -np.inf)
    np.maximum.at(closest, gallery.owners, scores.T)
    fused = np.ma.masked_invalid(closest).mean(axis=1).filled(-np.inf)
    found = []
    for owner in np.argsort(-fused, kind="stable")[:LISTED]:
        if np.isfinite(fused[owner]):
            own = np.where(gallery.owners == owner, scores, -np.inf)
            probe, entry = np.unravel_index(own.argmax(), own.shape)
            found.append(Candidate(gallery.people[entry], float(fused[owner]), int(entry), int(probe)))
    return tuple(found)
