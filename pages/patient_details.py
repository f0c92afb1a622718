"""Correct a patient's name, ID or birth date on record."""

import streamlit as st

from ..core.records import audit
from ..core.records.patients import PatientRecord
from ..core.review.patient import LONGEST_NAME, Patient, tidy
from ..core.review.typed import parse_date
from .server import records
from .server.access import user
from .workbench.text import errors_shown


@st.dialog("Correct the patient's details")
def dialog(record: PatientRecord) -> None:
    """Bound to the record as it was when this opened."""
    patient = record.patient
    with st.form(f"correct-{record.key}", border=False):
        name = st.text_input("Name", patient.name, max_chars=LONGEST_NAME, autocomplete="off")
        number = st.text_input("ID", patient.id, max_chars=LONGEST_NAME, autocomplete="off")
        born = st.text_input("Born", str(patient.birth_date or ""), placeholder="YYYY-MM-DD", autocomplete="off")
        st.caption("Lists, enrolments and the audit trail follow. A saved revision keeps what it was saved with.")
        wanted = st.form_submit_button("Correct the record", type="primary")
    with errors_shown():
        if wanted:
            audit.correct_patient(records.store(), user(), Patient(tidy(name), tidy(number), parse_date(born)), record)
            st.rerun()
