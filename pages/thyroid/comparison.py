"""The case's lobes beside those of enrolled people, large: after a search, and before an enrolment."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import streamlit as st

from ...core.errors import EchoslideError
from ...core.models import cards
from ...core.records.enrolled import Entry, Snapshot
from ...core.records.registry import Enrolment, Registry
from ...core.records.users import User
from ...core.reports.report import counted
from ...core.review.edits import SetPatient
from ...core.thyroid.case import ThyroidCase
from ...core.thyroid.enrolment import Preview
from ...core.thyroid.identify import Candidate, Matcher, Search
from ...core.thyroid.odds import odds_text, strengths
from ...core.thyroid.template import Capture, Template
from ..viewer import pictures
from ..workbench import actions
from ..workbench.bench import Bench
from ..workbench.text import errors_shown, plain

Job = Literal["search", "verify", "enrol"]

_SHOWN = 3
_HEIGHT = "max(200px, min(42vh, 30vw))"
_RATES = ("Right person first of ten", "Enrolled people matched", "Strangers given a name")


@dataclass(eq=False)
class Comparison:
    """It holds for the case exactly as it was. Any change, such as another name, ends it."""

    job: Job
    case: ThyroidCase
    registry: Registry
    by: User
    captures: list[Capture]
    left_out: list[str]
    found: tuple[Search, Snapshot] | None = None
    done: Enrolment | None = None
    id: str = field(default_factory=lambda: secrets.token_hex(4))

    @classmethod
    def start(cls, job: Job, case: ThyroidCase, registry: Registry, by: User, method: Matcher) -> "Comparison":
        made = cls(job, case, registry, by, *case.captures())
        if job == "search":
            made.found = registry.identify(made.templates, by, method)
        elif job == "verify":
            made.found = registry.verify(case.patient, made.templates, by)
        else:
            registry.note_preview(case.patient, by)
        return made

    @property
    def templates(self) -> list[Template]:
        return [capture.template for capture in self.captures]

    def holds_for(self, case: ThyroidCase) -> bool:
        return case.decisions == self.case.decisions

    @property
    def names_someone_gone(self) -> bool:
        """Whether a scan that it shows has since been removed, or its person erased or renamed."""
        if self.found is None:
            return False
        search, snapshot = self.found
        now = {entry.number: entry for entry in self.registry.snapshot().entries}
        return any(now.get(entry.number) != entry for entry in (snapshot.entries[c.entry] for c in search.candidates))


def show(bench: Bench[ThyroidCase]) -> bool:
    """Whether there was one to draw."""
    shown: Comparison | None = bench.comparison
    if shown is None or not shown.holds_for(bench.case) or shown.names_someone_gone or bench.wanted_export:
        bench.comparison = None
        return False
    with st.container(key="comparison", gap="xsmall"):
        if shown.found:
            _result(bench, shown, *shown.found)
        elif shown.done:
            _enrolled(bench, shown.done)
        else:
            try:
                _before_enrolling(bench, shown, *shown.registry.preview(shown.case.patient, shown.templates))
            except EchoslideError as error:
                st.error(plain(str(error)), icon=":material/error:")
                _leave(bench, "Back to the case")
    return True


def _leave(bench: Bench[ThyroidCase], label: str) -> None:
    st.button(label, key=f"{bench.id}-leave", on_click=actions.on_press(setattr, bench, "comparison", None))


def _side_by_side(shown: Comparison, snapshot: Snapshot, listed: Sequence[tuple[Candidate, str]]) -> None:
    """Each of the case's scans that is closest to someone, and then those people."""
    for fault in shown.left_out:
        st.warning(plain(fault))
    probes = list(dict.fromkeys(candidate.probe for candidate, _ in listed)) or range(len(shown.captures))
    columns = iter(st.columns(max(len(probes) + len(listed), 2), gap="xsmall"))
    for probe in probes:
        lobe, template = shown.captures[probe]
        with next(columns):
            pictures.show(lobe.pixels, template.view.title, _HEIGHT)
            st.markdown("**This case**")
        for candidate, strength in listed:
            if candidate.probe == probe:
                entry = snapshot.entries[candidate.entry]
                with next(columns):
                    with errors_shown():
                        caption = f"{entry.view.title}, enrolled {entry.consent['at'][:10]}"
                        pictures.show(shown.registry.lobe(entry).pixels, caption, _HEIGHT)
                    st.markdown(f"**{plain(candidate.person)}**  \n:small[{plain(strength)}]")


