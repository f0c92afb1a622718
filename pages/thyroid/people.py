"""List the people enrolled, remove one of their scans, or erase them."""

from collections import Counter

import streamlit as st

from ...core.records import patients
from ...core.records.enrolled import Entry
from ...core.records.registry import Registry, damaged_scans
from ...core.reports.report import counted
from .. import erasure
from ..server import records
from ..server.access import user
from ..viewer import pictures
from ..workbench import actions
from ..workbench.text import errors_shown, plain


def enrolled(registry: Registry) -> None:
    snapshot = registry.snapshot()
    names = {entry.key: entry.person for entry in snapshot.entries}
    st.caption(f"{counted(len(names), 'person', 'people')} enrolled." if names else "Nobody has been enrolled yet.")
    if names:
        key = st.selectbox("See a person's scans", list(names), None, names.__getitem__, key="enrolled-person")
        for entry in snapshot.entries:
            if entry.key == key:
                _scan(registry, entry)
    for number, person in snapshot.damaged.items():
        st.warning(plain(f"Damaged, and left out of searches: {damaged_scans({number: person})}. Enrol them again."))
        if user().administrator:
            st.button(f"Delete scan-{number}", on_click=actions.on_press(registry.remove, number, user()))
    if user().administrator:
        if registry is not records.registry():
            st.caption("Erasure alone reaches further: it also erases anyone of that name from the real records.")
        erasure.panel([record.patient for record in patients.everyone(registry.store) if record.key in names])
    if names:
        scans = Counter(entry.key for entry in snapshot.entries)
        # The name comes last, so that a long one pushes nothing out of sight.
        rows = [{"Scans": scans[key], "Person": name} for key, name in names.items()]
        st.dataframe(rows, hide_index=True, column_config={"Scans": st.column_config.Column(width=50)})


def _scan(registry: Registry, entry: Entry) -> None:
    with st.container(width=360, gap="xxsmall"):
        with errors_shown():
            when = f"{entry.consent['at'][:10]}, by {entry.consent['recorded_by']}"
            pictures.show(registry.lobe(entry).pixels, f"{entry.view.title}. Enrolled {when}", "160px")
        if registry.may_remove(entry, user()):
            with st.popover("Remove this scan", key=f"remove-{entry.name}"):
                st.markdown(plain(f"{entry.person} stays on record, with their other scans and their cases."))
                remove = actions.on_press(registry.remove, entry.number, user())
                st.button(f"Remove {entry.name} for good", on_click=remove, type="primary")
