"""The records that a page may reach. This is the pages' only way to them."""

import streamlit as st

from ...core.records.demo import demo_registry
from ...core.records.registry import Registry
from ...core.records.store import Store
from ..workbench import desk
from .access import policy


@st.cache_resource(show_spinner=False)
def _real() -> Registry:
    return Registry(Store.at())


def throwaway() -> Registry:
    """The visitor's own, in memory, with the simulated people enrolled."""
    return desk.kept("throwaway registry", demo_registry)


def registry() -> Registry:
    return throwaway() if policy().demo else _real()


def store() -> Store:
    return registry().store
