"""Starting a search, a check of the patient or an enrolment, each with all of the case's lobes."""

import streamlit as st

from ...core.errors import EchoslideError
from ...core.records.registry import Registry
from ...core.reports.report import counted
from ...core.review.pictures import CasePicture
from ...core.thyroid.case import ThyroidCase
from ...core.thyroid.identify import Matcher
from ..server import records
from ..server.access import user
from ..workbench import actions
from ..workbench.bench import Bench
from ..workbench.text import plain
from . import people
from .comparison import Comparison, Job

_MATCHERS: dict[Matcher, str] = {
    "best": "Learned matcher",
    "map": "The paper's MAP",
    "knn": "The paper's k-NN",
    "ks": "The paper's Kolmogorov-Smirnov",
    "kl": "The paper's Kullback-Leibler",
}


def registry_for(simulated: bool) -> Registry:
    """Simulated scans go to a throw-away registry of the visitor's own, and never meet real records."""
    return records.throwaway() if simulated else records.registry()


def show(bench: Bench[ThyroidCase], picture: CasePicture) -> None:
    simulated, patient, by = picture.still.simulated, bench.case.patient, user()
    registry = registry_for(simulated)

    def start(job: Job, method: Matcher = "best") -> None:
        """A name that the same click has just entered is taken, and the next screen says whom it acts on."""
        bench.require_at_rest()
        case = bench.case
        if any(each.still.simulated != simulated for each in case.pictures.values()):
            raise EchoslideError("This case mixes a sample with real scans. Remove one kind first.")
        if job != "search" and not case.patient.named:
            raise EchoslideError("Give the patient's name or ID at the top first.")
        bench.comparison = Comparison.start(job, case, registry, by, method)

    outlined = sum(lobe.outline is not None for lobe in bench.case.lobes.values())
    if outlined:
        st.markdown(f"With this case's {counted(outlined, 'outlined lobe')}:")
    else:
        st.info("Outline a lobe first.")
    with st.container(horizontal=True, gap="xsmall", wrap=False):
        method = st.selectbox(
            "Matcher", list(_MATCHERS), format_func=_MATCHERS.__getitem__, label_visibility="collapsed"
        )
        search = actions.on_press(start, "search", method)
        st.button(
            "Search the registry", key=f"{bench.id}-search", on_click=search, type="primary", disabled=not outlined
        )
    with st.container(horizontal=True, gap="xsmall"):
        jobs: dict[Job, str] = {"verify": "Verify", "enrol": "Enrol…"}
        for job, label in jobs.items():
            st.button(label, key=f"{bench.id}-{job}", on_click=actions.on_press(start, job), disabled=not outlined)
    whom = patient.label if patient.named else "the patient named at the top"
    st.caption(plain(f"Verify and Enrol act on {whom}. Enrol shows the closest people before it stores anything."))
    if simulated:
        st.caption("This sample uses a throw-away registry of simulated people, apart from real records.")
    people.enrolled(registry)
