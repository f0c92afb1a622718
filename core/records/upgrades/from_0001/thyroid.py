"""A thyroid case: its one scan, the points, and the outline that was kept for them."""

import numpy as np

from ....review.proposals import FEWEST_SEEDS, question
from ....thyroid.diameters import spanning
from ...codec import Unreadable, decode, encode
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
    if kept and case["plane"]:
        _keep_spans(made, number, case["frame"], case["plane"], decode(kept["points"], np.ndarray))
    return made


def _keep_spans(made: Parts, number: int, frame: int, plane: str, outline: np.ndarray) -> None:
    """Its figures were those of the whole outline, so the calipers lie there and not where they would today."""
    spans, middle = spanning(outline), outline.mean(axis=0).tolist()
    for diameter, ends in (spans if plane == "transverse" else {"length": spans["width"]}).items():
        made.edit(
            "MoveCaliper", picture=number, frame=frame, nodule=None, at=middle, diameter=diameter, ends=encode(ends)
        )


def _outline(kept: Document) -> Document:
    return {
        "kind": "LobeOutline",
        "points": kept["points"],
        "unpinned": kept["proposed"],
        "versions": kept["versions"],
        "iterations": None,
        "settled": None,
    }
