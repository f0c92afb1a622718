"""Messages, and users' own text within them."""

import contextlib
import re
from collections.abc import Iterator

import streamlit as st

from ...core.errors import EchoslideError


def plain(text: str) -> str:
    """Text that Markdown shows as it is."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text)


@contextlib.contextmanager
def errors_shown() -> Iterator[None]:
    try:
        yield
    except EchoslideError as error:
        st.error(plain(str(error)), icon=":material/error:")
