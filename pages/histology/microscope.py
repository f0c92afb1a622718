"""A microscope's scale from a scanner's preset, or from a calibration that was saved by name."""

from collections.abc import Callable

import streamlit as st

from ...core.imaging.scan import Scale
from ...core.records import microscopes
from ..server import records
from ..workbench import actions
from ..workbench.text import errors_shown, plain

_PRESETS_UM = {
    "Aperio, 40x": 0.25,
    "Aperio, 20x": 0.5,
    "Hamamatsu NanoZoomer, 40x": 0.227,
    "Hamamatsu NanoZoomer, 20x": 0.454,
    "Philips, 40x": 0.25,
}
_MENU = "microscope"


def presets(current: Scale | None, take: Callable[[Scale], None]) -> None:
    saved = {}
    with errors_shown():
        if current:
            _offer_to_save(current)
        saved = microscopes.calibrations(records.store())
    known = {f"{name} (saved)": Scale.square(um / 1000, f"the calibration {name}") for name, um in saved.items()}
    known |= {name: Scale.square(um / 1000, f"the preset for {name}") for name, um in _PRESETS_UM.items()}
    st.menu_button(
        "Choose the scanner or microscope",
        list(known),
        format_func=lambda name: plain(f"{name}: {1000 * known[name].mm_per_px[0]:.3g} µm"),
        key=_MENU,
        on_click=actions.on_pick(_MENU, lambda name: take(known[name])),
    )


def _offer_to_save(current: Scale) -> None:
    with st.form("calibration", clear_on_submit=True, border=False):
        with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
            name = st.text_input("Save this scale by name", max_chars=60, placeholder="Room 2, 40x")
            asked = st.form_submit_button("Save the calibration")
        if asked:
            microscopes.calibrate(records.store(), name, 1000 * current.mm_per_px[0])
            st.success("Saved. It holds only for this objective, camera and picture size.")
