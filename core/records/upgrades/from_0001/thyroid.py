"""A thyroid case: its one scan, the points, and the outline that was kept for them."""

from ....review.proposals import FEWEST_SEEDS, question
from ...codec import Unreadable
from ...documents import Document
from .parts import NO_OUTLINE, Parts, as_asked


def parts(case: Document) -> Parts:
    made, digest, seeds, kept = Parts(), case["scan"]["pixels"], case["seeds"], case["kept"]
    if kept and kept["of"] != [digest, case["method"], seeds]:
        raise Unreadable("its outline was fitted to other points")
    number = made.add_picture(case["scan"], case["frame"])
    made.edit("SetSeeds", picture=number, frame=case["frame"], pane=None, seeds=seeds)
    made.edit("ChooseEdgeMap", picture=number, edge_map=case["method"])
    made.edit("SetSide", picture=number, side=case["side"])
    made.edit("SetPlane", picture=number, plane=case["plane"])
    if len(seeds) >= FEWEST_SEEDS:
        asked = question("lobe", digest, case["method"], as_asked(seeds))
        made.proposals[asked] = _outline(kept) if kept else NO_OUTLINE
    return made


def _outline(kept: Document) -> Document:
    return {
        "kind": "LobeOutline",
        "points": kept["points"],
        "unpinned": kept["proposed"],
        "versions": kept["versions"],
        "iterations": None,
        "settled": None,
    }
