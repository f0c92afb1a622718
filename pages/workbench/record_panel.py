"""The case's note, and the log of its decisions."""

from typing import Any

import streamlit as st

from ...core.errors import EchoslideError
from ...core.reports.formats.tables import log_rows
from ...core.reports.report import counted, moment
from ...core.review.edits import LONGEST_NOTE, SetNote
from . import inputs
from .bench import Bench
from .text import plain

TAB = "Note and log"
_MOST_LINES = 200


def show(bench: Bench[Any]) -> None:
    seen = bench.case.note

    def written(text: str) -> None:
        nonlocal seen
        text, current = text.strip(), bench.opened.case.note
        if current != seen:  # written in another tab, and neither is to be lost
            text = f"{current}\n{text}".strip()
        if len(text) > LONGEST_NOTE:
            raise EchoslideError(f"A note can have up to {LONGEST_NOTE} characters, and that has {len(text)}.")
        if text != current:
            bench.decide(SetNote(text))
        seen = text

    st.text_area("Note for the report", **inputs.bound(bench, "note", seen, written))
    log = bench.case.log()
    newest = log_rows(reversed(log[-_MOST_LINES:]), named=True)
    st.caption(f"{counted(len(log), 'step')}, newest first. Times are UTC, and the JSON export has them all.")
    lines = [
        f"- {plain(' '.join(row['change'].split()))} :gray[{plain(row['by'])}, {moment(row['at'])}]" for row in newest
    ]
    st.markdown("\n".join(lines))
