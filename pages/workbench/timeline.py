"""All of one patient's cases, newest first, with their pictures."""

import streamlit as st

from ...core.imaging.io.pictures import jpeg
from ...core.records import cases, timeline
from ...core.records.listings import Listing
from ...core.reports.formats.overlay import for_print
from ...core.reports.report import counted
from ...core.reports.tools import TOOLS, report_of
from ...core.review.patient import Patient
from ..server import records
from ..server.access import user
from ..viewer import pictures
from . import opening
from .paging import page_of
from .text import errors_shown, plain

_A_PAGE, _PICTURES, _PICTURE_PX = 5, 4, 320


def when(listing: Listing) -> str:
    return str(listing.examined) if listing.examined else f"Undated, saved {timeline.day_of(listing)}"


def signed_badge(listing: Listing) -> str:
    return f":green-badge[Signed by {plain(listing.signed_by)}]" if listing.signed_by else ":gray-badge[Not signed]"


@st.dialog("Timeline", width="large")
def dialog(patient: Patient, case_id: str | None = None) -> None:
    listings = timeline.of(records.store(), patient, case_id)
    st.markdown(f"**{plain(patient.label)}**: {counted(len(listings), 'saved case')}.")
    shown = listings[page_of("examinations", len(listings), patient, _A_PAGE)]
    held = st.session_state.get("timeline pictures", {})
    st.session_state["timeline pictures"] = kept = {}
    for listing in shown:
        with st.container(border=True), errors_shown():
            _heading(listing)
            key = (listing.id, listing.revision)
            kept[key] = held.get(key) or _pictures(listing)
            pictures.thumbnails(kept[key], f"A picture of {when(listing)}", 150)


def _heading(listing: Listing) -> None:
    about = f"{TOOLS[listing.tool].title}: {listing.summary.headline}."
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{plain(when(listing))}** {signed_badge(listing)}  \n{plain(about)}", width="stretch")
        if st.button("Open", key=f"timeline-{listing.id}"):
            opening.show(opening.saved(listing.id))


def _pictures(listing: Listing) -> list[bytes]:
    report = report_of(cases.reopen(records.store(), listing.id, user(), listing.revision).case)
    return [jpeg(for_print(view, _PICTURE_PX, report.ultrasound, lettered=False)) for view in report.views[:_PICTURES]]
