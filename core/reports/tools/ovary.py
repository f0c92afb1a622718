"""A PCOS case as a report."""

from ...imaging.geometry.shapes import Finding, Shape
from ...ovary.case import OVARIES, Case
from ...ovary.morphology import GUIDELINES
from ...ovary.section import Section
from ...ovary.syndrome import syndrome
from ..report import Report, Summary, View, scale_text

HEADLINES = {
    "polycystic": "Polycystic ovarian morphology",
    "not_polycystic": "Morphology is not polycystic",
    "cannot_assess": "Cannot assess",
}
QUESTIONS = {
    "irregular_cycles": "Irregular cycles",
    "hyperandrogenism": "Hyperandrogenism",
    "amh_raised": "AMH raised for the laboratory",
    "other_causes_excluded": "Other causes excluded",
    "transabdominal": "Transabdominal scan",
    "hormones": "Hormonal contraception or stimulation",
    "pregnant_or_menopausal": "Pregnant or menopausal",
}
_LIMITS = (
    "An image can show morphology, never the syndrome.",
    "The follicle finder learned from simulated follicles, and has not been validated against clinicians' counts.",
    "The PCONet score is an experimental second opinion. It plays no part in the conclusion.",
)


def shapes(section: Section) -> list[Shape]:
    drawn = [Shape(section.ovary.outline, "mass" if section.ovary.mass else "outline")] if section.ovary else []
    for number, (follicle, counts) in enumerate(zip(section.follicles, section.antral, strict=True), 1):
        drawn.append(Shape(follicle.outline, "follicle" if counts else "uncounted", str(number)))
    return drawn


def verdicts(case: Case) -> dict[str, str]:
    result = syndrome(case.patient, case.conclusion().morphology)
    words = {"met": "criteria met", "not_met": "criteria not met", "undetermined": "still needs "}
    lines = {name: words[verdict.status] + ", ".join(verdict.needed) for name, verdict in result.verdicts.items()}
    return lines | ({"Phenotype": " or ".join(result.phenotypes)} if result.phenotypes else {})


def _findings(section: Section) -> list[Finding]:
    found = []
    for follicle, size_mm in zip(section.follicles, section.sizes_mm, strict=True):
        values = {"diameter_px": follicle.diameter_px} | ({"diameter_mm": size_mm} if size_mm else {})
        found.append(Finding("follicle", follicle.outline, values, "person" if follicle.added else "model"))
    if section.ovary:
        sides = dict(zip(("length_mm", "width_mm"), section.diameters_mm or (), strict=False))
        found.append(Finding("mass" if section.ovary.mass else "ovary", section.ovary.outline, sides))
    return found


def _section_text(section: Section) -> str:
    if not section.ovary:
        return "no ovary found"
    sizes = "sizes unknown" if section.antral_count is None else f"{section.antral_count} of 2 to 9 mm"
    vouched = " (sizes confirmed by a person)" * (section.sizes_confirmed and not section.scan.scale)
    extent = "; outline {:.0f} x {:.0f} mm".format(*section.diameters_mm) if section.diameters_mm else ""
    return "a cyst or a mass; " * section.ovary.mass + f"{len(section.follicles)} follicles, {sizes}{vouched}{extent}"


def report(case: Case) -> Report:
    rows, versions = {"Guideline": GUIDELINES[case.edition].name}, dict[str, str]()
    for view, picture in case.pictures.items():
        rows[f"{view}: section"] = _section_text(picture.section)
        if (picture.section.ovary, picture.section.follicles) != (picture.proposal.ovary, picture.proposal.follicles):
            rows[f"{view}: before correction"] = _section_text(picture.proposal)
        rows[f"{view}: scale"] = scale_text(picture.section.scan.scale, "mm")
        rows[f"{view}: PCONet score"] = f"{picture.section.pconet.score:.2f}"
        versions |= picture.section.versions
    for ovary, typed in zip(OVARIES, case.typed, strict=True):
        if typed.whole_count is not None:
            rows[f"{ovary}: whole-ovary count"] = f"{typed.whole_count}, typed"
        if (found := case.findings(ovary)) and (sides := case.diameters_mm(ovary)):
            rows[f"{ovary}: volume"] = f"{found.volume_ml:.1f} mL, from {' x '.join(f'{s:.0f}' for s in sides)} mm"
    answers = {label: getattr(case.patient, name) for name, label in QUESTIONS.items()}
    history = [f"{label}: {'yes' if answer else 'no'}" for label, answer in answers.items() if answer is not None]
    if case.patient.years_since_menarche is not None:
        history.append(f"Years since menarche: {case.patient.years_since_menarche:g}")
    if history:
        rows |= {"History": ". ".join(history)} | {f"PCOS (PMOS), {k}": text for k, text in verdicts(case).items()}
    conclusion = case.conclusion()
    return Report(
        "pcos",
        "Ovarian morphology",
        Summary(HEADLINES[conclusion.morphology], conclusion.reasons, rows, versions),
        [View(v, p.section.scan, shapes(p.section), _findings(p.section), p.frame) for v, p in case.pictures.items()],
        "Solid outlines: the ovary and its numbered follicles. Dashed: a mass, or a follicle outside 2 to 9 mm.",
        _LIMITS,
    )
