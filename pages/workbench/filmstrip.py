"""The case's pictures with their roles, Add and Remove, and the choice of a pane."""

import functools
from collections.abc import Callable
from typing import Any

import streamlit as st

from ...core.imaging.scan import Side
from ...core.review.edits import ChoosePane, RemovePicture
from ...core.review.pictures import CasePicture
from ..viewer import component, pictures
from . import actions, inputs, uploads
from .bench import Bench

_PANES: dict[Side | None, str] = {None: "Whole screen", "left": "Left pane", "right": "Right pane"}


def thumbnails(bench: Bench[Any], shown: CasePicture, role: Callable[[Any, CasePicture], str]) -> None:
    items = [
        {
            "number": number,
            "image": pictures.thumbnail_address(picture.still),
            "label": f"{number}. {role(bench.case, picture)}",
            "name": picture.still.name,
        }
        for number, picture in bench.case.pictures.items()
    ]

    def picked(state: dict[str, Any]) -> None:
        if (pick := state.get("picked")) and pick["on"] == bench.id:
            bench.show(pick["number"])

    key = f"{bench.case.tool}-filmstrip"
    data = {"items": items, "shown": shown.number, "on": bench.id}
    on_pick = actions.on_value(key, picked, actions.Order.PRESSED)
    component.load("filmstrip")(key=key, data=data, on_picked_change=on_pick)


def add_and_remove(bench: Bench[Any], shown: CasePicture) -> None:
    add = functools.partial(uploads.add_to, bench)
    remove = actions.on_press(bench.decide_as_seen, RemovePicture(shown.number))
    with st.container(horizontal=True, gap="xsmall", wrap=False):
        uploads.uploader(bench.id, "Add", "More pictures of this patient", add, False)
        st.button("Remove", key=f"{bench.id}-remove-{shown.number}", on_click=remove)


def pane(bench: Bench[Any], picture: CasePicture) -> None:
    def choose(side: Side | None) -> None:
        bench.decide(ChoosePane(picture.number, side))
        bench.show(picture.number)

    inputs.choice(bench, f"pane-{picture.number}", "Pane", _PANES, picture.pane, choose)
    if picture.scan.scales_differ and not picture.scan.scale:
        st.caption("Its regions differ in scale. Each outline takes that of its own.")
