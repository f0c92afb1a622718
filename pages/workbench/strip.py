"""The strip on top: the patient, the date, where the case stands, and Save, Sign and Report."""

from dataclasses import replace
from datetime import date, timedelta
from typing import Any

import streamlit as st

from ...core.errors import EchoslideError
from ...core.records.open_case import SaveState
from ...core.reports.report import moment
from ...core.review.edits import SetExamDate, SetPatient
from ...core.review.patient import tidy
from ...core.review.typed import parse_date
from ..server.policy import policy
from . import actions, exports, filing, inputs, signing
from .bench import Bench
from .text import plain
from .workspace import workspace

_DATE = "YYYY-MM-DD"


def show(bench: Bench[Any], state: SaveState) -> None:
    with st.container(key="strip", horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        _patient(bench)
        st.markdown(f"{_signature(bench)}  \n:small[{plain(_kept(bench, state))}]", width="stretch")
        st.button("Save", key=f"{bench.id}-save", on_click=actions.on_press(bench.save))
        sign = actions.on_press(signing.sign, bench, policy().owner_only)
        st.button("Sign", key=f"{bench.id}-sign", on_click=sign, type="primary")
        exports.buttons(bench)
        filing.button(bench, state)
        close = actions.on_press(workspace().open, bench.case.tool, [])
        st.button("New case", key=f"{bench.id}-close", on_click=close, help="Unsaved work is kept under Cases.")


def _patient(bench: Bench[Any]) -> None:
    def set_patient(**details: Any) -> None:
        known = bench.opened.case.patient  # the other details may have been corrected in another tab
        if (patient := replace(known, **details)) != known:
            bench.decide(SetPatient(patient))

    def set_exam_date(text: str) -> None:
        if (day := _past_date(text)) != bench.case.exam_date:
            bench.decide(SetExamDate(day))

    patient = bench.case.patient
    boxes = (
        ("Patient's name", 170, None, patient.name, lambda text: set_patient(name=tidy(text))),
        ("Patient's ID", 100, None, patient.id, lambda text: set_patient(id=tidy(text))),
        ("Born", 112, _DATE, patient.birth_date, lambda text: set_patient(birth_date=_past_date(text))),
        ("Examined", 112, _DATE, bench.case.exam_date, set_exam_date),
    )
    for label, width, placeholder, value, action in boxes:
        binding = inputs.bound(bench, label, str(value or ""), action)
        st.text_input(label, placeholder=placeholder, autocomplete="off", width=width, **binding)


def _past_date(text: str) -> date | None:
    day = parse_date(text)
    if day and day > date.today() + timedelta(days=1):  # her time zone may be ahead of the server's
        raise EchoslideError(f"{day} is in the future.")
    return day


def _signature(bench: Bench[Any]) -> str:
    if signature := bench.case.signature:
        return f":green-badge[Signed] :small[{plain(f'by {bench.case.signer}, {moment(signature.at)} UTC')}]"
    return ":orange-badge[Draft]"


def _kept(bench: Bench[Any], state: SaveState) -> str:
    origin = bench.opened.origin
    if origin is None:
        return "Not saved. Kept under Cases." if bench.case.worked_on and not bench.opened.draft_error else "Not saved."
    if state == "deleted":
        return f"Case {origin.target.id} has been deleted."
    if state != "saved":
        return f"Case {origin.target.id} has steps that are not saved."
    if origin.revision != origin.target.revision:
        return f"Earlier revision {origin.revision} of case {origin.target.id}."
    return f"Saved as case {origin.target.id}, revision {origin.revision}."
