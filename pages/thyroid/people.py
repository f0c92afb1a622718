"""List the people enrolled, and erase one."""

import streamlit as st

from ...core.records import patients
from ...core.records.registry import Registry, damaged_scans
from ...core.reports.report import counted
from .. import erasure
from ..server import records
from ..server.access import user
from ..workbench import actions
from ..workbench.text import plain


def enrolled(registry: Registry) -> None:
    snapshot = registry.snapshot()
    keys = {entry.key for entry in snapshot.entries}
    st.caption(f"{counted(len(keys), 'person', 'people')} enrolled.")
    rows = [
        {"Person": e.person, "Lobe": e.view.side or "", "Plane": e.view.plane or "", "Consent": e.consent["at"][:10]}
        for e in snapshot.entries
    ]
    if rows:
        st.dataframe(rows, hide_index=True)
    for number, person in snapshot.damaged.items():
        st.warning(plain(f"Damaged, and left out of searches: {damaged_scans({number: person})}. Enrol them again."))
        if user().administrator:
            st.button(f"Delete scan-{number}", on_click=actions.on_press(registry.delete_damaged, number, user()))
    if user().administrator:
        if registry is not records.registry():
            st.caption("Erasing someone here erases them from the real records too.")
        erasure.panel([record.patient for record in patients.everyone(registry.store) if record.key in keys])
