"""The report and the other exports of the open case."""

from collections.abc import Sequence
from typing import Any

import streamlit as st
from starlette.responses import Response

from ...core.errors import EchoslideError
from ...core.records.open_case import OpenCase
from ...core.reports.export import EXPORTS, File, export, formats
from ...core.reports.report import Chart
from ...core.reports.tools import report_of
from ..server.access import user
from ..viewer import pictures
from . import actions, inputs
from .bench import Bench
from .text import errors_shown

BURNT_IN = "Text burnt into the pixels, such as a name, stays in exported pictures unless you use Hide text."


def buttons(bench: Bench[Any]) -> None:
    st.button(
        "Report", key=f"{bench.id}-report", on_click=actions.on_press(_ask, bench, "pdf"), help=_report_help(bench)
    )
    more = st.popover("Export", key=f"{bench.id}-exports", on_change="rerun")
    if not more.open:
        return
    with more:
        binding = inputs.bound(bench, "identifiers", bench.identifiers, lambda on: setattr(bench, "identifiers", on))
        st.checkbox("Identifiers in exports", **binding)
        with st.container(horizontal=True, gap="xsmall"):
            for kind in formats(report_of(bench.case)):
                st.button(EXPORTS[kind].title, key=f"{bench.id}-{kind}", on_click=actions.on_press(_ask, bench, kind))
        st.caption(BURNT_IN)


def _report_help(bench: Bench[Any]) -> str:
    if bench.identifiers:
        return "A PDF, with the patient's identifiers."
    return f"A PDF. It names the patient only if you tick that under Export. {BURNT_IN}"


def _ask(bench: Bench[Any], kind: str) -> None:
    bench.require_as_seen()
    if bench.opened.pending:
        raise EchoslideError("This case is still being read. Ask again once that is done.")
    bench.wanted_export = kind


def deliver(bench: Bench[Any]) -> None:
    """The wish stays until the download has started, since a click may end this run first."""
    if bench.wanted_export:
        with errors_shown():
            file = export(report_of(bench.case), Chart.of(bench.case), bench.wanted_export, bench.identifiers)
            hand_over(file, [bench.opened], bench.identifiers)
        bench.wanted_export = None


def hand_over(file: File, cases: Sequence[OpenCase[Any]], named: bool) -> None:
    """The audit trail gets an entry for each case in it. If someone was erased while it was made, it is refused."""
    for opened in cases:
        opened.note_export(user(), file.name, named)
    pictures.download(file.name, lambda: Response(file.content, media_type="application/octet-stream"))
