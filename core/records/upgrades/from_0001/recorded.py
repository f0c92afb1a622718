"""Checks an upgraded case against what its listing recorded, so that no signature comes to cover other findings.

The old sentences never change, so they are read back into values. Those are compared with the case's measurements
by code, and today's wording plays no part.
"""

import re
from dataclasses import dataclass, replace

from ....ovary.case import Case
from ....ovary.edits import KeepConclusion
from ....ovary.morphology import Morphology, assess
from ....review.decisions import Decision
from ....review.study import Study
from ...codec import Unreadable
from ...documents import Document
from .layout import VIEWS

_MORPHOLOGIES: dict[str, Morphology] = {
    "Polycystic ovarian morphology": "polycystic",
    "Morphology is not polycystic": "not_polycystic",
    "Cannot assess": "cannot_assess",
}


@dataclass(frozen=True)
class Printed:
    """A number, known only to the digits that were printed."""

    text: str

    def matches(self, value: object) -> bool:
        half_a_digit = 0.5 * 10 ** -len(self.text.partition(".")[2])
        return isinstance(value, int | float) and abs(value - float(self.text)) <= half_a_digit + 1e-9


Figures = dict[tuple[str, str], Printed | bool | int | str | None]  # by subject and code; None is "not measured"


def with_its_conclusion(case: Study, listing: Document) -> Study:
    """Today's rules withhold some PCOS conclusions and volumes that were given. A saved one stays as it was signed."""
    summary = listing["summary"]
    if not isinstance(case, Case) or (morphology := _MORPHOLOGIES.get(summary["headline"])) is None:
        return case
    if case.conclusion().morphology == morphology and not any(own.one_plane_twice for own in case.ovaries.values()):
        return case
    decision = Decision(
        (KeepConclusion(morphology, tuple(summary["reasons"])),), listing["saved_by"], listing["saved_at"], True
    )
    kept = replace(case, decisions=(*case.decisions, decision))
    # That format took an unknown route for transvaginal, and asked about no mass.
    ovaries = {name: replace(own.findings, mass_excluded=True) for name, own in kept.ovaries.items() if own.findings}
    history = replace(case.history, transabdominal=bool(case.history.transabdominal))
    return kept if assess(ovaries, history, case.edition).morphology == morphology else case


def require_same_figures(case: Study, summary: Document) -> None:
    measured = {(each.subject, each.code): each.value for each in case.measurements()}
    read = {"pcos": _ovary, "histopathology": _histology, "thyroid": _thyroid}[case.tool]
    for (subject, code), recorded in read(summary["headline"], summary["measurements"], len(case.pictures)).items():
        value = measured.get((subject, code))
        if not (recorded.matches(value) if isinstance(recorded, Printed) else recorded == value):
            what = f"{subject} {code}".replace("_", " ").strip().lower()
            raise Unreadable(f"its findings do not give what was recorded when it was saved ({what})")


def _number(text: str, pattern: str = r"^([\d.]+)") -> Printed | None:
    found = re.search(pattern, text)
    return Printed(found[1]) if found else None


def _ovary(headline: str, rows: dict[str, str], _pictures: int) -> Figures:
    figures: Figures = {("", "morphology"): _MORPHOLOGIES.get(headline)}
    for view in VIEWS:
        section = rows.get(f"{view}: section", "")
        figures[view, "pconet_score"] = _number(rows.get(f"{view}: PCONet score", ""))
        figures[view, "mass"] = section.startswith("a cyst or a mass") if section else None
        if section == "no ovary found":
            figures[view, "follicles"] = 0
        else:
            figures[view, "follicles"] = _number(section, r"(\d+) follicles")
            figures[view, "antral_follicles"] = _number(section, r"(\d+) of 2 to 9 mm")
    for ovary in ("First ovary", "Other ovary"):
        figures[ovary, "whole_count"] = _number(rows.get(f"{ovary}: whole-ovary count", ""))
        figures[ovary, "volume"] = _number(rows.get(f"{ovary}: volume", ""))
    return figures


def _histology(headline: str, rows: dict[str, str], pictures: int) -> Figures:
    if not (count := re.fullmatch(r"(\d+), of which (\d+) reviewed", rows.get("Mitoses", ""))):
        raise Unreadable("its listing lacks the count")
    figures: Figures = {
        ("", "mitotic_score"): _number(headline, r"score (\d)$"),
        ("", "mitoses"): int(count[1]),
        ("", "unreviewed"): int(count[1]) - int(count[2]),
        ("", "tissue"): _number(rows.get("Tissue counted", "")),
        ("", "invasive"): rows.get("Confirmed as invasive tumour") == "yes",
        ("", "grade"): _number(rows.get("Nottingham grade", "")),
    }
    if near_misses := rows.get("Near misses not reviewed"):  # the earliest listings do not give them
        figures["", "near_misses"] = _number(near_misses)
    for field in (f"Field {number}" for number in range(1, pictures + 1)):
        figures[field, "tissue_score"] = _number(rows.get(f"{field}: experimental tissue score", ""))
    return figures


def _thyroid(headline: str, rows: dict[str, str], _pictures: int) -> Figures:
    figures: Figures = {("Picture 1", "area"): _number(headline, r"^Outline of (\d+)")}
    for code, row in (("span_across", "Width"), ("span_down", "Depth"), ("thickness", "Thickness")):
        figures["Picture 1", code] = _number(rows.get(row, ""))
    for code, row in (("side", "Lobe"), ("plane", "Plane")):
        figures["Picture 1", code] = None if rows.get(row) == "not stated" else rows.get(row)
    return figures
