"""The report and the other exports of the open case."""

from collections.abc import Sequence
from typing import Any

import streamlit as st
from starlette.responses import Response

from ...core.records import clinic
from ...core.records.open_case import OpenCase
from ...core.reports.export import EXPORTS, File, export, formats
from ...core.reports.formats.overlay import for_print
from ...core.reports.report import Chart, Report
from ...core.reports.tools import report_of
from ..server.access import user
from ..viewer import pictures
from . import actions, inputs
from .bench import Bench
from .text import errors_shown

BURNT_IN = (
    "Without identifiers, the area round an ultrasound scan's echoes is blanked automatically. This can miss text, "
    "above all on or near the echoes or in a photograph of a screen. Text in an H&E picture stays. "
    "Check each picture, and cover what is left with Hide text."
)
_PREVIEW_PX, _MOST_PREVIEWS = 420, 4


def buttons(bench: Bench[Any]) -> None:
    st.button(
        "Report", key=f"{bench.id}-report", on_click=actions.on_press(ask, bench, "pdf"), help=_report_help(bench)
    )
    more = st.popover("Export", key=f"{bench.id}-exports", on_change="rerun")
    if not more.open:
        return
    with more:
        binding = inputs.bound(bench, "identifiers", bench.identifiers, lambda on: setattr(bench, "identifiers", on))
        st.checkbox("Identifiers in exports", **binding)
        report = report_of(bench.case).for_export(bench.identifiers)
        with st.container(horizontal=True, gap="xsmall"):
            for kind in formats(report):
                st.button(EXPORTS[kind].title, key=f"{bench.id}-{kind}", on_click=actions.on_press(ask, bench, kind))
        st.caption(BURNT_IN)
        _preview(report)


def _preview(report: Report) -> None:
    """Every blanked picture is shown, since nowhere else can she see what the blanking missed."""
    shown = [view for index, view in enumerate(report.views) if view.echoes_only or index < _MOST_PREVIEWS]
    with st.container(horizontal=True, gap="xsmall"):
        for view in shown:
            with st.container(width=_PREVIEW_PX if len(shown) == 1 else _PREVIEW_PX // 2):
                pictures.show(for_print(view, _PREVIEW_PX), f"{view.title}, as it will go out")
    if more := len(report.views) - len(shown):
        st.caption(f"And {more} more, not shown here. Nothing in them is blanked automatically.")


def _report_help(bench: Bench[Any]) -> str:
    if bench.identifiers:
        return "A PDF, with the patient's identifiers."
    return "A PDF without identifiers. Export shows what will go out. Send has the one for the patient's record."


def ask(bench: Bench[Any], kind: str, named: bool = False) -> None:
    bench.require_at_rest()
    bench.wanted_export = (kind, named or bench.identifiers)


def chart_of(bench: Bench[Any]) -> Chart:
    return Chart.of(bench.case, clinic.read(bench.opened.store).heading)


def deliver(bench: Bench[Any]) -> None:
    """The wish stays until the download has started, since a click may end this run first."""
    if bench.wanted_export:
        with errors_shown():
            kind, named = bench.wanted_export
            hand_over(export(report_of(bench.case), chart_of(bench), kind, named), [bench.opened], named)
        bench.wanted_export = None


def hand_over(file: File, cases: Sequence[OpenCase[Any]], named: bool) -> None:
    """The audit trail gets an entry for each case in it. If someone was erased while it was made, it is refused."""
    for opened in cases:
        opened.note_export(user(), file.name, named)
    pictures.download(file.name, lambda: Response(file.content, media_type="application/octet-stream"))
