"""The commands that take clicks."""

from collections.abc import Callable
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from ..errors import EchoslideError
from ..imaging import geometry
from ..imaging.read import read_file
from ..imaging.scan import Scale, Side
from ..library.inputs import typed_scale
from .answers import Answer, Columns, answer_each
from .cases_csv import CaseRow, read_cases
from .options import AsJson, Export, Formats, Hide, Named, Pane, PerPx, exporter
from .records import opened

if TYPE_CHECKING:
    from ..records.registry import Registry
    from ..records.users import User
    from ..thyroid.case import ThyroidCase
    from ..thyroid.identify import Search
    from ..thyroid.template import Capture, Template

ImageArgument = Annotated[str | None, typer.Argument(help="One image, with --clicks.", show_default=False)]
Cases = Annotated[Path | None, typer.Option(help="A CSV of file, clicks, person, lobe, plane and examination.")]
Clicks = Annotated[str | None, typer.Option(help="Three or more points round the outline: 'x,y x,y x,y'.")]
Person = Annotated[str, typer.Option(help="The person's name or number, for one image.", show_default=False)]
_SEARCH_COLUMNS: Columns = {
    "Decision": lambda a: a["decision"].replace("_", " "),
    "Candidates": lambda a: "; ".join(f"{c['person']} ({c['strength'].lower()})" for c in a["candidates"][:3]),
    "Why": itemgetter("reason"),
}


def _cases(file: str | None, clicks: str | None, cases: Path | None, person: str = "") -> list[CaseRow]:
    if cases and not (file or clicks or person):
        return read_cases(cases)
    if file and clicks and not cases:
        return [CaseRow(file, Path(file), clicks, person)]
    raise typer.BadParameter("Give either --cases CSV, or FILE with --clicks.")


def _outlined(
    case: CaseRow, scale: Scale | None = None, method: Literal["learned", "gvf"] = "learned", pane: Side | None = None
) -> "ThyroidCase":
    from ..contour.clicks import parse_clicks
    from ..library.thyroid import outlined_case

    def choice(text: str, *allowed: str) -> Any:
        if text and text.lower() not in allowed:
            raise EchoslideError(f"'{text}' should be {' or '.join(allowed)}, or left empty.")
        return text.lower() or None

    if case.fault:
        raise EchoslideError(case.fault)
    points, scan = parse_clicks(case.clicks), read_file(case.path)
    side, plane = choice(case.side, "left", "right"), choice(case.plane, "transverse", "longitudinal")
    return outlined_case(scan, points, scale, method, pane, side, plane)


def _captured(case: CaseRow) -> "Capture":
    (lobe,) = _outlined(case).lobes.values()
    return lobe.captured()


def _registry() -> tuple["Registry", "User"]:
    from ..records.registry import Registry

    store, user = opened()
    return Registry(store), user


def contour(
    file: ImageArgument = None,
    clicks: Clicks = None,
    cases: Cases = None,
    method: Annotated[Literal["learned", "gvf"], typer.Option(help="The snake's edge map.")] = "learned",
    mm_per_px: PerPx = None,
    pane: Pane = None,
    export: Export = None,
    formats: Formats = "pdf",
    named: Named = False,
    hide: Hide = "",
    as_json: AsJson = False,
) -> None:
    """Fit a GVF snake to clicks round a lobe, a nodule or an ovary."""
    from ..contour.measure import measure

    scale, out = typed_scale(mm_per_px), exporter(export, formats, named, hide)

    def job(case: CaseRow) -> Answer:
        outlined = _outlined(case, scale, method, pane)
        (lobe,) = outlined.lobes.values()
        found, scale_used = lobe.required_outline(), lobe.scan.scale
        size = measure(found.points, scale_used)
        return {
            "contour": found.points,
            "area_px": geometry.area(found.points),
            "area_mm2": size.area if scale_used else None,
            "size": vars(size),
            "scale_distrusted": None if scale_used else lobe.scan.distrusted or None,
            "converged": found.settled,
            "iterations": found.iterations,
        } | (out.write(outlined) if out else {})

    columns = {
        "Area, px": itemgetter("area_px"),
        "Area, mm²": itemgetter("area_mm2"),
        "Settled": itemgetter("converged"),
    }
    answer_each(_cases(file, clicks, cases), job, as_json, columns)


