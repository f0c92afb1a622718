"""The patient's earlier examination beside this one, and what has changed."""

import html
from typing import Any

import streamlit as st

from ...core.records import cases, timeline
from ...core.records.cases import Saved
from ...core.records.listings import Listing
from ...core.reports.change import Change, described
from ...core.reports.formats.overlay import for_print
from ...core.reports.report import Report, counted
from ...core.reports.tools import report_of
from ...core.review.follow_up import PairNodule
from ...core.review.pictures import CasePicture
from ..viewer import pictures
from . import actions, inputs
from . import timeline as timeline_dialog
from .bench import Bench
from .text import errors_shown, plain

_PICTURE_PX = 1140


def listings(bench: Bench[Any]) -> list[Listing]:
    """The patient's other cases."""
    own = bench.opened.case_id
    return [each for each in timeline.of(bench.opened.store, bench.case.patient, own) if each.id != own]


def compare_if_due(bench: Bench[Any], others: list[Listing]) -> None:
    """Only a case that has never been saved, so that looking at a saved one changes nothing."""
    case = bench.case
    if bench.opened.origin is None and (due := timeline.due(case, timeline.before(case, None, others))):
        edit = timeline.compare_with(case.patient, _opened(bench, due.id, due.revision))
        bench.change(lambda now: now.decided(edit, by=bench.user, opening=True))
        bench.refresh()


def _opened(bench: Bench[Any], case_id: str, revision: int) -> Saved:
    held = bench.earlier
    if held is None or (held.listing.id, held.listing.revision) != (case_id, revision):
        held = bench.earlier = cases.reopen(bench.opened.store, case_id, bench.opened.owner, revision)
    return held


def _choose(bench: Bench[Any], listing: Listing | None) -> None:
    saved = _opened(bench, listing.id, listing.revision) if listing else None
    bench.decide_as_seen(timeline.compare_with(bench.case.patient, saved))


def show(bench: Bench[Any], picture: CasePicture, others: list[Listing]) -> bool:
    """Whether it has taken the place of the findings."""
    earlier = bench.case.earlier
    if not (others or earlier):
        if bench.beside:
            st.info("This patient has no other saved case.")
        bench.beside = False
        return False
    current = next((each for each in others if earlier and each.id == earlier.case_id), None)
    if earlier and not current:
        st.warning("The case that this is compared with has been deleted, or is no longer this patient's.")
        st.button("Drop the comparison", on_click=actions.on_press(_choose, bench, None))
    elif earlier and current and current.revision != earlier.revision:
        st.info("The earlier case has been saved again since this was compared with it.")
        st.button("Use its latest revision", on_click=actions.on_press(_choose, bench, current))
    if not bench.beside:
        label = (
            f"Compared with {earlier.examined or 'an undated case'}" if earlier else counted(len(others), "other case")
        )
        beside = actions.on_press(setattr, bench, "beside", True)
        st.button(
            f"{label}: show", key=f"{bench.id}-beside", on_click=beside, icon=":material/history:", width="stretch"
        )
        return False
    _panel(bench, picture, others, current)
    return True


def _panel(bench: Bench[Any], picture: CasePicture, others: list[Listing], current: Listing | None) -> None:
    case, earlier = bench.case, bench.case.earlier
    with st.container(horizontal=True, gap="xsmall"):
        st.button("Back to the findings", on_click=actions.on_press(setattr, bench, "beside", False))
        if st.button("Timeline"):
            timeline_dialog.dialog(case.patient, bench.opened.case_id)
    offered = {each.id: each for each in timeline.before(case, bench.opened.case_id, others)}
    offered |= {current.id: current} if current else {}
    titles: dict[str | None, str] = {None: "No earlier examination"}
    titles |= {own: f"{timeline_dialog.when(each)}, case {own}" for own, each in offered.items()}
    chosen = current.id if current else None
    inputs.choice(bench, "earlier", "Compare with", titles, chosen, lambda own: _choose(bench, offered.get(own or "")))
    report = report_of(case)
    if earlier and current:
        with errors_shown():
            _earlier_picture(bench, picture, report, report_of(_opened(bench, earlier.case_id, earlier.revision).case))
    if report.change:
        _change(report.change)
        _pairing(bench, report)


def _earlier_picture(bench: Bench[Any], picture: CasePicture, report: Report, before: Report) -> None:
    """The one that shows the same as the picture on screen, as far as there is one."""
    shown = next((view for view in report.views if view.number == picture.number), None)
    views = sorted(
        before.views, key=lambda v: (v.role != shown.role, v.side != shown.side) if shown else (False, False)
    )
    if not views:
        return
    place = st.container()
    view = views[0]
    if len(views) > 1:
        key = f"{bench.id}-earlier-{picture.number}-{before.sources[:40]}"
        view = views[
            st.selectbox(
                "Earlier picture",
                range(len(views)),
                format_func=lambda n: views[n].caption,
                key=key,
                label_visibility="collapsed",
            )
        ]
    with place:
        pictures.show(
            for_print(view, _PICTURE_PX, before.ultrasound), f"Earlier, at its own zoom. {view.caption}", "240px"
        )


def _change(change: Change) -> None:
    lines, part = [], None
    for row in change.rows:
        if row.part != part:
            part = row.part
            lines.append(f'<tr class="total"><th colspan="4">{html.escape(part)}</th></tr>')
        cells = "".join(f"<td>{html.escape(text)}</td>" for text in (row.before, row.now, row.change))
        lines.append(f"<tr><th>{html.escape(row.quantity)}</th>{cells}</tr>")
    if lines:
        head = "<thead><tr><th></th><td>Before</td><td>Now</td><td>Change</td></tr></thead>"
        st.html(f'<table class="gland change">{head}{"".join(lines)}</table>')
    if change.remarks:
        st.caption(plain(" ".join(change.remarks)))


def _pairing(bench: Bench[Any], report: Report) -> None:
    earlier = bench.case.earlier
    titles: dict[int | None, str] = {part.key: described(part) for part in earlier.parts if part.organ == "nodule"}
    for pair in bench.case.paired(report.parts) if titles else []:
        if pair.now and pair.now.organ == "nodule":

            def paired(was: int | None, key: int = pair.now.key) -> None:
                bench.decide_as_seen(PairNodule(key, earlier.case_id, was))

            was = pair.before.key if pair.before else None
            inputs.choice(
                bench, f"pair-{pair.now.key}", f"{pair.now.title} was", {None: "Not paired"} | titles, was, paired
            )
