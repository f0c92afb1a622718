"""Going from one page to another, by the name in its address."""

from typing import NoReturn

import streamlit as st

PAGES = "pages"


def go(name: str) -> NoReturn:
    st.switch_page(st.session_state[PAGES][name], query_params=dict(st.query_params))
