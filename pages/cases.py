"""The user's drafts and the saved cases: search, reopen and delete."""

from collections.abc import Callable

import streamlit as st

from ..core.records import cases, deliveries, drafts, patients, training_data
from ..core.records.cases import Target
from ..core.records.damage import notice
from ..core.records.drafts import Draft
from ..core.records.listings import Listing
from ..core.records.search import Query, Status, find
from ..core.records.store import Store
from ..core.records.users import User
from ..core.reports.report import counted, moment
from ..core.reports.tools import TOOLS
from ..core.review.typed import parse_date
from . import patient_details
from .server import records
from .server.access import user
from .server.policy import policy
from .workbench import actions, exports, filing, opening, timeline
from .workbench.paging import page_of
from .workbench.text import errors_shown, plain

_STATUSES: dict[Status, str] = {"signed": "Signed", "unsigned": "Not signed"}


def page() -> None:
    store, owner = records.store(), user()
    for opened in opening.own_open_cases():
        opened.keep_draft()
    query = _query()
    for draft_target in drafts.damaged(store, owner):
        _damaged_row(f"Draft {draft_target.id}", "Discard", drafts.discard, draft_target)
    if own := drafts.search(store, owner, query):
        st.subheader("Your drafts", anchor=False)
        kept = (
            "in memory, until the demo restarts"
            if policy().demo
            else f"for {drafts.KEPT_DAYS} days after its last change"
        )
        st.caption(f"{counted(len(own), 'draft')}. Only you can see them, and each is kept {kept}.")
        for draft in own[page_of("drafts", len(own), query)]:
            _draft_row(draft)
    st.subheader("Saved cases", anchor=False)
    found = find(store, query)
    for target in found.damaged:
        _damaged_row(f"Case {target.id}", "Delete", cases.delete, target)
    if not found.listings:
        st.info("Nothing is saved yet. Each tool has a Save button." if query == Query() else "No case matches.")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(f"{counted(len(found.listings), 'case')}. Times are UTC.", width="stretch")
        wanted = st.button("Export as training data", help=f"The reviewed ones among them. {exports.BURNT_IN}")
    with st.container(), errors_shown():
        if wanted:
            _export_for_training(found.listings)
    shown = found.listings[page_of("cases", len(found.listings), query)]
    sent = deliveries.of_cases(store, [listing.id for listing in shown])
    for listing in shown:
        has_draft = any(draft.origin and draft.origin.target.id == listing.id for draft in own)
        _case_row(listing, has_draft, filing.badge(sent[listing.id], listing.revision))


def _export_for_training(listings: list[Listing]) -> None:
    with st.spinner("Reading the cases"):
        made = training_data.export(records.store(), listings, user())
    why = (
        " Simulated, unreviewed and overruled outlines are left out."
        if made.used + len(made.damaged) < len(listings)
        else ""
    )
    st.success(f"It holds {made.used} of {counted(len(listings), 'case')}.{why}")
    if made.damaged:
        st.warning(notice(made.damaged))
    exports.hand_over(made.file, [], named=False)


def _query() -> Query:
    with st.container(horizontal=True, gap="xsmall", key="query"):
        words = st.text_input("Search", placeholder="A name, ID, note, file, conclusion, date or case number")
        tool = st.selectbox("Tool", list(TOOLS), None, lambda name: TOOLS[name].title, placeholder="Any", width=190)
        status = st.selectbox("Status", list(_STATUSES), None, _STATUSES.__getitem__, placeholder="Any", width=170)
        since, until = (st.text_input(label, placeholder="YYYY-MM-DD", width=125) for label in ("Saved from", "Until"))
    return Query(words, tool, status, parse_date(since), parse_date(until))


def _whose(listing: Listing) -> str:
    return listing.patient.label or ", ".join(listing.files)[:120] or "No patient and no picture"


def _describe(listing: Listing, kept: str, badge: str = "") -> None:
    signed = timeline.signed_badge(listing)
    examined = f", {listing.examined}" if listing.examined else ""
    about = f"{TOOLS[listing.tool].title}{examined}: {listing.summary.headline}. {kept}"
    st.markdown(f"**{plain(_whose(listing))}** {signed} {badge}  \n:small[{plain(about)}]", width="stretch")


