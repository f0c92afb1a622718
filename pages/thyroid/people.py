"""List the people enrolled, and erase one."""

import streamlit as st

from ...core.records import patients
from ...core.records.erasure import forget
from ...core.records.patients import PatientRecord
from ...core.records.registry import Registry
from ...core.records.store import Store
from ...core.reports.report import counted
from ...core.review.patient import Patient
from ..server.access import user
from ..workbench.bench import open_cases
from ..workbench.text import plain


def enrolled(registry: Registry) -> None:
    entries = registry.snapshot().entries
    keys = {entry.key for entry in entries}
    st.caption(f"{counted(len(keys), 'person', 'people')} enrolled.")
    rows = [
        {"Person": e.person, "Lobe": e.view.side or "", "Plane": e.view.plane or "", "Consent": e.consent["at"][:10]}
        for e in entries
    ]
    if rows:
        st.dataframe(rows, hide_index=True)
    if user().administrator:
        erasure(registry.store, [record for record in patients.everyone(registry.store) if record.key in keys])


def erasure(store: Store, records: list[PatientRecord]) -> None:
    if erased := st.session_state.pop("erased", None):
        st.success(plain(f"Erased {erased}."))
    by_label = {record.patient.label: record for record in records}
    label = st.selectbox("Erase a person", list(by_label), index=None) if records else None
    if label is None:
        return
    # The key names the record, so a press that was meant for someone else finds no button.
    record = by_label[label]
    if st.button(plain(f"Erase all that is held on {label}, for good"), key=f"erase-{record.key}"):
        _erase(store, record.patient)
        st.session_state["erased"] = label
        st.rerun()


def _erase(store: Store, patient: Patient) -> None:
    """Their open cases are closed first, or a draft would bring them back."""
    user().require_administrator("erase a person")
    for opened in open_cases():
        if opened.store is store and opened.case.patient.is_same(patient):
            opened.close()
    forget(store, patient, user())
