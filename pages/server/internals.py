"""Every use of Streamlit's private names. They are why its version is pinned."""

from collections.abc import Mapping
from typing import Any

from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.web.server.starlette import starlette_websocket


def signed_in_claims(cookies: Mapping[str, str], origin: str) -> Mapping[str, Any]:
    """What the sign-in cookie says, if it is there and ours."""
    signed = starlette_websocket._get_signed_cookie_with_chunks(dict(cookies), starlette_websocket.USER_COOKIE_NAME)
    return starlette_websocket._parse_decoded_user_cookie(signed, origin) if signed else {}


def widget_value(key: str) -> Any:
    """For a callback. Reading `st.session_state` there lets the user's next click end it, and the value is lost."""
    context = get_script_run_ctx()
    assert context
    return context.session_state._state[key]
