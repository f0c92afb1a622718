"""Long lists, a page at a time."""

from collections.abc import Hashable

import streamlit as st


def page_of(name: str, total: int, search: Hashable, size: int = 15) -> slice:
    """Another search starts on its first page."""
    last, key = -(-total // size), f"page-{name}-{hash(search)}"
    number = st.number_input(f"Page of {name}, of {last}", 1, last, width=180, key=key) if last > 1 else 1
    return slice((number - 1) * size, number * size)
