"""Many scans at once, each its own case: a sortable table, a way through them, and all of their reports."""

import copy

import streamlit as st

from ...core.ovary.case import VIEWS, Case
from ...core.reports.batch import export_all
from ...core.reports.tools import report_of
from ..workbench import desk, keeping
from ..workbench.text import counted, errors_shown
from ..workbench.work import Work

_ROWS, _TABLE = "pcos batch", "pcos table"
_EXPORTS = {"Reports and a table": False, "The same, with names and file names": True}


def start(work: Work[Case], cases: list[Case]) -> None:
    """Rows of an earlier table stay if they hold work that is not saved."""
    kept = [row for row in desk.kept(_ROWS, list[Work[Case]]) if row.unsaved]
    rows = [Work(work.name, case) for case in cases] + kept
    desk.things()[_ROWS], st.session_state[_TABLE] = rows if len(rows) > 1 else [], len(cases) > 1
    work.become(rows[0])
    if kept:
        st.info(f"The table still ends with {counted(len(kept), 'earlier scan')} whose changes are not saved.")


def show(work: Work[Case]) -> None:
    """Called once the page has taken in all edits to the open case, so that none is lost on leaving it."""
    rows: list[Work[Case]] = desk.kept(_ROWS, list)
    if not rows:
        return
    rows[:] = [copy.copy(work) if row.identity == work.identity else row for row in rows]
    at = next((index for index, row in enumerate(rows) if row.identity == work.identity), -1)
    with st.container(horizontal=True, vertical_alignment="center"):
        back, on = st.button("Previous scan", disabled=at < 1), st.button("Next scan", disabled=at + 1 == len(rows))
        st.markdown(f"**{at + 1} of {len(rows)}**" if at >= 0 else counted(len(rows), "scan"))
        listed = st.toggle("Table", st.session_state.get(_TABLE, False), key=work.key("listed"))
        if kind := st.menu_button("Export all", list(_EXPORTS), help=keeping.BURNT_IN):
            with errors_shown(), st.spinner("Writing"):
                file = export_all([(report_of(row.case), row.chart) for row in rows], _EXPORTS[kind])
                keeping.hand_over(file, [row.chart for row in rows], _EXPORTS[kind])
    st.session_state[_TABLE] = listed
    wanted = _table(rows, at, work.key("table")) if listed else None
    if on or back:
        wanted = at + 1 if on else at - 1
    if wanted is not None:
        work.become(rows[wanted])
        st.session_state[_TABLE] = False
        st.rerun()


def _table(rows: list[Work[Case]], at: int, key: str) -> int | None:
    """Gives the row that was clicked."""
    table = st.dataframe(
        [{"No.": index + 1, "Open": "▶" * (index == at)} | _row(row) for index, row in enumerate(rows)],
        hide_index=True,
        height=min(36 * len(rows) + 38, 290),
        key=key,
        on_select="rerun",
        selection_mode="single-cell",
        column_config={"PCONet": st.column_config.NumberColumn(format="%.2f")},
        placeholder="",
    )
    st.caption("Click a row to open it, or a heading to sort.")
    return next((row for row, _ in table["selection"]["cells"]), None)


def _row(row: Work[Case]) -> dict[str, object]:
    section, conclusion = row.case.pictures[VIEWS[0]].section, row.case.conclusion()
    return {
        "File": section.scan.name,
        "Follicles": len(section.follicles) if section.ovary and not section.ovary.mass else None,
        "Morphology": conclusion.morphology.replace("_", " "),
        "PCONet": section.pconet.score,
        "Reviewed": "yes" if row.chart.reviewed_by else "",
        "Saved": "yes" if row.listing and not row.unsaved else "",
        "Why": " ".join(conclusion.reasons),
    }