# Each button's key names its record and revision. A press on a row that has changed or gone finds no button.


def _damaged_row(name: str, verb: str, remove: Callable[[Store, Target, User], None], target: Target) -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown(
            f"**{name}** :red-badge[Damaged]  \n:small[It cannot be read. A backup may have it.]", width="stretch"
        )
        with st.popover(verb):
            action = actions.on_press(remove, records.store(), target, user())
            st.button(f"{verb} {name.lower()} for good", key=f"damaged-{target.id}-{target.revision}", on_click=action)


def _draft_row(draft: Draft) -> None:
    listing = draft.listing
    origin = f" Changes to case {draft.origin.target.id}." if draft.origin else ""
    with st.container(border=True, horizontal=True, vertical_alignment="center", key=f"draft-{listing.id}"):
        _describe(listing, f"Last changed {moment(listing.saved_at)}.{origin}")
        resume = st.button("Continue", key=f"continue-{listing.id}", type="primary")
        discard = st.button("Discard", key=f"discard-{listing.id}-{listing.revision}")
    with errors_shown():
        if resume:
            opening.show(opening.draft(listing.id))
    if discard:
        _confirm_discard(listing)


@st.dialog("Discard this draft?")
def _confirm_discard(listing: Listing) -> None:
    _describe(listing, f"Last changed {moment(listing.saved_at)} UTC.")
    with errors_shown():
        if st.button("Discard this draft for good", key=f"really-discard-{listing.id}-{listing.revision}"):
            seen = Target(listing.id, listing.revision)
            if opened := opening.open_draft(listing.id):
                opened.discard(seen)
            else:
                drafts.discard(records.store(), seen, user())
            st.rerun()


def _saved_text(listing: Listing) -> str:
    return f"Case {listing.id}, revision {listing.revision}, saved by {listing.saved_by} at {moment(listing.saved_at)}."


def _case_row(listing: Listing, has_draft: bool, badge: str) -> None:
    name = f"{listing.id}-{listing.revision}"
    with st.container(border=True, horizontal=True, vertical_alignment="center", key=f"case-{listing.id}"):
        _describe(listing, _saved_text(listing) + (" You have a draft of it, above." if has_draft else ""), badge)
        reopen = st.button("Reopen", key=f"reopen-{listing.id}", type="primary")
        history = listing.patient.named and st.button("Timeline", key=f"timeline-of-{listing.id}")
        details = st.button("Details and revisions", key=f"details-{listing.id}")
        correct = listing.patient.named and st.button("Correct patient", key=f"correct-patient-{name}")
        delete = st.button("Delete", key=f"delete-{name}")
    with errors_shown():
        if correct and not (details or delete or history):
            patient_details.dialog(patients.record_of(records.store(), listing.patient))
        if reopen:
            opening.show(opening.saved(listing.id))
    if details:
        _details(listing)
    elif history:
        timeline.dialog(listing.patient, listing.id)
    elif delete:
        _confirm_delete(listing)


@st.dialog("Delete this case?")
def _confirm_delete(listing: Listing) -> None:
    _describe(listing, _saved_text(listing))
    st.caption("All of its revisions and images go. Anyone's draft of it stays with them.")
    with errors_shown():
        if st.button("Delete this case for good", key=f"really-delete-{listing.id}-{listing.revision}"):
            cases.delete(records.store(), Target(listing.id, listing.revision), user())
            st.rerun()


@st.dialog("Details and revisions", width="large")
def _details(listing: Listing) -> None:
    summary = listing.summary
    with errors_shown():
        for revision in cases.history(records.store(), listing.id):
            with st.container(horizontal=True, vertical_alignment="center"):
                _describe(revision, _saved_text(revision))
                wanted = st.button(f"Open revision {revision.revision}", key=f"open-{listing.id}-{revision.revision}")
            if wanted:
                opening.show(opening.saved(listing.id, revision.revision))
    st.subheader(plain(summary.headline), anchor=False)
    st.markdown(plain(" ".join(summary.reasons)))
    rows = summary.measurements | {f"Model: {name}": version for name, version in summary.versions.items()}
    if listing.note:
        rows["Note"] = " ".join(listing.note.split())
    st.markdown("\n".join(f"- **{plain(name)}:** {plain(text)}" for name, text in rows.items()))