def enroll(
    file: ImageArgument = None,
    clicks: Clicks = None,
    cases: Cases = None,
    person: Person = "",
    consent: Annotated[bool, typer.Option("--consent", help="Record that each person has consented.")] = False,
    check: Annotated[bool, typer.Option("--check", help="Give the warnings, and store nothing.")] = False,
    anyway: Annotated[bool, typer.Option("--anyway", help="Store even a scan that matches someone else.")] = False,
    as_json: AsJson = False,
) -> None:
    """Add scans to the registry, for new or known people."""
    from ..records.registry import Unheeded
    from ..thyroid.odds import odds_text

    if not (consent or check):
        raise typer.BadParameter("Enrolment needs each person's consent. Record it with --consent.")
    inputs, (registry, user) = _cases(file, clicks, cases, person), _registry()

    def job(case: CaseRow) -> Answer:
        patient, capture = registry.patient_called(case.person), _captured(case)
        found, snapshot = registry.preview(patient, [capture.template])
        closest = [{"person": c.person, "score": c.score, "strength": odds_text(c.score)} for c in found.others[:3]]
        if check:
            registry.note_preview(patient, user)
            scans, warnings = snapshot.gallery.people.count(patient.label), [each.text for each in found.concerns]
            return {"person": patient.label, "scans": scans, "stored": [], "warnings": warnings, "closest": closest}
        try:
            done = registry.enrol(patient, [capture], consent, user, found.concerns if anyway else None)
        except Unheeded as error:
            raise EchoslideError(f"{error} If they are two people, enrol this scan with --anyway.") from None
        return vars(done) | {"closest": closest}

    columns: Columns = {
        "Person": itemgetter("person"),
        "Scans": itemgetter("scans"),
        "Stored": lambda a: " ".join(a["stored"]) or "nothing",
        "Note": lambda a: " ".join(a["warnings"]),
    }
    answer_each(inputs, job, as_json, columns)


def identify(
    file: ImageArgument = None,
    clicks: Clicks = None,
    cases: Cases = None,
    method: Annotated[Literal["best", "map", "knn", "ks", "kl"], typer.Option(help="The matcher.")] = "best",
    as_json: AsJson = False,
) -> None:
    """Rank the enrolled people against a scan. A match is a suggestion for a person to confirm."""
    inputs, (registry, user) = _cases(file, clicks, cases), _registry()
    _search_each(inputs, lambda _, probes: registry.identify(probes, user, method)[0], as_json)


def verify(
    file: ImageArgument = None, clicks: Clicks = None, cases: Cases = None, person: Person = "", as_json: AsJson = False
) -> None:
    """Is this scan from this person?"""
    inputs, (registry, user) = _cases(file, clicks, cases, person), _registry()

    def search(person: str, probes: list["Template"]) -> "Search":
        return registry.verify(registry.patient_called(person), probes, user)[0]

    _search_each(inputs, search, as_json)


def _search_each(inputs: list[CaseRow], search: Callable[[str, list["Template"]], "Search"], as_json: bool) -> None:
    """The rows of one examination are searched together, and each gets that answer."""
    from ..thyroid.odds import strengths

    answers: dict[str, Answer] = {}

    def template(row: CaseRow, own: CaseRow) -> "Template":
        try:
            return _captured(row).template
        except EchoslideError as error:
            raise error if row is own else EchoslideError(f"{row.name}, of this examination: {error}") from None

    def job(case: CaseRow) -> Answer:
        if case.examination and case.examination in answers:
            return answers[case.examination]
        rows = [row for row in inputs if row.examination == case.examination] if case.examination else [case]
        if len({row.person for row in rows}) > 1:
            raise EchoslideError(f"The rows of the examination '{case.examination}' name different people.")
        found = search(case.person, [template(row, case) for row in rows])
        listed = zip(found.candidates, strengths(found), strict=True)
        candidates = [{"person": each.person, "score": each.score, "strength": text} for each, text in listed]
        answers[case.examination] = vars(found) | {"candidates": candidates, "person": found.person}
        return answers[case.examination]

    answer_each(inputs, job, as_json, _SEARCH_COLUMNS)
