"""A microscope's scale: a scanner's preset, a saved calibration, a typed value or two clicks."""

import streamlit as st

from ...core.imaging.scan import Scale
from ...core.records import microscopes
from ..server import records
from ..workbench import scale
from ..workbench.text import errors_shown, plain

_PRESETS_UM = {
    "Aperio, 40x": 0.25,
    "Aperio, 20x": 0.5,
    "Hamamatsu NanoZoomer, 40x": 0.227,
    "Hamamatsu NanoZoomer, 20x": 0.454,
    "Philips, 40x": 0.25,
}


def ask(ruler: scale.Ruler | None, current: Scale | None) -> Scale | None:
    """The scale that the user has just given."""
    saved = {}
    with errors_shown():
        if current:
            _offer_to_save(current)
        saved = microscopes.calibrations(records.store())
    known = {f"{name} (saved)": Scale.square(um / 1000, f"the calibration {name}") for name, um in saved.items()}
    known |= {name: Scale.square(um / 1000, f"the preset for {name}") for name, um in _PRESETS_UM.items()}
    chosen = st.menu_button(
        "Choose the scanner or microscope",
        list(known),
        format_func=lambda name: plain(f"{name}: {1000 * known[name].mm_per_px[0]:.3g} µm"),
    )
    return scale.ask("histology-scale", ruler, "µm") or known.get(chosen or "")


def _offer_to_save(current: Scale) -> None:
    with st.form("calibration", clear_on_submit=True):
        name = st.text_input("Save this scale for your microscope, as", max_chars=60, placeholder="Room 2, 40x")
        if st.form_submit_button("Save the calibration"):
            microscopes.calibrate(records.store(), name, 1000 * current.mm_per_px[0])
            st.success("Saved. It holds only for this objective, camera and picture size.")
