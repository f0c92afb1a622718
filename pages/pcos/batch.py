"""Many scans at once, each its own case: a sortable table, a way through them, and all of their reports."""

from typing import Any

import streamlit as st

from ...core.errors import EchoslideError
from ...core.ovary.case import Case
from ...core.ovary.pattern import pattern
from ...core.reports.batch import export_all
from ..workbench import actions, exports, uploads
from ..workbench.bench import Bench
from ..workbench.notices import POLL_SECONDS
from ..workbench.text import errors_shown
from ..workbench.workspace import workspace

_EXPORTS = {"Reports and a table": False, "The same, with names and file names": True}
_TABLE, _EXPORT = "pcos-table", "pcos-export-all"


def show(bench: Bench[Case]) -> None:
    space = workspace()
    rows = space.benches["pcos"]
    if len(rows) < 2:
        return
    at, wishes = rows.index(bench), st.session_state.setdefault("batch exports", [])
    with st.container(key="repeatable-batch", horizontal=True, vertical_alignment="center", gap="xsmall"):
        for label, to in (("Previous scan", at - 1), ("Next scan", at + 1)):
            go = actions.on_press(space.go_to, "pcos", rows[to % len(rows)])
            st.button(label, key=label, on_click=go, disabled=not 0 <= to < len(rows))
        st.markdown(f"**{at + 1} of {len(rows)}**")
        table = st.popover("Table", key=f"{_TABLE}-{bench.id}", on_change="rerun")
        if table.open:
            with table:
                _table(rows, bench)
        wish = actions.on_pick(_EXPORT, wishes.append)
        st.menu_button("Export all", list(_EXPORTS), key=_EXPORT, on_click=wish, help=exports.BURNT_IN)
        reading = any(row.opened.pending for row in rows)
        _one_patient(rows)
        st.fragment(_progress, run_every=POLL_SECONDS if reading else None)(rows, reading)
        if wishes:
            with errors_shown(), st.spinner("Writing"):
                _export(rows, _EXPORTS[wishes[-1]])
            wishes.clear()


def _one_patient(rows: list[Bench[Case]]) -> None:
    """Asked once, and only while no case has been worked on, so that joining them loses nothing."""
    space, as_one = workspace(), uploads.starter("pcos", each_its_own=False)

    def untouched() -> bool:
        return len(space.maybe_one_patient) == len(rows) and not any(row.opened.case.worked_on for row in rows)

    def join() -> None:
        if not untouched():
            raise EchoslideError("One of these cases has been worked on, so they were not joined.")
        as_one(space.maybe_one_patient)

    if untouched():
        st.markdown("Are these of one patient?")
        st.button("Yes: one case", key="one-patient", on_click=actions.on_press(join))
        st.button("No", key="many-patients", on_click=actions.on_press(setattr, space, "maybe_one_patient", ()))


def _progress(rows: list[Bench[Case]], was_reading: bool) -> None:
    left = sum(bool(row.opened.pending) for row in rows)
    if was_reading and not left:
        st.rerun()
    unread = [str(number) for number, row in enumerate(rows, 1) if row.opened.failures and not row.opened.case.pictures]
    notes = [f"Reading: {left} to go."] if left else []
    if unread:
        notes.append(f":red[Could not be read: no. {', '.join(unread)}. The table says why.]")
    st.markdown(" ".join(notes))


def _export(rows: list[Bench[Case]], named: bool) -> None:
    if any(row.opened.pending for row in rows):
        raise EchoslideError("Some scans are still being read. Ask again once that is done.")
    cases = [row.opened.case for row in rows]
    exports.hand_over(export_all(cases, named, exports.chart_of(rows[0]).clinic), [row.opened for row in rows], named)


def _table(rows: list[Bench[Case]], shown: Bench[Case]) -> None:
    space, key = workspace(), f"{_TABLE}-rows-{shown.id}"

    def clicked(state: Any) -> None:
        for row, _ in state["selection"]["cells"]:
            space.go_to("pcos", rows[row])

    st.dataframe(
        [{"No.": number, "Open": "▶" if row is shown else ""} | _row(row) for number, row in enumerate(rows, 1)],
        width=1000,
        height=min(36 * len(rows) + 38, 440),
        hide_index=True,
        key=key,
        on_select=actions.on_value(key, clicked, actions.Order.PRESSED),
        selection_mode="single-cell",
        column_config={"PCONet": st.column_config.NumberColumn(format="%.2f"), "Why": {"width": 1300}},
        placeholder="",
    )
    st.caption("Click a row to open it, or a heading to sort.")


def _row(row: Bench[Case]) -> dict[str, object]:
    opened, case = row.opened, row.opened.case
    picture = next(iter(case.pictures.values()), None)
    section = case.sections[picture.number] if picture else None
    conclusion = case.conclusion()
    return {
        "File": row.name + (f", and {len(case.pictures) - 1} more" if len(case.pictures) > 1 else ""),
        "Patient": case.patient.label,
        "Follicles": len(section.follicles) if section and section.found and not section.mass else None,
        "Pattern": " / ".join(dict.fromkeys(pattern(own).kind.replace("_", " ") for own in case.sections.values())),
        "Morphology": conclusion.morphology.replace("_", " ") if picture else "",
        "PCONet": case.proposal(picture).pconet.score if picture else None,
        "Signed": "yes" if case.signature else "",
        "Saved": "yes" if opened.save_state() == "saved" else "",
        "Why": "Being read." if opened.pending else " ".join(conclusion.sentences if picture else opened.failures),
    }
