"""Find mitoses in H&E fields, review them, and count them."""

from dataclasses import replace

import streamlit as st

from ...core.histology.case import HistologyCase
from ...core.histology.counting.count import count
from ...core.histology.field import Field
from ...core.imaging.scan import Scan
from ...core.reports.tools.histology import shapes
from ...core.samples import demo
from ..viewer import component as viewer
from ..viewer import seeds
from ..viewer.component import Event
from ..workbench import joining, keeping, layout, scale
from ..workbench.opener import opener, uploaded
from ..workbench.text import errors_shown
from ..workbench.work import Work, tool_choice
from . import count as histology_count
from . import microscope as histology_scale
from . import opinion as histology_opinion

_REVIEW_HINT = (
    "Click a close-up to go to it. A accepts, R rejects, N and P move on and back. Shift-click adds a missed mitosis."
)
_HINTS = {"Review": _REVIEW_HINT, "Add a mitosis": "Click a mitosis that was missed.", "Scale": scale.HINT}
_CLOSE_UP_UM = 32


def page() -> None:
    work = Work.of("histopathology", HistologyCase())
    chosen = opener("histology", "New case: one or more H&E fields, at 20x or 40x", demo.FIELDS, many=True)
    with st.container():
        joining.join(work, HistologyCase.added, chosen, HistologyCase())
    for event in viewer.events(work):
        if work.case.scans:
            work.change(_applied(work.case, event, _tool(work)))
    if work.case.scans:
        _workbench(work)
        keeping.show(work)
    else:
        layout.steps(
            Open="H&E fields of breast carcinoma. A score needs 2 mm² in all. A scanner's file goes to Whole slides.",
            Review="Each candidate is boxed and shown up close. Accept or reject it with one key.",
            Score="Your count gives the Nottingham mitotic score, and a PDF report is one click away.",
        )


def _tool(work: Work[HistologyCase]) -> str:
    return (work.tool or "Review") if work.case.field else "Scale"


def _applied(case: HistologyCase, event: Event, tool: str) -> HistologyCase:
    if event.kind == "pick":
        return case.looking_at(event.index)
    if event.kind == "key":
        return case.decided(event.key == "a") if event.key in "ar" else case.stepped(1 if event.key == "n" else -1)
    if tool == "Scale" or not case.field:
        return replace(case, ruler=scale.ruled(case.ruler, event))
    if tool == "Add a mitosis" or event.shift:
        case = case.with_field(case.field.with_mitosis_at(event.point))
    assert case.field
    figure = case.field.figure_at(event.point)
    return case if figure is None else replace(case, current=figure)


def _workbench(work: Work[HistologyCase]) -> None:
    left, right = layout.bench()
    case = work.case
    scan, tool = case.scans[case.shown], _tool(work)
    with left:
        with st.container(horizontal=True):
            if case.field:
                tool = tool_choice(work, list(_HINTS))
                for label, accepted in (("Accept", True), ("Reject", False)):
                    st.button(label, disabled=not case.field.figures, on_click=_decide, args=(work, accepted))
        _picture(work, scan, tool)
    with right:
        if not case.field:
            st.info(
                "This file has no scale, and the count needs one. Choose the scanner, type it, or click a scale bar."
            )
        if tool == "Scale" and (given := histology_scale.ask(case.ruler, scan.scale)):
            with errors_shown(), st.spinner("Finding mitoses"):
                work.refresh(case.scaled(given))
                st.rerun()
        if any(case.fields):
            histology_count.show(work)
        scale.describe(scan.scale, "µm")
        _fields(work)
        histology_opinion.show(work, scan)


def _decide(work: Work[HistologyCase], accepted: bool) -> None:
    work.change(work.case.decided(accepted))


def _fields(work: Work[HistologyCase]) -> None:
    case = work.case
    if len(case.scans) > 1:
        names = [f"{n}. {scan.name}{_left_to_do(case, n - 1)}" for n, scan in enumerate(case.scans, 1)]
        shown = names.index(st.selectbox("Field", names, case.shown, key=work.key(f"field-{names[case.shown]}")))
        if (removed := st.button("Remove this field")) or shown != case.shown:
            work.refresh(case.without_shown() if removed else replace(case, shown=shown, current=0, ruler=()))
            st.rerun()
    joining.ask_for(work, uploaded("histology-more", "Add fields to this case", many=True))


def _left_to_do(case: HistologyCase, index: int) -> str:
    if not (field := case.fields[index]):
        return " (no scale)"
    unreviewed = count([field], case.threshold).unreviewed
    return f" ({unreviewed} to review)" * bool(unreviewed)


def _picture(work: Work[HistologyCase], scan: Scan, tool: str) -> None:
    case, field = work.case, work.case.field
    viewer.viewer(
        work,
        scan,
        (shapes(field, case.threshold, case.current) if field else []) + scale.shapes(case.ruler),
        _HINTS[tool],
        handles=seeds.handles(case.ruler) if tool == "Scale" else None,
        gallery=_gallery(case, field) if field else None,
    )


def _gallery(case: HistologyCase, field: Field) -> dict[str, object]:
    items = [
        {
            **dict(zip("xy", figure.centre.tolist(), strict=True)),
            "label": {True: "✓ ", False: "✗ ", None: ""}[figure.accepted]
            + ("added" if figure.score is None else f"{figure.score:.2f}"),
            "mitotic": figure.kind(case.threshold or field.threshold) == "mitotic",
        }
        for figure in field.figures
    ]
    side = _CLOSE_UP_UM / field.um_per_px
    return {"items": items, "current": case.current, "jumps": case.jumps, "side": side, "keys": list("arnp")}
