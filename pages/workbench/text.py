"""Messages, and users' own text within them."""

import contextlib
import re
from collections.abc import Iterator
from datetime import datetime

import streamlit as st

from ...core.errors import EchoslideError


def plain(text: str) -> str:
    """Text that Markdown shows as it is."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text)


def counted(number: int, one: str, many: str | None = None) -> str:
    return f"{number} {one if number == 1 else many or one + 's'}"


def moment(at: str) -> str:
    """A stored time, which is in UTC, to the minute."""
    return f"{datetime.fromisoformat(at):%Y-%m-%d %H:%M}"


@contextlib.contextmanager
def errors_shown() -> Iterator[None]:
    try:
        yield
    except EchoslideError as error:
        st.error(plain(str(error)), icon=":material/error:")
