"""Builds the Streamlit app: the guard, the routes and the navigation."""

import contextlib
import sys
from collections.abc import AsyncIterator
from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware

from echoslide.core.errors import EchoslideError
from echoslide.pages import navigation
from echoslide.pages.server import guard, owner, private, uploads
from echoslide.pages.server.policy import policy
from echoslide.pages.viewer import component


def main() -> None:
    st.set_page_config(page_icon=str(Path(navigation.__file__).with_name("icon.svg")), layout="wide")
    navigation.run()


@contextlib.asynccontextmanager
async def lifespan(_app: st.App) -> AsyncIterator[None]:
    if policy().owner_only:
        print(owner.announcement(st.get_option("server.address"), st.get_option("server.port")), flush=True)
    yield


try:
    if not policy().demo:
        uploads.keep_clean()
except EchoslideError as error:
    sys.exit(str(error))

app = st.App(
    main,
    lifespan=lifespan,
    routes=[private.ROUTE, uploads.ROUTE, component.ROUTE],
    middleware=[Middleware(guard.Guard)],
)
