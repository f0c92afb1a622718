"""The records that a page may reach. Only the check of who is signed in goes to them another way."""

import streamlit as st

from ...core.records import drafts, inbox
from ...core.records.demo import demo_registry
from ...core.records.registry import Registry
from ...core.records.store import Store
from .policy import policy
from .visitors import holdings


@st.cache_resource(show_spinner=False)
def _real() -> Registry:
    return Registry(Store.at())


@st.cache_resource(ttl=3600, show_spinner=False)
def _remove_expired_hourly() -> None:
    drafts.remove_expired(_real().store)
    inbox.remove_expired(_real().store)


def throwaway() -> Registry:
    """The visitor's own, in memory, with the simulated people enrolled."""
    held = holdings()
    held.throwaway = held.throwaway or demo_registry()
    return held.throwaway


def registry() -> Registry:
    if policy().demo:
        return throwaway()
    _remove_expired_hourly()
    return _real()


def store() -> Store:
    return registry().store
