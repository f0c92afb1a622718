"""Every use of Streamlit's private names. They are why its version is pinned."""

import time
from collections.abc import Mapping
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.web.server.starlette import starlette_websocket

_LATE_EVENT_SECONDS = 30  # a slow browser may still send what was typed in a widget that has gone


def signed_in_claims(cookies: Mapping[str, str], origin: str) -> Mapping[str, Any]:
    """What the sign-in cookie says, if it is there and ours."""
    signed = starlette_websocket._get_signed_cookie_with_chunks(dict(cookies), starlette_websocket.USER_COOKIE_NAME)
    return starlette_websocket._parse_decoded_user_cookie(signed, origin) if signed else {}


def widget_value(key: str) -> Any:
    """For a callback. Reading `st.session_state` there lets the user's next click end it, and the value is lost."""
    context = get_script_run_ctx()
    assert context
    return context.session_state._state[key]


def forget_vanished_widgets() -> None:
    """At the end of a whole run. Streamlit keeps every callback for as long as the tab, and each holds its case."""
    context, now = get_script_run_ctx(), time.monotonic()
    assert context
    known = context.session_state._state._new_widget_state.widget_metadata
    before = st.session_state.get("vanished widgets", {})
    vanished = {each: before.get(each, now) for each in known.keys() - context.shared.widget_ids_this_run.snapshot()}
    for each, since in list(vanished.items()):
        if now - since > _LATE_EVENT_SECONDS:
            del known[each], vanished[each]
    st.session_state["vanished widgets"] = vanished
