"""Sign, save and export the open case."""

from dataclasses import replace
from typing import Any

import streamlit as st
from starlette.responses import Response

from ...core.records import audit, cases
from ...core.reports import export
from ...core.reports.report import Chart
from ...core.reports.tools import report_of
from ..server import records
from ..server.access import user
from ..viewer import pictures
from . import hiding
from .text import errors_shown, moment, plain
from .work import Work

BURNT_IN = "Text burnt into the pixels, such as a name, stays in exported pictures unless you hide it."
_LONGEST_NOTE = 600


def show(work: Work[Any]) -> None:
    report = report_of(work.case)
    if not report.views:
        return
    with st.container(border=True):
        _chart(work)
        with st.container(horizontal=True, vertical_alignment="center"):
            save = st.button("Save the case", icon=":material/save:")
            kind: export.Format | None = "pdf" if st.button("PDF report", icon=":material/download:") else None
            others = export.formats(report)[1:]
            kind = st.menu_button("Other exports", others, format_func=export.TITLES.__getitem__) or kind
            named = st.checkbox("Identifiers in exports", key=f"named-{work.identity}")
            hide = st.toggle("Hide burnt-in text", key=f"hiding-{work.identity}")
        st.caption(BURNT_IN)
        if hide:
            hiding.show(work, report)
        if st.toggle(f"Show the corrections ({len(work.chart.corrections)})", key=f"log-{work.identity}"):
            st.dataframe([vars(correction) for correction in reversed(work.chart.corrections)], hide_index=True)
        with errors_shown():
            _save(work, save)
        if kind:
            with errors_shown(), st.spinner("Writing"):
                hand_over(export.export(report, work.chart, kind, named), [work.chart], named)


def hand_over(file: export.File, charts: list[Chart], named: bool) -> None:
    """The audit trail gets an entry for each person in it."""
    for person in dict.fromkeys(chart.person for chart in charts):
        audit.exported(records.store(), user(), person, file.name, named)
    pictures.download(file.name, lambda: Response(file.content, media_type="application/octet-stream"))


def suggest_person(work: Work[Any], person: str) -> None:
    """So that a name is typed once, and erasing the person finds their case too."""
    if not work.chart.person:
        st.session_state[work.key("person")] = person


def _chart(work: Work[Any]) -> None:
    chart = work.chart
    st.session_state.setdefault(work.key("person"), chart.person)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        person = st.text_input("Patient's name or number", max_chars=120, key=work.key("person"), width=260)
        note = st.text_input("Note for the report", chart.note, _LONGEST_NOTE, key=work.key("note"))
        signed = st.checkbox(
            plain(f"Reviewed by {chart.reviewed_by or user().name}"),
            bool(chart.reviewed_by),
            key=work.key(f"reviewed-{len(chart.corrections)}"),
        )
    reviewer = (chart.reviewed_by or user().name) if signed else None
    work.chart = replace(chart, person=person.strip(), note=note, reviewed_by=reviewer)


def _save(work: Work[Any], asked: bool) -> None:
    conflict = f"{work.identity} conflict"
    if asked:
        try:
            _write(work, work.listing)
        except cases.Conflict as error:
            st.session_state[conflict] = str(error)
    if conflict in st.session_state:
        st.warning(plain(st.session_state[conflict]))
        if st.button("Save mine as a new case"):
            _write(work, None)
            del st.session_state[conflict]
            st.rerun()
    elif work.listing and not work.unsaved:
        st.success(
            plain(f"Saved as case {work.listing.id} by {work.listing.saved_by}, {moment(work.listing.saved_at)} UTC.")
        )
    elif work.listing:
        st.caption(f"Case {work.listing.id} has changes that are not saved.")


def _write(work: Work[Any], over: cases.Listing | None) -> None:
    work.listing = cases.save(records.store(), work.case, work.chart, user(), over)
    work.saved_chart = work.chart
