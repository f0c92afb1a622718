"""A PCOS case as a report."""

from ...imaging.geometry.shapes import Shape
from ...ovary.case import OVARIES, Case
from ...ovary.morphology import GUIDELINES, HISTORY_LABELS
from ...ovary.section import Section
from ...ovary.syndrome import syndrome
from ...review.pictures import CasePicture
from ..report import Report, Summary, View, counted, scale_text

HEADLINES = {
    "polycystic": "Polycystic ovarian morphology",
    "not_polycystic": "Morphology is not polycystic",
    "cannot_assess": "Cannot assess",
}
_LEGEND = "Solid outlines: the ovary and its numbered follicles. Dashed: a mass, or a follicle outside 2 to 9 mm."
_LIMITS = (
    "An image can show morphology, never the syndrome.",
    "The follicle finder learned from simulated follicles, and has not been validated against clinicians' counts.",
    "The PCONet score is an experimental second opinion. It plays no part in the conclusion.",
)


def shapes(section: Section) -> list[Shape]:
    drawn = [] if section.outline is None else [Shape(section.outline, "mass" if section.mass else "outline")]
    for number, (follicle, counts) in enumerate(zip(section.follicles, section.antral, strict=True), 1):
        drawn.append(Shape(follicle.outline, "follicle" if counts else "uncounted", str(number)))
    return drawn


def verdicts(case: Case) -> dict[str, str]:
    result = syndrome(case.history, case.conclusion().morphology)
    lines = {}
    for name, verdict in result.verdicts.items():
        if verdict.status == "undetermined":
            lines[name] = f"still needs {', '.join(verdict.needed)}"
        else:
            lines[name] = "criteria met" if verdict.status == "met" else "criteria not met"
    if result.phenotypes:
        lines["Phenotype"] = " or ".join(result.phenotypes)
    return lines


def volume_text(case: Case, ovary: str) -> str | None:
    found, sides = case.findings(ovary), case.diameters_mm(ovary)
    if not (found and sides):
        return None
    return f"{found.volume_ml:.1f} mL, from {' x '.join(f'{side:.0f}' for side in sides)} mm"


def report(case: Case) -> Report:
    rows, versions = {"Guideline": GUIDELINES[case.edition].name}, dict[str, str]()
    for view, picture in case.views.items():
        rows |= {f"{view}: {name}": text for name, text in _picture_rows(case, picture).items()}
        versions |= case.versions(picture)
    for ovary in OVARIES:
        if (count := case.whole_count(ovary)) is not None:
            rows[f"{ovary}: whole-ovary count"] = f"{count}, typed"
        if volume := volume_text(case, ovary):
            rows[f"{ovary}: volume"] = volume
    if history := _history_text(case):
        rows["History"] = history
        rows |= {f"PCOS (PMOS), {name}": text for name, text in verdicts(case).items()}
    conclusion = case.conclusion()
    summary = Summary(HEADLINES[conclusion.morphology], conclusion.reasons, rows, versions)
    views = [
        View.of(view, case, picture, shapes(case.sections[picture.number])) for view, picture in case.views.items()
    ]
    return Report(
        case.tool, "Ovarian morphology", summary, case.measurements(), views, _LEGEND, _LIMITS, ultrasound=True
    )


def _picture_rows(case: Case, picture: CasePicture) -> dict[str, str]:
    section, proposal = case.sections[picture.number], case.proposal(picture)
    proposed = Section.as_proposed(section.scan, proposal.automatic)
    rows = {"section": _section_text(section)}
    if _marks(section) != _marks(proposed):
        rows["before correction"] = _section_text(proposed)
    return rows | {"scale": scale_text(section.scan.scale, "mm"), "PCONet score": f"{proposal.pconet.score:.2f}"}


def _marks(section: Section) -> tuple[bool, set[bytes]]:
    """What is drawn, by value, so that a section is the same after it was stored."""
    return section.mass, {shape.points.tobytes() for shape in shapes(section)}


def _section_text(section: Section) -> str:
    if not section.found:
        return "no ovary found"
    sizes = "sizes unknown" if section.antral_count is None else f"{section.antral_count} of 2 to 9 mm"
    if section.sizes_confirmed and not section.scan.scale:
        sizes += " (sizes confirmed by a person)"
    parts = [f"{counted(len(section.follicles), 'follicle')}, {sizes}"]
    if section.mass:
        parts.insert(0, "a cyst or a mass")
    if section.diameters_mm:
        parts.append("outline {:.0f} x {:.0f} mm".format(*section.diameters_mm))
    return "; ".join(parts)


def _history_text(case: Case) -> str:
    answers = {label: getattr(case.history, name) for name, label in HISTORY_LABELS.items()}
    parts = [f"{label}: {'yes' if answer else 'no'}" for label, answer in answers.items() if answer is not None]
    if case.history.years_since_menarche is not None:
        parts.append(f"Years since menarche: {case.history.years_since_menarche:g}")
    return ". ".join(parts)
