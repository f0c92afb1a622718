"""A PCOS case. Its decisions are worked out from how each section differs from what was proposed."""

import numpy as np

from ....contour.fit import TRACED_FROM, as_hints
from ....imaging import geometry
from ....ovary.corrections import same_follicle, within
from ....ovary.follicles import Follicle
from ....review.proposals import FEWEST_SEEDS, question
from ...codec import Unreadable, decode, encode
from ...documents import Document
from .layout import QUESTIONS, VIEWS
from .parts import NO_OUTLINE, Parts, as_asked

_MASS_FROM = 0.35  # the score from which the models of that format called an outline a mass


def parts(case: Document) -> Parts:
    made = Parts()
    for view, picture in case["pictures"].items():
        if view not in VIEWS:
            raise Unreadable(f"it has the unknown view {view}")
        _add_picture(made, view, picture)
    for ovary, typed in zip(("First ovary", "Other ovary"), case["typed"], strict=True):
        made.edit("SetWholeCount", ovary=ovary, count=typed["whole_count"])
        for diameter, mm in zip(("length", "width", "depth"), typed["diameters_mm"], strict=True):
            made.edit("SetDiameter", ovary=ovary, diameter=diameter, mm=mm)
    for name in QUESTIONS:
        made.edit("AnswerHistory", question=name, answer=case["patient"][name])
    made.edit("SetYearsSinceMenarche", years=case["patient"]["years_since_menarche"])
    made.edit("ChooseGuideline", edition=case["edition"])
    return made


def _add_picture(made: Parts, view: str, picture: Document) -> None:
    section, proposal = picture["section"], picture["proposal"]
    digest = section["scan"]["pixels"]
    if proposal["scan"]["pixels"] != digest:
        raise Unreadable(f"what the models proposed for the {view.lower()} is of another picture")
    number = made.add_picture(section["scan"], picture["frame"], proposal["scan"])
    where = {"picture": number, "frame": picture["frame"]}
    made.edit("SetView", picture=number, view=view)
    made.proposals[question("section", digest)] = {
        "kind": "SectionProposal",
        "automatic": {name: proposal[name] for name in ("ovary", "follicles", "versions")},
        "pconet": proposal["pconet"],
        "inception_score": proposal["inception_score"],
    }
    if _keeps_proposed_outline(section, proposal):
        _correct_proposed_outline(made, where, picture)
    else:
        _correct_drawn_outline(made, where, picture)
    if section["sizes_confirmed"]:
        centres = [_outline(follicle).mean(axis=0) for follicle in section["follicles"]]
        made.edit("ConfirmSizes", **where, centres=encode(np.reshape(centres, (-1, 2))))


def _keeps_proposed_outline(section: Document, proposal: Document) -> bool:
    """And marks on it can give the section's follicles, which they cannot where one mark would displace another."""
    if not (section["ovary"] and proposal["ovary"]):
        return section["ovary"] is None
    if not np.array_equal(_outline(section["ovary"]), _outline(proposal["ovary"])):
        return False
    kept = section["follicles"]
    found, added = [each for each in kept if not each["added"]], [each for each in kept if each["added"]]
    removed = [each for each in proposal["follicles"] if each not in found]
    return not any(_overlaps(each, found) for each in removed) and not any(_overlaps(each, kept) for each in added)


def _correct_proposed_outline(made: Parts, where: Document, picture: Document) -> None:
    section, proposal, seeds = picture["section"], picture["proposal"], picture["seeds"]
    digest = section["scan"]["pixels"]
    made.edit("SetSeeds", **where, pane=None, seeds=seeds)
    if len(seeds) >= FEWEST_SEEDS:
        made.proposals[question("ovary", digest, as_asked(seeds))] = NO_OUTLINE
    removed = [each for each in proposal["follicles"] if each not in section["follicles"]]
    added = [each for each in section["follicles"] if each["added"]]
    _mark(made, where, question("section", digest), removed, added)
    if section["ovary"]:
        _judge_mass(made, where, section["ovary"], proposal["ovary"]["mass"])


def _correct_drawn_outline(made: Parts, where: Document, picture: Document) -> None:
    """Only the follicles that she left in a drawn outline were kept, so those stand as its proposal."""
    section, seeds = picture["section"], picture["seeds"]
    ovary, follicles, digest = section["ovary"], section["follicles"], section["scan"]["pixels"]
    outline, points = _outline(ovary), TRACED_FROM
    # An outline outlasted the points that drew it, and now needs some of its own.
    while len(seeds) < FEWEST_SEEDS or question("ovary", digest, as_asked(seeds)) in made.proposals:
        seeds = encode(list(as_hints(geometry.resample(outline, points))))
        points += 1
    asked, called_mass = question("ovary", digest, as_asked(seeds)), ovary["mass_score"] >= _MASS_FROM
    marked = _last_to_mark(follicles)
    made.edit("SetSeeds", **where, pane=None, seeds=seeds)
    made.proposals[asked] = {
        "kind": "OvaryProposal",
        "ovary": ovary | {"mass": called_mass},
        "follicles": [each for each in follicles if not (each["added"] and each in marked)],
        "versions": section["versions"],
    }
    left_out = [
        each
        for each in picture["proposal"]["follicles"]
        if within(outline, _outline(each).mean(axis=0), 0) and not _overlaps(each, follicles)
    ]
    _mark(made, where, asked, left_out, marked)
    _judge_mass(made, where, ovary, called_mass)


def _last_to_mark(follicles: list[Document]) -> list[Document]:
    """The added ones and the one before them, short of any that a mark would displace. They keep their numbers.

    Any mark shows that the outline's follicles were reviewed, so that a nudge does not bring back those removed.
    """
    marked: list[Document] = []
    for follicle in reversed(follicles):
        if _overlaps(follicle, follicles):
            break
        marked.insert(0, follicle)
        if not follicle["added"]:
            break
    return marked


def _mark(made: Parts, where: Document, asked: str, absent: list[Document], present: list[Document]) -> None:
    for follicles, is_present in ((absent, False), (present, True)):
        for follicle in follicles:
            mark = {"outline": follicle["outline"], "present": is_present, "proposed": not follicle["added"]}
            made.edit("MarkFollicle", **where, **mark, seen_with=asked, measured=True)


def _judge_mass(made: Parts, where: Document, ovary: Document, called_mass: bool) -> None:
    if ovary["mass"] != called_mass:
        made.edit("JudgeMass", **where, at=_outline(ovary).mean(axis=0).tolist(), mass=ovary["mass"])


def _overlaps(follicle: Document, others: list[Document]) -> bool:
    own = decode(follicle, Follicle)
    return any(same_follicle(decode(other, Follicle), own) for other in others if other is not follicle)


def _outline(stored: Document) -> np.ndarray:
    return decode(stored["outline"], np.ndarray)
