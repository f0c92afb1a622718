"""A PCOS case as a report."""

from dataclasses import replace

import numpy as np

from ...contour import calipers
from ...imaging.geometry.shapes import Shape, colour_of
from ...imaging.scan import Scale
from ...ovary.case import OVARIES, Case
from ...ovary.edits import FURTHER, SECOND_PLANE, MarkFollicle
from ...ovary.follicles import Follicle
from ...ovary.morphology import ANTRAL_MM, DOMINANT_OVER_MM, GUIDELINES, HISTORY_LABELS, VOLUME_ML, printed
from ...ovary.parts import parts_of
from ...ovary.pattern import pattern
from ...ovary.section import Section
from ...ovary.sweep.review import Sweep
from ...ovary.syndrome import Verdict, syndrome
from ...review.pictures import CasePicture
from ..report import Report, Summary, View, counted, scale_text

HEADLINES = {
    "polycystic": "Polycystic ovarian morphology",
    "not_polycystic": "Morphology is not polycystic",
    "cannot_assess": "Cannot assess",
}
PATTERNS = {"polycystic": "Polycystic pattern", "not_seen": "No polycystic pattern seen", "unclear": "Pattern unclear"}
_STATUSES = {"met": "criteria met", "not_met": "criteria not met", "at_risk": "at risk: follow up"}
_LEANS_FROM = 0.15  # to either side of a half
_LEGEND = (
    "Solid outlines: the ovary and its numbered follicles. Dashed: a mass, or a follicle outside 2 to 9 mm or of no "
    "known size."
)
_LIMITS = (
    "An image can show morphology, never the syndrome.",
    "The follicle finder has not been validated against clinicians' counts.",
    "The PCONet score is an experimental second opinion. It plays no part in the conclusion.",
)
_SIZES = "follicles, mm (no.)"
_IN_COLUMNS = ("section", "sweep", _SIZES)
_SWEEP_LIMIT = "The count from a sweep has been measured on simulated sweeps only."


def shapes(case: Case, picture: CasePicture) -> list[Shape]:
    section = case.sections[picture.number]
    drawn = [] if section.outline is None else [Shape(section.outline, "mass" if section.mass else "outline")]
    if sweep := case.sweeps.get(picture.number):
        return drawn + swept_shapes(sweep).get(picture.frame, [])
    for number, follicle, counts in zip(section.numbers, section.follicles, section.antral, strict=True):
        drawn.append(_follicle_shape(follicle, number, counts))
    return drawn


def _follicle_shape(follicle: Follicle, number: int, counts: bool) -> Shape:
    label = f"{number}" if follicle.measured else f"{number}?"
    return Shape(follicle.outline, "follicle" if counts and follicle.measured else "uncounted", label)


def swept_shapes(sweep: Sweep) -> dict[int, list[Shape]]:
    """The follicles, by frame. Each has one number and one colour throughout."""
    drawn: dict[int, list[Shape]] = {}
    for follicle in sweep.follicles:
        own = _follicle_shape(follicle.widest, follicle.number, sweep.counts(follicle))
        for frame, outline in follicle.sections.items():
            drawn.setdefault(frame, []).append(Shape(outline, own.style, own.label, colour_of(follicle.number)))
    return drawn


def used_calipers(case: Case, picture: CasePicture) -> list[int]:
    """Which of the two across the ovary are shown. A second plane adds only one diameter."""
    ovary = case.ovary_of(picture)
    third = case.ovaries[ovary].third_caliper if ovary and case.plane_of(picture) == SECOND_PLANE else None
    return [] if case.sections[picture.number].calipers is None else [0, 1] if third is None else [third]


def caliper_shapes(ends: np.ndarray, scale: Scale | None, which: list[int]) -> list[Shape]:
    lengths = calipers.lengths(ends, scale)
    return [Shape(ends[index], "caliper", f"{lengths[index]:.1f} {'mm' if scale else 'px'}") for index in which]


def size_text(follicle: Follicle, scale: Scale | None) -> str:
    """Without its unit, which is mm where there is a scale."""
    if not follicle.measured:
        return "not sized"
    size = follicle.diameter_mm(scale)
    return f"{follicle.diameter_px:.0f}" if size is None else printed(size, *ANTRAL_MM, DOMINANT_OVER_MM)


