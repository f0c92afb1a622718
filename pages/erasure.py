"""Choose a person, and erase them."""

import contextlib
from collections.abc import Mapping, Sequence

import streamlit as st

from ..core.records import erasure, patients
from ..core.reports.report import counted
from ..core.review.patient import Patient
from .server import records
from .server.access import user
from .server.visitors import holdings
from .workbench.text import errors_shown, plain


def panel(people: Sequence[Patient]) -> None:
    """Wherever it is shown, it acts on the real records."""
    if done := st.session_state.pop("erased", None):
        st.success(plain(done))
    by_label = {patient.label: patient for patient in people}
    label = st.selectbox("Erase a person", list(by_label), index=None) if people else None
    if label is None:
        return
    # The keys name the person, so a press that was meant for someone else finds no button.
    patient = by_label[label]
    name = records.store().key.tag(patient.identity)
    if alike := erasure.lookalikes(records.store(), patient, user()):
        st.markdown("These may be the same person. Those that are ticked are erased too.")
    also = {
        each.person.handle: st.checkbox(plain(str(each)), each.likely, key=f"also-{name}-{each.person.handle}")
        for each in alike
    }
    with errors_shown():
        if st.button(plain(f"Erase all that is held on {label}, for good"), key=f"erase-{name}"):
            state = st.session_state
            whom = [label, *(each.person.patient.label for each in alike if also[each.person.handle])]
            state["erased"] = f"Erased {' and '.join(whom)}: {_erase(patient, also)}."
            st.rerun()


def _erase(patient: Patient, also: Mapping[str, bool]) -> str:
    """From the registry that samples use as well, since a real name can be typed there. Says what went."""
    real, throwaway, results = records.store(), holdings().throwaway, []
    with contextlib.suppress(patients.Unknown):
        results.append(erasure.forget(real, patient, user(), also))
    if throwaway and throwaway.store is not real:
        with contextlib.suppress(patients.Unknown):
            results.append(erasure.forget(throwaway.store, patient, user(), False))
    if not results:
        raise patients.Unknown
    totals = {what: sum(result[f"{what}s_erased"] for result in results) for what in ("scan", "case", "draft")}
    parts = [counted(total, what) for what, total in totals.items()]
    if studies := sum(result["studies_erased"] for result in results):
        parts.append(counted(studies, "received study", "received studies"))
    return ", ".join(parts)
