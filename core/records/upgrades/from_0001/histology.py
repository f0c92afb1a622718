"""A histopathology case: each verdict is taken off its figure, and becomes a decision at that place."""

import re

from ....review.proposals import question
from ...codec import Unreadable
from ...documents import Document
from .parts import Parts

_REACH_UM = 7.7  # no figure could be added this near to another
_TISSUE_SCORE = re.compile(r"(\d\.\d\d), (.+)\. Not a diagnosis\.")


def parts(case: Document) -> Parts:
    if len(case["scans"]) != len(case["fields"]):
        raise Unreadable("it does not have one field for each scan")
    made, detector, counted = Parts(), case["model"], []
    for scan, field in zip(case["scans"], case["fields"], strict=True):
        number = made.add_picture(scan, 0)
        if field:
            if field["scan"] != scan or scan["scale"] is None:
                raise Unreadable(f"field {number} was counted on another scan, or at another scale")
            _add_field(made, number, field, detector)
            counted.append(number)
        if text := case["added_opinions"].get(scan["pixels"]):
            _add_tissue_score(made, number, text)
    made.edit("ChooseDetector", detector=detector)
    made.edit("SetThreshold", detector=detector, threshold=case["threshold"])
    made.edit("ConfirmInvasive", pictures=counted if case["invasive"] else [])
    for part in ("tubules", "pleomorphism"):
        made.edit("SetGradePart", part=part, score=case[part])
    return made


def keep_overlap(made: Parts, case: Document, headline: str) -> None:
    """Fields are compared in more ways now, and that must not change a score that was recorded."""
    counted = [number for number, field in enumerate(case["fields"], 1) if field]
    made.edit("JudgeOverlap", pictures=counted, overlapping=headline == "No mitotic score")


def _add_field(made: Parts, number: int, field: Document, detector: str) -> None:
    mm_per_px = [float(side) for side in field["scan"]["scale"]["mm_per_px"]]
    made.proposals[question("mitoses", field["scan"]["pixels"], detector, mm_per_px)] = {
        "kind": "Detections",
        "figures": [figure | {"accepted": None} for figure in field["figures"] if figure["score"] is not None],
        "tissue": field["tissue"],
        "versions": field["versions"],
        "threshold": field["threshold"],
        "calibrated": False,
    }
    made.edit("ConfirmScale", picture=number, mm_per_px=mm_per_px)  # it was counted, so it stays so
    reach_px = _REACH_UM / (1000 * sum(mm_per_px) / 2)
    for figure in field["figures"]:
        if figure["accepted"] is not None:
            place = {"centre": figure["centre"], "reach_px": reach_px, "outline": figure["outline"]}
            made.edit("JudgeFigure", picture=number, **place, accepted=figure["accepted"])


def _add_tissue_score(made: Parts, number: int, text: str) -> None:
    if not (score := _TISSUE_SCORE.fullmatch(text)):
        raise Unreadable(f"the tissue score of field {number} is of the wrong kind")
    made.edit("ReportTissueScore", picture=number, score=float(score[1]), reading=score[2])