def pconet_text(score: float) -> str:
    leaning = "polycystic" if score > 0.5 else "not polycystic"
    return f"{score:.2f}, " + (f"leans {leaning}" if abs(score - 0.5) >= _LEANS_FROM else "undecided")


def sweep_text(sweep: Sweep) -> str:
    count = counted(sweep.count, "follicle") if sweep.count else "No follicles"
    count += " of 2 to 9 mm" if sweep.scale else ""
    if sweep.proposal.whole:
        return f"{count} in the whole ovary"
    return f"At least {count}" if sweep.count else f"{count} in this part of the ovary"


def morphologies(case: Case) -> dict[str, str]:
    """Each guideline's answer, by its own thresholds."""
    return {rule.name: case.conclusion(edition).morphology.replace("_", " ") for edition, rule in GUIDELINES.items()}


def verdicts(case: Case) -> dict[str, str]:
    conclusions = {edition: case.conclusion(edition) for edition in GUIDELINES}
    found, without_amh = (syndrome(own, conclusions) for own in (case.history, replace(case.history, amh_raised=None)))
    texts = {name: _verdict_text(verdict) for name, verdict in found.items()}
    by_amh = [name for name in found if found[name].status != without_amh[name].status]
    return texts | {name: f"{texts[name]}, with AMH in place of ultrasound" for name in by_amh}


def _verdict_text(verdict: Verdict) -> str:
    if verdict.status == "undetermined":
        return f"still needs {', '.join(verdict.needed)}"
    return _STATUSES[verdict.status] + (f", phenotype {' or '.join(verdict.phenotypes)}" if verdict.phenotypes else "")


def volume_text(case: Case, ovary: str) -> str | None:
    found, sides = case.ovaries[ovary].findings, case.ovaries[ovary].diameters_mm
    if not (found and found.volume_ml and sides):
        return None
    return f"{printed(found.volume_ml, VOLUME_ML)} mL, from {' x '.join(f'{side:.1f}' for side in sides)} mm"


def report(case: Case) -> Report:
    rules, versions = {"Guideline": GUIDELINES[case.edition].name}, dict[str, str]()
    others = {name: answer for name, answer in morphologies(case).items() if name != rules["Guideline"]}
    rules["Other guidelines"] = "; ".join(f"{name}: {answer}" for name, answer in others.items())
    found, syndrome_rows = dict[str, str](), dict[str, str]()
    for view, picture in case.views.items():
        found |= {f"{view}: {name}": text for name, text in _picture_rows(case, picture).items()}
        versions |= case.versions(picture)
    for ovary in OVARIES:
        if (count := case.whole_count(ovary)) is not None:
            found[f"{case.title(ovary)}: whole-ovary count"] = f"{count}, typed"
        if volume := _volume_row(case, ovary):
            found[f"{case.title(ovary)}: volume"] = volume
    if history := _history_text(case):
        syndrome_rows = {"History": history} | {f"PCOS (PMOS), {name}": text for name, text in verdicts(case).items()}
    conclusion = case.conclusion()
    said = conclusion.reasons if case.signature else conclusion.sentences  # a filed report asks for no next click
    summary = Summary(HEADLINES[conclusion.morphology], said, rules | found | syndrome_rows, versions)
    views = [_view(title, case, picture) for title, picture in case.views.items()]
    limits = (*_LIMITS, _SWEEP_LIMIT) if case.sweeps else _LIMITS
    plain = Report(case.tool, "Ovarian morphology", summary, case.measurements(), views, _LEGEND, limits, True)
    right_first = sorted(OVARIES, key=lambda ovary: case.sides.get(ovary) == "left")
    unsided = "" if case.sides else ", side not stated"
    columns = {case.title(ovary) + unsided: _column(case, ovary) for ovary in right_first}
    parts = [part for ovary in right_first for part in parts_of(case, ovary)]
    return replace(plain, parts=parts, columns=columns, rows=rules | syndrome_rows)


def _volume_row(case: Case, ovary: str) -> str | None:
    volume = volume_text(case, ovary)
    excluded = "; no cyst or mass, as a person confirmed" if case.ovaries[ovary].mass_excluded else ""
    return volume and volume + excluded


