"""Identify, verify and enrol."""

import streamlit as st

from ...core.models import cards
from ...core.records.registry import Registry
from ...core.reports.report import counted
from ...core.review.patient import Patient
from ...core.thyroid.case import LobeScan, ThyroidCase
from ...core.thyroid.identify import Matcher, Search
from ..server import records
from ..server.access import user
from ..viewer import pictures
from ..workbench.bench import Bench
from ..workbench.text import errors_shown, plain
from . import people

_MATCHERS: dict[Matcher, str] = {
    "best": "Learned matcher",
    "map": "The paper's MAP",
    "knn": "The paper's k-NN",
    "ks": "The paper's Kolmogorov-Smirnov",
    "kl": "The paper's Kullback-Leibler",
}
_JOBS = ("Identify", "Verify", "Enrol", "People")
_RATES = ("Right person first of ten", "Enrolled people matched", "Strangers given a name")


def of(scan: LobeScan) -> Registry:
    """Simulated scans go to a throw-away registry of the visitor's own, and never meet real records."""
    return records.throwaway() if scan.picture.still.simulated else records.registry()


def show(bench: Bench[ThyroidCase], scan: LobeScan) -> None:
    """Verify and Enrol act on the case's one patient. Their buttons are keyed to the case as it is drawn."""
    patient, registry = bench.case.patient, of(scan)
    as_drawn = f"{bench.id}-{scan.picture.number}-{len(bench.case.decisions)}"
    job = st.segmented_control(
        "Registry", _JOBS, default=_JOBS[0], required=True, key="thyroid-job", label_visibility="collapsed"
    )
    if job == "People":
        people.enrolled(registry)
    elif job == "Identify":
        with st.container(horizontal=True, gap="xsmall", wrap=False):
            method = st.selectbox(
                "Matcher", list(_MATCHERS), format_func=_MATCHERS.__getitem__, label_visibility="collapsed"
            )
            asked = st.button("Search the registry", type="primary")
        if asked:
            _result(registry, scan, registry.identify(scan.captured()[1], user(), method))
    elif not patient.named:
        st.info("Give the patient's name or ID at the top first.")
    elif job == "Verify":
        if st.button(plain(f"Check against {patient.label}"), key=f"verify-{as_drawn}", type="primary"):
            _result(registry, scan, registry.verify(patient, scan.captured()[1], user()))
    else:
        _enrol(registry, scan, patient, as_drawn)
    if scan.picture.still.simulated:
        st.caption("This sample uses a throw-away registry of simulated people, apart from real records.")


def _enrol(registry: Registry, scan: LobeScan, patient: Patient, as_drawn: str) -> None:
    with st.form(f"enrol-{as_drawn}", border=False, clear_on_submit=True):
        consent = st.checkbox("This person consents to a biometric template and a picture of the lobe being stored")
        if not st.form_submit_button(plain(f"Enrol {patient.label}"), type="primary"):
            return
    done = registry.enrol(patient, *scan.captured(), consent, user())
    st.success(plain(f"Enrolled {done.person}, who now has {counted(done.scans, 'scan')}."))
    for warning in done.warnings:
        st.warning(plain(warning))


def _result(registry: Registry, scan: LobeScan, search: Search) -> None:
    if search.person:
        st.success(f"**Suggested match: {plain(search.person)}.** {search.reason}")
    else:
        st.info(f"**{'No match' if search.decision == 'no_match' else 'Cannot assess'}.** {plain(search.reason)}")
    if not search.candidates:
        return
    columns = st.columns(4, gap="xsmall")
    with columns[0]:
        pictures.show(scan.captured()[0].pixels, "This scan")
    for rank, (column, candidate) in enumerate(zip(columns[1:], search.candidates, strict=False), 1):
        with column, errors_shown():
            lobe = registry.lobe(candidate.person, candidate.digest)
            pictures.show(lobe.pixels, f"{rank}. {candidate.person}, score {candidate.score:.1f}")
    if search.threshold is not None:
        measured = cards.figures("matcher")
        rates = "; ".join(
            f"{name.lower()} {f['value']:.0%} ({f['low']:.0%} to {f['high']:.0%})"
            for name in _RATES
            if (f := measured.get(name))
        )
        basis = (
            f"Measured on {measured[_RATES[0]]['cases']}: {rates}. "
            if rates
            else "This matcher has not been evaluated. "
        )
        st.caption(
            f"A match needs a score of {search.threshold:.1f}. {basis}"
            "The rates come from nodule outlines within one visit: lobes and later visits are unvalidated."
        )
