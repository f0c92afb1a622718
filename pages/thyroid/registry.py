"""Identify, verify and enrol."""

from typing import get_args

import streamlit as st

from ...core.imaging.scan import Side
from ...core.models import cards
from ...core.records.registry import Registry
from ...core.thyroid.case import ThyroidCase
from ...core.thyroid.identify import Matcher, Search
from ...core.thyroid.template import Plane
from ..server import records
from ..server.access import user
from ..viewer import pictures
from ..workbench import keeping
from ..workbench.text import counted, errors_shown, plain
from ..workbench.work import Work
from . import people

_MATCHERS: dict[Matcher, str] = {
    "best": "Learned matcher",
    "map": "The paper's MAP",
    "knn": "The paper's k-NN",
    "ks": "The paper's Kolmogorov-Smirnov",
    "kl": "The paper's Kullback-Leibler",
}
_RATES = ("Right person first of ten", "Enrolled people matched", "Strangers given a name")


def of(case: ThyroidCase) -> Registry:
    """Simulated scans go to a throw-away registry of the visitor's own, and never meet real records."""
    return records.throwaway() if case.scan.simulated else records.registry()


def actions(work: Work[ThyroidCase | None], case: ThyroidCase) -> None:
    with st.container(horizontal=True):
        side = st.segmented_control("Lobe", get_args(Side), default=case.side, key=work.key("side"))
        plane = st.segmented_control("Plane", get_args(Plane), default=case.plane, key=work.key("plane"))
    work.follow(side=side, plane=plane)
    if case.plane == "longitudinal":
        st.caption("The outline has been tested on transverse lobes only.")
    if case.scan.simulated:
        st.caption("This sample uses a throw-away registry of simulated people, apart from real records.")
    identify, verify, enrol, listing = st.tabs(
        ["Identify", "Verify", "Enrol", "People"], key="thyroid-action", on_change="rerun"
    )
    with errors_shown():
        registry = of(case)
        if identify.open:
            with identify:
                method = st.selectbox(
                    "Matcher", list(_MATCHERS), format_func=_MATCHERS.__getitem__, label_visibility="collapsed"
                )
                if st.button("Search the registry", type="primary"):
                    _result(registry, case, registry.identify(case.captured[1], user(), method))
        if verify.open:
            with verify:
                key = work.key(f"claimed-{work.chart.person}")
                person = st.text_input("Is this scan from", work.chart.person, key=key, placeholder="Name or number")
                if st.button("Check", type="primary"):
                    _result(registry, case, registry.verify(person, case.captured[1], user()))
        if enrol.open:
            with enrol:
                _enrol(work, registry, case)
        if listing.open:
            with listing:
                people.enrolled(registry)


def _enrol(work: Work[ThyroidCase | None], registry: Registry, case: ThyroidCase) -> None:
    with st.form(work.key("enrol"), border=False):
        person = st.text_input("Name or number", work.chart.person, help="A known name adds this scan to that person.")
        consent = st.checkbox("This person consents to a biometric template and a picture of the lobe being stored")
        if not st.form_submit_button("Enrol", type="primary"):
            return
    done = registry.enrol(person, *case.captured, consent, user())
    keeping.suggest_person(work, done.person)
    st.success(plain(f"Enrolled {done.person}, who now has {counted(done.scans, 'scan')}."))
    for warning in done.warnings:
        st.warning(plain(warning))


def _result(registry: Registry, case: ThyroidCase, search: Search) -> None:
    if search.person:
        st.success(f"**Suggested match: {plain(search.person)}.** {search.reason}")
    else:
        st.info(f"**{'No match' if search.decision == 'no_match' else 'Cannot assess'}.** {plain(search.reason)}")
    if not search.candidates:
        return
    columns = st.columns(4, gap="xsmall")
    with columns[0]:
        pictures.show(case.captured[0].pixels, "This scan")
    for rank, (column, candidate) in enumerate(zip(columns[1:], search.candidates, strict=False), 1):
        with column:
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
