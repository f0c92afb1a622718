"""The studies that scanners have sent, as they arrive. One click makes a case of one."""

import time

import streamlit as st

from ..core.errors import EchoslideError
from ..core.records import drafts, inbox
from ..core.records.inbox import ReceivedStudy
from ..core.records.listings import Listing
from ..core.records.search import Query, find
from ..core.reports.report import counted, moment
from ..core.reports.tools import TOOLS
from ..core.review.patient import folded
from ..core.review.study import ToolName
from .server import records
from .server.access import user
from .viewer import pictures
from .workbench import links, opening, uploads
from .workbench.actions import GLANCE_SECONDS
from .workbench.paging import page_of
from .workbench.text import errors_shown, plain

_POLL_SECONDS = 2
_THUMBNAILS = 3
_EMPTY = (
    "Nothing is waiting. To take pictures from a scanner, start the server with `echoslide serve --receive 11112`, "
    "and have the scanner send to the title ECHOSLIDE on that port."
)


def page() -> None:
    store = records.store()
    as_drawn = inbox.fingerprint(store)
    words = st.text_input("Search", placeholder="A name, ID, accession number, description or date")
    st.fragment(_watch, run_every=_POLL_SECONDS)(as_drawn)
    studies = inbox.studies(store)
    if not (found := [study for study in studies if all(word in _searchable(study) for word in folded(words).split())]):
        st.info("No study matches." if studies else _EMPTY)
        return
    st.caption(
        f"{counted(len(found), 'study', 'studies')}. Each goes {inbox.KEPT_DAYS} days after it was last added to or "
        "opened; a saved case keeps its own pictures. Times are UTC."
    )
    shown = found[page_of("studies", len(found), words)]
    moved = _moved([study.id for study in shown], words)
    own_drafts = [draft.listing for draft in drafts.search(store, user())]
    saved = find(store, Query()).listings
    for study in shown:
        _row(study, _made_of(study, own_drafts), _made_of(study, saved), study.id in moved)


def _watch(as_drawn: tuple[object, ...]) -> None:
    if inbox.fingerprint(records.store()) != as_drawn:
        st.rerun()


def _searchable(study: ReceivedStudy) -> str:
    facts = study.facts
    return folded(f"{facts.patient.label} {facts.accession} {facts.description} {facts.examined}")


def _moved(order: list[str], words: str) -> set[str]:
    """The rows that an arrival has only just pushed to where another patient's was."""
    now = time.monotonic()
    before, searched, moved, at = st.session_state.get("inbox order", (order, words, set(), now))
    if order != before and words == searched:
        moved, at = {new for new, old in zip(order, before, strict=False) if new != old}, now
    st.session_state["inbox order"] = (order, words, moved, at)
    return moved if now - at < GLANCE_SECONDS else set()


def _made_of(study: ReceivedStudy, listings: list[Listing]) -> Listing | None:
    return next((listing for listing in listings if study.facts.key in listing.studies), None)


def _row(study: ReceivedStudy, draft: Listing | None, saved: Listing | None, just_moved: bool) -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center", key=f"study-{study.id[:12]}"):
        pictures.thumbnails(inbox.thumbnails(records.store(), study.id, _THUMBNAILS), "A picture of this study")
        st.markdown(_description(study, draft, saved), width="stretch")
        begun = draft or saved
        resume = begun and st.button("Continue" if draft else "Reopen", key=f"resume-{study.id}", type="primary")
        tool = _choice_of_tool(study, bool(begun))
        discard = st.button("Discard", key=f"discard-{study.id}-{study.images}")
    with errors_shown():
        if (resume or tool) and just_moved:
            raise EchoslideError("A new study moved the list just as you clicked, so nothing was opened. Look again.")
        if resume and begun:
            opening.show(opening.draft(begun.id) if draft else opening.saved(begun.id))
        if tool:
            uploads.starter(tool, each_its_own=False)(inbox.open_study(records.store(), study.id, user()))
            links.go(tool)
    if discard:
        _confirm_discard(study)


def _choice_of_tool(study: ReceivedStudy, begun: bool) -> ToolName | None:
    """Where its header does not say which organ it is of, both ultrasound tools are offered alike."""
    offered: tuple[ToolName, ...] = () if begun else study.facts.tools or ("pcos", "thyroid")
    chosen = None
    for tool in offered:
        label = f"Open in {TOOLS[tool].title}"
        if st.button(label, key=f"{tool}-{study.id}", type="primary" if len(offered) == 1 else "secondary"):
            chosen = tool
    if others := {spec.title: tool for tool, spec in TOOLS.items() if tool not in offered}:
        picked = st.menu_button("New case" if begun else "Other tool", list(others), key=f"other-{study.id}")
        chosen = others[picked] if picked else chosen
    return chosen


def _description(study: ReceivedStudy, draft: Listing | None = None, saved: Listing | None = None) -> str:
    facts = study.facts
    if saved:
        state = ":green-badge[Signed]" if saved.signed_by else ":gray-badge[Saved]"
    elif draft:
        state = ":orange-badge[Your draft]"
    else:
        state = f":gray-badge[Opened by {plain(facts.opened_by)}]" if facts.opened_by else ":blue-badge[New]"
    if (begun := draft or saved) and begun.saved_at <= facts.received_at and len(begun.files) < study.images:
        state += " :red-badge[More pictures have come]"
    about = [
        facts.description,
        f"examined {facts.examined}" if facts.examined else "",
        f"accession {facts.accession}" if facts.accession else "",
        counted(study.images, "picture"),
    ]
    line = ", ".join(filter(None, about))
    sent = f"From {facts.sender} at {moment(facts.received_at)}. " if facts.sender else ""
    arrived = f"{sent}Kept {counted(study.days_left, 'more day')}."
    whose = plain(facts.patient.label or "No patient is named")
    return f"**{whose}** {state}  \n{plain(line[:1].upper() + line[1:])}  \n:small[:gray[{plain(arrived)}]]"


@st.dialog("Discard this study?")
def _confirm_discard(study: ReceivedStudy) -> None:
    st.markdown(_description(study))
    st.caption("Its files go from the inbox. Any case that was made of it stays.")
    with errors_shown():
        if st.button("Discard this study for good", key=f"really-discard-{study.id}-{study.images}"):
            inbox.discard(records.store(), study, user())
            st.rerun()
