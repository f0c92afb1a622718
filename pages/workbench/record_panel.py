"""The case's note, and the log of its decisions."""

from typing import Any

import streamlit as st

from ...core.reports.formats.tables import log_rows
from ...core.reports.report import counted, moment
from ...core.review.edits import LONGEST_NOTE, SetNote
from . import inputs
from .bench import Bench
from .text import plain

TAB = "Note and log"
_MOST_LINES = 200


def show(bench: Bench[Any]) -> None:
    def written(text: str) -> None:
        if text.strip() != bench.case.note:
            bench.decide(SetNote(text.strip()))

    st.text_area("Note for the report", max_chars=LONGEST_NOTE, **inputs.bound(bench, "note", bench.case.note, written))
    log = bench.case.log()
    newest = log_rows(reversed(log[-_MOST_LINES:]), named=True)
    st.caption(f"{counted(len(log), 'step')}, newest first. Times are UTC, and the JSON export has them all.")
    lines = [
        f"- {plain(' '.join(row['change'].split()))} :gray[{plain(row['by'])}, {moment(row['at'])}]" for row in newest
    ]
    st.markdown("\n".join(lines))
