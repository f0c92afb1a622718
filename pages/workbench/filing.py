"""Getting the report into the patient's record: as a PDF, as text for the notes, or straight into the archive."""

import json
import secrets
from collections.abc import Callable
from typing import Any

import streamlit as st

from ...core.records import clinic, deliveries
from ...core.records.deliveries import Delivery
from ...core.records.open_case import SaveState
from ...core.reports.export import export, formats
from ...core.reports.report import moment
from ...core.reports.tools import report_of
from ..server.access import user
from ..server.policy import policy
from . import actions, exports
from .bench import Bench
from .text import errors_shown, plain

# A browser may refuse the clipboard, and then it must not look as if the text had been copied.
_COPY = """<p id="{id}" role="status"></p><script>
(navigator.clipboard?.writeText({text}) ?? Promise.reject()).then(
  () => document.getElementById("{id}").textContent = {copied},
  () => document.getElementById("{id}").textContent = "The browser did not copy it. Use the button on the text below.")
</script>"""


def button(bench: Bench[Any], state: SaveState) -> None:
    menu = st.popover("Send", key=f"{bench.id}-filing", on_change="rerun")
    if not menu.open:
        return
    with menu, st.container(width=460, gap="xsmall"):
        st.caption("These are for the patient's own record, so they name the patient.")
        with st.container(horizontal=True, gap="xsmall"):
            st.button("PDF to file", on_click=actions.on_press(exports.ask, bench, "pdf", True))
            copy = st.button("Copy as text")
        if copy:
            with errors_shown():
                _copy(bench)
        if not policy().demo:
            _archive(bench, state)


def _copy(bench: Bench[Any]) -> None:
    bench.require_at_rest()
    file = export(report_of(bench.case), exports.chart_of(bench), "text", named=True)
    bench.opened.note_export(user(), "text for the notes", named=True)
    text, whose = file.content.decode(), bench.case.patient.label or "no named patient"
    literals = {"text": text, "copied": f"Copied the report of {whose}."}
    script = {name: json.dumps(value).replace("<", "\\u003c") for name, value in literals.items()}
    st.html(_COPY.format(id=f"copy-{secrets.token_hex(4)}", **script), unsafe_allow_javascript=True)
    st.code(text, None, wrap_lines=True, height=260)


def _archive(bench: Bench[Any], state: SaveState) -> None:
    destinations = clinic.read(bench.opened.store).destinations
    if not destinations:
        why_not = "An administrator can add an archive under Administration."
    elif "sr" not in formats(report_of(bench.case)):
        why_not = "These pictures are of no DICOM study, so an archive has nowhere to file the report."
    elif not bench.case.signature:
        why_not = "Sign the case first."
    else:
        why_not = "" if state == "saved" else "Save the case first."
    for address in destinations or ("",):
        label = "Send to the archive" if len(destinations) < 2 else plain(f"Send to {address}")
        st.button(label, on_click=actions.on_press(_send, bench, address), type="primary", disabled=bool(why_not))
    st.caption(
        why_not or plain(f"The DICOM report and its PDF go into the scan's study, at {' or '.join(destinations)}.")
    )


def _send(bench: Bench[Any], address: str) -> None:
    def sent() -> Callable[[Any], Any]:
        from ...core.pacs.archive import file_report  # slow to import

        file_report(bench.opened, address)
        return lambda case: case

    bench.require_at_rest()
    bench.opened.start(bench.worker, f"sending to {address}", sent)


def outcomes(bench: Bench[Any], state: SaveState) -> None:
    """What the archives have said of this revision."""
    if (origin := bench.opened.origin) is None:
        return
    attempts = deliveries.of_cases(bench.opened.store, [origin.target.id])[origin.target.id]
    for address, delivery in deliveries.outcomes(attempts, origin.revision).items():
        if delivery.error:
            st.error(plain(f"Not sent, at {moment(delivery.at)} UTC. {delivery.error}"), icon=":material/error:")
            st.button("Send again", key=f"{bench.id}-again-{address}", on_click=actions.on_press(_send, bench, address))
        elif delivery.revision == origin.revision and state == "saved":
            st.success(plain(f"Stored by {address}, {moment(delivery.at)} UTC. {delivery.warning}"))
        else:
            st.warning(plain(f"{address} has another version of this report, and not this one."))


def badge(attempts: list[Delivery], revision: int) -> str:
    """For a list of cases."""
    own = deliveries.outcomes(attempts, revision).values()
    if any(each.error for each in own):
        return ":red-badge[Sending failed]"
    if any(each.revision != revision for each in own):
        return ":orange-badge[Changed since it was sent]"
    return ":blue-badge[In the archive]" if own else ""
