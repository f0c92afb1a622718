"""Builds the Streamlit app: the guard, the routes and the navigation."""

import sys
from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware

from echoslide.core.errors import EchoslideError
from echoslide.pages import navigation
from echoslide.pages.server import access, guard, private, uploads
from echoslide.pages.viewer import component


def main() -> None:
    st.set_page_config(page_icon=str(Path(navigation.__file__).with_name("icon.svg")), layout="wide")
    navigation.run()


try:
    if not access.policy().demo:
        uploads.keep_clean()
except EchoslideError as error:
    sys.exit(str(error))

app = st.App(main, routes=[private.ROUTE, uploads.ROUTE, component.ROUTE], middleware=[Middleware(guard.Guard)])
