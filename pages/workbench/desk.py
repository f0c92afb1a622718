"""What a visitor has open. It outlives a reload or a dropped connection, in the server's memory only."""

import copy
import secrets
import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast

import streamlit as st
from cachetools import TTLCache

from ..server.access import Visitor, visitor

_Thing = TypeVar("_Thing")
_IDLE_SECONDS = 8 * 3600
_TABS_A_BROWSER = 4

# By visitor, then by the token in each tab's address, the last used last.
_desks: TTLCache[Visitor, dict[str, dict[str, Any]]] = TTLCache(100, _IDLE_SECONDS)
_turn = threading.Lock()


def sit_down() -> None:
    """A new tab starts with a copy of the desk that its address names, so two tabs never edit one case."""
    owner = visitor()
    with _turn:
        tabs = _desks.get(owner, {})
        if "desk" not in st.session_state:
            earlier = tabs.get(st.query_params.get("tab", "")) or next(reversed(tabs.values()), {})
            st.session_state["desk"] = {name: copy.copy(thing) for name, thing in list(earlier.items())}
            st.session_state["tab"] = secrets.token_hex(4)
        token = st.session_state["tab"]
        others = [(name, desk) for name, desk in tabs.items() if name != token][1 - _TABS_A_BROWSER :]
        if owner.browser:
            _desks[owner] = dict([*others, (token, st.session_state["desk"])])
    if st.query_params.get("tab") != token:
        st.query_params["tab"] = token


def things() -> dict[str, Any]:
    return cast(dict[str, Any], st.session_state["desk"])


def kept(name: str, make: Callable[[], _Thing]) -> _Thing:
    if name not in things():
        things()[name] = make()
    return cast(_Thing, things()[name])
