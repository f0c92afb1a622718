"""List the people enrolled, and erase one."""

import streamlit as st

from ...core.records.people import forget
from ...core.records.registry import Registry
from ...core.records.store import Store
from ..server.access import user
from ..workbench.text import counted, plain


def enrolled(registry: Registry) -> None:
    entries = registry.snapshot().entries
    names = sorted({entry.person for entry in entries})
    st.caption(f"{counted(len(names), 'person', 'people')} enrolled.")
    rows = [
        {"Person": e.person, "Lobe": e.view.side or "", "Plane": e.view.plane or "", "Consent": e.consent["at"][:10]}
        for e in entries
    ]
    if rows:
        st.dataframe(rows, hide_index=True)
    if user().administrator:
        erasure(registry.store, names)


def erasure(store: Store, names: list[str]) -> None:
    if erased := st.session_state.pop("erased", None):
        st.success(plain(f"Erased {erased}."))
    person = st.selectbox("Erase a person", names, index=None) if names else None
    if person and st.button("Erase their templates, cases and pictures for good", icon=":material/delete:"):
        forget(store, person, user())
        st.session_state["erased"] = person
        st.rerun()
