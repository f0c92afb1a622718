"""The clinic's heading, a lone user's name, and the archives that reports can be sent to."""

import streamlit as st

from ..core.pacs.addresses import Destination
from ..core.records import clinic
from ..core.review.patient import LONGEST_NAME
from .server import records
from .server.access import user
from .server.policy import policy
from .workbench import actions
from .workbench.text import errors_shown, plain


def reports() -> None:
    store, by = records.store(), user()
    now = clinic.read(store)
    with st.form("clinic", border=False):
        heading = st.text_area("The clinic's heading", now.heading, placeholder="Its name, and under it the address")
        own_name = now.signers.get(by.name, "")
        name = st.text_input("Your name", own_name, max_chars=LONGEST_NAME) if policy().owner_only else own_name
        wanted = st.form_submit_button("Use on reports")
    with errors_shown():
        if wanted:
            clinic.set_heading(store, heading, by)
            if name != own_name:
                clinic.set_own_name(store, name, by)
            st.success("Reports with identifiers now have this heading.")


def archives() -> None:
    store, by = records.store(), user()

    def add(text: str) -> None:
        clinic.set_destination(store, str(Destination.parse(text)), True, by)

    for address in clinic.read(store).destinations:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(plain(address), width="stretch")
            test = st.button("Test", key=f"test-{address}")
            remove = actions.on_press(clinic.set_destination, store, address, False, by)
            st.button("Remove", key=f"remove-{address}", on_click=remove)
        with errors_shown():
            if test:
                from ..core.pacs.send import echo  # slow to import

                echo(Destination.parse(address))
                st.success(plain(f"{address} answers."))
    with st.form("destination", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input("Another archive", placeholder="TITLE@HOST:PORT", key="new-destination", autocomplete="off")
        st.form_submit_button("Add", on_click=actions.on_value("new-destination", add, actions.Order.PRESSED))
