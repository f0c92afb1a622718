"""Signing under a name. An account on one's own computer gives none, so that is asked for, once."""

from typing import Any

import streamlit as st

from ...core.records import clinic
from ...core.review.patient import LONGEST_NAME
from . import actions
from .bench import Bench


def sign(bench: Bench[Any], lone_user: bool) -> None:
    owner = bench.opened.owner
    name = clinic.read(bench.opened.store).signers.get(owner.name, "") if lone_user else owner.full_name
    bench.asking_name = lone_user and not name and not (bench.case.unfinished() or bench.late_pictures())
    if not bench.asking_name:
        bench.sign(name)


def ask_name(bench: Bench[Any]) -> None:
    def named(name: str) -> None:
        clinic.set_own_name(bench.opened.store, name, bench.opened.owner)
        sign(bench, lone_user=True)

    if not bench.asking_name:
        return
    with st.form(f"{bench.id}-signer"):
        key = f"{bench.id}-signer-name"
        st.text_input("Your name, as it should stand under reports", key=key, max_chars=LONGEST_NAME)
        st.caption("You are asked only once. It can be changed under Administration.")
        signed = actions.on_value(key, named, actions.Order.PRESSED)
        st.form_submit_button("Sign under this name", type="primary", on_click=signed)
