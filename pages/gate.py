"""The way in and the way out, where people sign in."""

import streamlit as st

from .server import access
from .server.guard import SIGN_IN_FAILURES
from .workbench.text import errors_shown, plain

_WATCH_SECONDS = 15


def way_in(found: access.Visitor) -> None:
    st.title("Echoslide", anchor=False)
    if why := found.why_not or SIGN_IN_FAILURES.get(st.query_params.get("sign_in", "")):
        st.error(plain(why), icon=":material/error:")
    if found.account:
        _sign_out_button("Sign out")
    elif st.button("Sign in", type="primary"):
        st.login()


def way_out(name: str) -> None:
    _sign_out_button(f"Sign out {name}")
    st.fragment(_watch, run_every=_WATCH_SECONDS)()


def _sign_out_button(label: str) -> None:
    if st.button(plain(label), type="tertiary"):
        with errors_shown():
            access.sign_out(st.context.cookies)
            st.logout()
            st.stop()  # a rerun, which the rest of the page would ask for, could drop the redirect


def _watch() -> None:
    """So that a tab that nobody touches does not go on showing a patient."""
    if access.visitor().user is None:
        st.rerun()