def _result(bench: Bench[ThyroidCase], shown: Comparison, search: Search, snapshot: Snapshot) -> None:
    patient = shown.case.patient
    with st.container(horizontal=True, vertical_alignment="center", key="verdict"):
        if search.person is None:
            verdict = "No match" if search.decision == "no_match" else "Cannot assess"
            against = (
                f" against {plain(patient.label)}" if shown.job == "verify" and search.decision == "no_match" else ""
            )
            st.info(f"**{verdict}{against}.** {plain(search.reason)}")
        elif patient.named and shown.registry.label_of(patient) != search.person:
            names = f"Suggested match: {plain(search.person)}, but this case is of {plain(patient.label)}."
            st.warning(f"**{names}** {plain(search.reason)}")
        else:
            st.success(f"**Suggested match: {plain(search.person)}.** {plain(search.reason)}")
            confirm = actions.on_press(_confirm, bench, shown, snapshot.entries[search.candidates[0].entry])
            st.button("Confirm, and see their cases", key=f"{shown.id}-confirm", on_click=confirm, type="primary")
        _leave(bench, "Back to the case")
    _side_by_side(shown, snapshot, list(zip(search.candidates, strengths(search), strict=True))[:_SHOWN])
    if search.threshold is not None:
        _basis()


def _confirm(bench: Bench[ThyroidCase], shown: Comparison, match: Entry) -> None:
    if bench.comparison is not shown or not shown.holds_for(bench.opened.case):
        raise EchoslideError("The case had changed, so nothing was done. Search again.")
    patient = shown.registry.confirm(match, shown.by)
    if patient != bench.case.patient:
        bench.decide(SetPatient(patient))
    bench.comparison, bench.beside = None, True


def _basis() -> None:
    measured = cards.figures("matcher")
    rates = [
        f"{n.lower()} {f['value']:.0%} ({f['low']:.0%} to {f['high']:.0%})" for n in _RATES if (f := measured.get(n))
    ]
    basis = "This matcher has not been evaluated."
    if rates:
        basis = f"Measured on {measured[_RATES[0]]['cases']} within one visit: {'; '.join(rates)}."
    st.caption(
        "The odds weigh that person against one stranger, so a large registry holds some likenesses by chance. "
        f"{basis} Lobes and later visits are unvalidated."
    )


def _before_enrolling(bench: Bench[ThyroidCase], shown: Comparison, preview: Preview, snapshot: Snapshot) -> None:
    patient = shown.case.patient

    def enrol() -> None:
        if shown.done:  # a second press
            return
        if bench.comparison is not shown or not shown.holds_for(bench.opened.case):
            raise EchoslideError("The case had changed, so nothing was stored. Press Enrol again.")
        shown.done = shown.registry.enrol(patient, shown.captures, consent, shown.by, preview.concerns)

    if not preview.new:
        st.info(plain(f"{patient.label} has all of these scans already, so there is nothing to store."))
    elif preview.concerns:
        alert = st.error if any(concern.grave for concern in preview.concerns) else st.warning
        alert(f"**Look before you store.** {plain(' '.join(concern.text for concern in preview.concerns))}")
    else:
        st.info("**Nothing is stored yet.** Nobody else who is enrolled looks alike.")
    listed = [(each, odds_text(each.score)) for each in (preview.own, *preview.others) if each]
    _side_by_side(shown, snapshot, listed[:_SHOWN])
    if not preview.new:
        _leave(bench, "Back to the case")
        return
    scans = counted(len(preview.new), "new scan")
    consent = st.checkbox(
        plain(f"{patient.label} consents to a biometric template and a picture of the lobe being stored, from {scans}"),
        key=f"{shown.id}-consent",
    )
    as_warned = f"{shown.id}-{hash(preview.concerns)}"
    heeded = not preview.concerns or st.checkbox("I have compared the pictures and checked who this is", key=as_warned)
    with st.container(horizontal=True):
        label = plain(f"Enrol {patient.label}")
        press = actions.on_press(enrol)
        st.button(label, key=f"{as_warned}-enrol", on_click=press, type="primary", disabled=not (consent and heeded))
        _leave(bench, "Cancel")


def _enrolled(bench: Bench[ThyroidCase], done: Enrolment) -> None:
    stored = f"Enrolled {done.person}, who now has {counted(done.scans, 'scan')}."
    st.success(plain(f"{stored} A wrong one can be removed under Identity."))
    _leave(bench, "Back to the case")