def _column(case: Case, ovary: str) -> dict[str, str]:
    """Where an ovary has several pictures, each says which it is."""
    pictures = case.pictures_of(ovary)
    by_picture = {picture.number: _picture_rows(case, picture) for picture in pictures}

    def joined(name: str) -> str:
        texts = {number: rows[name] for number, rows in by_picture.items() if name in rows}
        return "\n".join(f"Picture {number}: {text}" if len(pictures) > 1 else text for number, text in texts.items())

    count = case.whole_count(ovary)
    rows = {
        "In section": joined("section"),
        "Whole-ovary count": "\n".join(filter(None, ["" if count is None else f"{count}, typed", joined("sweep")])),
        "Volume": _volume_row(case, ovary),
        "Follicle sizes in mm (no.)": joined(_SIZES),
    }
    return {label: text for label, text in rows.items() if text}


def _view(title: str, case: Case, picture: CasePicture) -> View:
    """With its calipers, where a volume could be made of them."""
    drawn, ends, ovary = shapes(case, picture), case.sections[picture.number].calipers, case.ovary_of(picture)
    if (
        ends is not None
        and ovary
        and case.ovaries[ovary].third_caliper is not None
        and case.plane_of(picture) != FURTHER
    ):
        drawn += caliper_shapes(ends, case.scan_of(picture).scale, used_calipers(case, picture))
    rows = _picture_rows(case, picture)
    notes = tuple(f"{name[0].upper()}{name[1:]}: {text}." for name, text in rows.items() if name not in _IN_COLUMNS)
    role = title.lower().removesuffix(f", picture {picture.number}")
    overruled = case.whole_count(ovary or "") is not None and not picture.each(MarkFollicle)
    view = View.of(title, case, picture, drawn)
    return replace(view, side=case.sides.get(ovary or ""), role=role, notes=notes, overruled=overruled)


def _picture_rows(case: Case, picture: CasePicture) -> dict[str, str]:
    section, proposal = case.sections[picture.number], case.proposal(picture)
    rows = {"section": f"{PATTERNS[pattern(section).kind]}. {_section_text(section)}"}
    sized = list(zip(section.numbers, section.follicles, strict=True))
    if sweep := case.sweeps.get(picture.number):
        part = "" if sweep.proposal.whole else ", since it does not cross the whole ovary"
        rows["sweep"] = f"{sweep_text(sweep)}{part}; {'not confirmed' if sweep.needs else 'confirmed by a person'}"
        sized = [(follicle.number, follicle.widest) for follicle in sweep.follicles]
    elif _marks(section) != _marks(proposed := Section.as_proposed(section.scan, proposal.automatic)):
        rows["before correction"] = _section_text(proposed)
    if side := case.side_in_header(picture):
        rows["side in its DICOM header"] = side
    if sized and section.scan.scale and not section.mass:
        rows[_SIZES] = ", ".join(f"{size_text(own, section.scan.scale)} ({number})" for number, own in sized)
    return rows | {"scale": scale_text(section.scan.scale, "mm"), "PCONet score": pconet_text(proposal.pconet.score)}


def _marks(section: Section) -> tuple[bool, set[bytes]]:
    """What is drawn, by value, so that a section is the same after it was stored."""
    return section.mass, {finding.outline.tobytes() for finding in section.outlined()}


def _section_text(section: Section) -> str:
    if not section.found:
        return "No ovary found"
    parts = [counted(len(section.follicles), "follicle")]
    if section.follicles:
        parts[0] += ", sizes unknown" if section.antral_count is None else f", {section.antral_count} of 2 to 9 mm"
    if section.sizes_confirmed and not section.scan.scale:
        parts[0] += " (sizes confirmed by a person)"
    if section.mass:
        parts.insert(0, "A cyst or a mass")
    if section.diameters_mm:
        parts.append("outline {:.0f} x {:.0f} mm".format(*section.diameters_mm))
    return "; ".join(parts)


def _history_text(case: Case) -> str:
    answers = {label: getattr(case.history, name) for name, label in HISTORY_LABELS.items()}
    parts = [f"{label}: {'yes' if answer else 'no'}" for label, answer in answers.items() if answer is not None]
    if case.history.transabdominal is False:
        parts[parts.index("Transabdominal scan: no")] = "Transvaginal scan"
    if case.history.years_since_menarche is not None:
        parts.append(f"Years since menarche: {case.history.years_since_menarche:g}")
    return ". ".join(parts)
