"""List, search, reopen and delete saved cases."""

import streamlit as st

from ..core.records import cases
from .server import records
from .server.access import user
from .workbench import desk, links
from .workbench.text import counted, moment, plain
from .workbench.work import Work

_MOST_LISTED = 500


def page() -> None:
    words = st.text_input("Search", placeholder="A name, note, file, conclusion, date or case number")
    found = cases.search(records.store(), words)
    shown = {listing.id: listing for listing in found[:_MOST_LISTED]}
    st.caption(f"{counted(len(found), 'case')}{f', the newest {len(shown)} shown' * (len(found) > len(shown))}.")
    if not shown:
        st.info("No case has those words." if words else "Nothing is saved yet. Each tool has a Save button.")
        return
    left, right = st.columns([3, 2], gap="medium")
    ids = list(shown)

    def choose() -> None:
        for row, _ in st.session_state["cases-table"].selection.cells:
            st.session_state["case"] = ids[row]

    chosen = right.selectbox("Case", ids, format_func=lambda key: _name(shown[key]), key="case")
    rows = [_row(listing) for listing in shown.values()]
    left.dataframe(rows, hide_index=True, key="cases-table", on_select=choose, selection_mode="single-cell")
    with right:
        _details(shown[chosen])


def _name(listing: cases.Listing) -> str:
    return f"{listing.id}: {listing.person or ', '.join(listing.files)}"


def _row(listing: cases.Listing) -> dict[str, str]:
    return {
        "Case": listing.id,
        "Patient": listing.person,
        "Conclusion": listing.summary.headline,
        "Saved, UTC": moment(listing.saved_at),
        "By": listing.saved_by,
        "Note": listing.note,
    }


def _details(listing: cases.Listing) -> None:
    with st.container(horizontal=True):
        if st.button("Reopen", type="primary"):
            saved = cases.reopen(records.store(), listing.id, user())
            work = Work(listing.tool, saved.case, saved.chart, saved.listing)
            desk.kept(listing.tool, lambda: work).become(work)
            links.go(listing.tool)
        with st.popover("Delete"):
            if st.button("Delete this case and its images for good"):
                cases.delete(records.store(), listing.id, user())
                st.rerun()
    summary = listing.summary
    st.subheader(plain(summary.headline), anchor=False)
    st.markdown(plain(" ".join(summary.reasons)))
    rows = summary.measurements | {f"Model: {name}": version for name, version in summary.versions.items()}
    st.markdown("\n".join(f"- **{plain(name)}:** {plain(text)}" for name, text in rows.items()))
