"""What needs the user's attention before the findings do: long work, failures, and doubts about the patient."""

from typing import Any

import streamlit as st

from ...core.records import audit, inbox, patients
from ...core.records.intake import About, Doubt, add_scans
from ...core.records.open_case import SaveState
from ...core.reports.report import counted
from ...core.review.edits import SetPatient
from ...core.review.patient import Patient
from . import actions, filing, signing, uploads
from .bench import Bench
from .text import plain

POLL_SECONDS = 0.4
_MOST_FAILURES_SHOWN = 5
_DOUBTS: dict[About, tuple[str, str]] = {
    "patient": ("{cause} Is it the same patient?", "Same patient: add it"),
    "stain": ("{name}: {cause}", "It is H&E: add it"),
}


def show(bench: Bench[Any], state: SaveState, busy: bool) -> None:
    """`busy` is whether long work was going on when the page took the case."""
    if busy:
        st.fragment(_progress, run_every=POLL_SECONDS)(bench)
    failures(bench)
    signing.ask_name(bench)
    filing.outcomes(bench, state)
    if not (busy or bench.doubts):
        _more_in_the_inbox(bench)
    if bench.doubts:
        _doubt(bench, bench.doubts[0])
    if error := bench.opened.draft_error:
        st.error(plain(f"Your work is not being kept as a draft. {error}"), icon=":material/error:")
        st.button("Close it, and lose that work", on_click=actions.on_press(bench.opened.close))
    if state in ("superseded", "deleted"):
        done = "deleted" if state == "deleted" else "saved again"
        st.warning(f"This case has been {done} since you opened it, so Save cannot add to it.")
        st.button("Save mine as a new case", key=f"{bench.id}-as-new", on_click=actions.on_press(_save_as_new, bench))
    if bench.case.patient.named and not _was_corrected(bench) and state != "saved":
        _on_record(bench, bench.case.patient)


def _save_as_new(bench: Bench[Any]) -> None:
    if bench.opened.save_state() in ("superseded", "deleted"):  # no longer so at a second press
        bench.save(as_new=True)


def _progress(bench: Bench[Any]) -> None:
    pending = bench.opened.pending
    if not pending or bench.opened.case is not bench.case:
        st.rerun()
    more = f", and {len(pending) - 1} more" if len(pending) > 1 else ""
    st.progress(bench.opened.share_done, plain(f"Working on {pending[0].label}{more}"))


def failures(bench: Bench[Any]) -> None:
    failed = list(bench.opened.failures)
    if not failed:
        return
    lines = [plain(text) for text in failed[:_MOST_FAILURES_SHOWN]]
    if len(failed) > len(lines):
        lines.append(f"And {len(failed) - len(lines)} more, shown once you dismiss these.")
    st.error("\n\n".join(lines), icon=":material/error:")
    if bench.case.pictures:
        dismiss = actions.on_press(bench.opened.failures.__delitem__, slice(_MOST_FAILURES_SHOWN))
        st.button("Dismiss", key=f"{bench.id}-dismiss", on_click=dismiss)


def _doubt(bench: Bench[Any], doubt: Doubt) -> None:
    def answer(yes: bool) -> None:
        if doubt not in bench.doubts:
            return
        bench.doubts.remove(doubt)
        if yes:
            bench.show_next_added = True
            add_scans(bench.opened, bench.worker, [doubt.source], bench.doubts, settled=(*doubt.settled, doubt.about))

    question, add = _DOUBTS[doubt.about]
    st.warning(plain(question.format(cause=doubt.cause, name=doubt.source.name)))
    with st.container(horizontal=True):
        st.button(add, key=f"same-{doubt.id}", on_click=actions.on_press(answer, True))
        st.button("Leave it out", key=f"other-{doubt.id}", on_click=actions.on_press(answer, False), type="primary")


def _more_in_the_inbox(bench: Bench[Any]) -> None:
    """A scanner may still be sending when a study is opened."""
    if other := inbox.resent_as(bench.opened.store, bench.case):
        st.error(
            plain(f"The scanner has since sent these pictures as those of {other.label}. Open them from the Inbox.")
        )
    if not (waiting := bench.late_pictures()):
        return

    def answer(add: bool) -> None:
        sources = [source for tag, source in waiting.items() if tag not in bench.passed_over]
        bench.passed_over |= waiting.keys()
        if add:
            uploads.add_to(bench, sources)

    st.warning(f"The inbox has {counted(len(waiting), 'picture')} of this study that this case does not.")
    with st.container(horizontal=True):
        st.button("Add to this case", on_click=actions.on_press(answer, True), type="primary")
        st.button("Leave out", on_click=actions.on_press(answer, False))


def _was_corrected(bench: Bench[Any]) -> bool:
    """Says so, if the patient's record has been corrected since this case was saved."""
    store, origin, patient = bench.opened.store, bench.opened.origin, bench.case.patient
    if origin is None:
        return False
    with store.reading() as connection:
        record = patients.of_case(store, connection, patient, origin.target.id)
    if record is None or record.damaged or not record.patient.contradicts(patient):
        return False
    st.warning(plain(f"The patient's record now reads {record.patient.label}. This case and its reports do not."))
    st.button("Use the record's details", on_click=actions.on_press(bench.decide, SetPatient(record.patient)))
    return True


def _on_record(bench: Bench[Any], patient: Patient) -> None:
    """Offer those on record whom she may mean, so that one person does not become two."""
    known = patients.alike(bench.opened.store, patient)
    same = next((other for other in known if other.is_same(patient)), None)
    if same and (same.contradicts(patient) or (same.name and patient.name and same.name != patient.name)):
        if same.contradicts(patient):
            st.warning(plain(f"That ID is on record as {same.label}. The case cannot be saved until the two agree."))
        else:
            st.info(plain(f"This patient is on record as {same.label}."))
        correct = actions.on_press(audit.correct_patient, bench.opened.store, bench.opened.owner, patient)
        with st.container(horizontal=True):
            st.button("Use the record's details", on_click=actions.on_press(bench.decide, SetPatient(same)))
            st.button("Correct the record", on_click=correct)
    elif not patient.id:
        for other in known:
            if other is not same and other.resembles(patient):
                use = actions.on_press(bench.decide, SetPatient(other))
                st.button(plain(f"This is {other.label}"), on_click=use, icon=":material/person:")
