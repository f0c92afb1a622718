"""The audit trail, the clinic's settings, patients' details, erasure and backup."""

import streamlit as st

from ..core.records import audit
from ..core.records.erasure import everyone
from ..core.records.patients import PatientRecord
from ..core.reports.report import moment
from . import backup, clinic, erasure, patient_details
from .server import records
from .server.access import user

_MOST_LISTED = 1000


def page() -> None:
    audit.require_administrator(records.store(), user(), "open this page")
    left, right = st.columns([3, 2], gap="medium")
    with right:
        st.subheader("Reports", anchor=False)
        clinic.reports()
        st.subheader("Archives", anchor=False)
        clinic.archives()
        people = everyone(records.store(), user())
        st.subheader("Erasure", anchor=False)
        st.caption("Removes a person's templates, cases, drafts and received studies. Earlier backups still hold them.")
        erasure.panel([person.patient for person in people])
        _correction(
            {person.patient.label: PatientRecord(person.key, person.patient) for person in people if person.key}
        )
        st.subheader("Backup", anchor=False)
        backup.panel()
    with left:
        st.subheader("Audit trail", anchor=False)
        trail = audit.trail(records.store(), user(), _MOST_LISTED)
        titles = {"at": "UTC", "by": "By", "action": "Action", "person": "Person", "what": "Detail"}
        rows = [entry | {"at": entry["at"] and moment(entry["at"])} for entry in trail]
        st.dataframe(rows, hide_index=True, column_config=titles)
        if len(trail) == _MOST_LISTED:
            st.caption(f"The newest {_MOST_LISTED}. `echoslide audit` gives all.")


def _correction(by_label: dict[str, PatientRecord]) -> None:
    if not by_label:
        return
    st.subheader("Patients' details", anchor=False)
    label = st.selectbox("Correct a person's details", list(by_label), index=None)
    if label and st.button("Correct patient", key=f"details-of-{by_label[label].key}"):
        patient_details.dialog(by_label[label])
