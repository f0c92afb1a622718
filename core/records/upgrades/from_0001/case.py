"""A whole document and its listing. What was on screen, such as a half-drawn ruler, is no part of a case."""

from ....review.patient import tidy
from ...codec import Unreadable
from ...documents import Document
from . import histology, layout, ovary, thyroid

_TOOLS = {"pcos": ovary.parts, "histopathology": histology.parts, "thyroid": thyroid.parts}


def listing(stored: Document) -> Document:
    layout.require(stored, layout.LISTING, "listing")
    kept = {key: value for key, value in stored.items() if key not in ("person", "reviewed_by")}
    renamed = {"patient": _patient(stored["person"]), "signed_by": stored["reviewed_by"]}
    return {"version": 2, **kept, **renamed, "examined": None, "studies": []}


def document(stored: Document, listing: Document) -> Document:
    """Without the signature. The case opens with all of it decided, so each part can be changed but not undone."""
    tool = listing["tool"]
    layout.require(stored, {"case": layout.CASES[tool], "chart": layout.CHART}, "case")
    parts, chart = _TOOLS[tool](stored["case"]), stored["chart"]
    patient = _patient(chart["person"])
    listed = (listing["patient"]["name"].casefold(), listing["note"], listing["signed_by"])
    if (patient["name"].casefold(), chart["note"], chart["reviewed_by"]) != listed:
        raise Unreadable("its patient, note or reviewer is not the one that it is listed with")

    if tool == "histopathology":
        histology.keep_overlap(parts, stored["case"], listing["summary"]["headline"])
    parts.edit("SetPatient", patient=patient)  # a blank one too, or a DICOM header would name the case
    parts.edit("SetNote", text=chart["note"])
    for picture in parts.pictures:
        for box in chart["hidden"]:
            parts.edit("Redact", picture=picture["number"], box=box, hidden=True)
    decisions = [_decision(parts.edits, listing["saved_by"], listing["saved_at"])]
    for line in chart["corrections"]:
        decisions.append(_decision([{"kind": "DescribedCorrection", "text": line["change"]}], line["by"], line["at"]))
    return {
        "version": 2,
        "tool": tool,
        "pictures": parts.pictures,
        "proposals": parts.proposals,
        "decisions": decisions,
    }


def _patient(person: str) -> Document:
    """Format 0001 kept one line of text, which is taken as the name."""
    return {"name": tidy(person), "id": "", "birth_date": None}


def _decision(edits: list[Document], by: str, at: str) -> Document:
    return {"edits": edits, "by": by, "at": at, "opening": True}
