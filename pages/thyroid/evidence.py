"""The working behind a thyroid outline and its features, and the lobe's volume."""

import html

import cv2
import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from ...core.contour import illustrate
from ...core.contour.measure import measure
from ...core.imaging.geometry.shapes import Shape, box
from ...core.imaging.io.pictures import to_bytes
from ...core.thyroid import windows
from ...core.thyroid.case import ThyroidCase
from ...core.thyroid.classifiers import Projection
from ...core.thyroid.lobe import volume_ml
from ..viewer import pictures
from ..workbench.text import counted, plain
from . import registry as thyroid_registry

_KEY = "thyroid-evidence"
_STEPS, _TEXTURE, _VOLUME = "Show the steps", "Echo texture", "Lobe volume"
_PLOTTED_PEOPLE = 12


def window_shapes(case: ThyroidCase) -> list[Shape]:
    if st.session_state.get(_KEY) != _TEXTURE or not case.outline:
        return []
    lobe, found = case.texture
    return [Shape(box(corner, corner + found.side), "window") for corner in found.corners + lobe.corner - 0.5]


def show(case: ThyroidCase) -> None:
    chosen = st.segmented_control("More", [_STEPS, _TEXTURE, _VOLUME], key=_KEY, label_visibility="collapsed")
    if chosen == _STEPS and case.contour:
        steps = illustrate.steps(case.contour)
        for column, (caption, picture) in zip(st.columns(len(steps), gap="xsmall"), steps.items(), strict=True):
            with column:
                pictures.show(picture, caption)
    elif chosen == _TEXTURE:
        _texture(case)
    elif chosen == _VOLUME:
        _volume(case)


def _texture(case: ThyroidCase) -> None:
    lobe, found = case.texture
    left, right = st.columns(2)
    with left:
        gland = found.reflectivity[lobe.depth > 0]
        low, high = np.percentile(gland, (1, 99)) if gland.size else (0, 1)
        colours = cv2.applyColorMap(to_bytes((found.reflectivity - low) / (high - low + 1)), cv2.COLORMAP_VIRIDIS)[
            ..., ::-1
        ]
        pictures.show(
            colours * (lobe.depth > 0)[..., None],
            f"Rayleigh reflectivity, from {low:.0f} (dark) to {high:.0f} (yellow)",
        )
        if not len(found.corners):
            st.info("The gland is too small for any window.")
            return
        if (len(found.corners), found.side) != (windows.COUNT, windows.SIDES[0]):
            held = counted(len(found.corners), "window")
            st.info(f"The gland holds {held} of {found.side} px, not the paper's six of 32 px.")
        st.dataframe(
            pd.DataFrame(found.features.T, windows.FEATURES, [str(n + 1) for n in range(len(found.corners))]).round(1)
        )
    with right:
        _components(case, found.features)


def _components(case: ThyroidCase, own: np.ndarray) -> None:
    gallery = thyroid_registry.of(case).snapshot().gallery
    project = Projection.fit(np.concatenate([gallery.windows, own]))
    names = np.array(gallery.people, object)[gallery.window_entries]
    clouds = [
        (name, gallery.windows[names == name], "circle") for name in list(dict.fromkeys(names))[-_PLOTTED_PEOPLE:]
    ]
    figure = go.Figure(layout={"height": 460, "legend_y": 0.88, "margin": dict.fromkeys("lrtb", 0)})
    for name, features, symbol in [("This scan", own, "diamond"), *clouds]:
        x, y, z = project(features).T
        figure.add_scatter3d(
            x=x, y=y, z=z, name=html.escape(name), mode="markers", marker={"size": 4, "symbol": symbol}
        )
    figure.update_scenes({f"{axis}axis_title": f"Component {number}" for number, axis in enumerate("xyz", 1)})
    st.plotly_chart(figure)
    st.caption(f"Each window on three principal components, beside the last {_PLOTTED_PEOPLE} people enrolled.")


def _volume(case: ThyroidCase) -> None:
    """The two planes are two scans, so the first one's measurements are kept while the second is opened."""
    assert case.outline
    if not (case.scan.scale and case.plane):
        st.info("A volume needs a scale and the plane. Set both, on a transverse and on a longitudinal scan.")
        return
    size, kept = measure(case.outline.points, case.scan.scale), st.session_state.get("thyroid plane")
    if kept and kept["plane"] != case.plane and kept["whose"] == (case.scan.patient_id, case.side):
        across, along = (size, kept["size"]) if case.plane == "transverse" else (kept["size"], size)
        st.metric("Lobe volume, mL", f"{volume_ml(along.width, across.width, across.depth):.1f}")
        st.caption(
            plain(
                f"0.479 x {along.width:.1f} x {across.width:.1f} x {across.depth:.1f} mm (WHO), with {kept['name']}. "
            )
            + "Check that both scans are of this lobe. Longitudinal outlines are untested."
        )
    if st.button(f"Keep this {case.plane} outline for the volume"):
        whose = (case.scan.patient_id, case.side)
        st.session_state["thyroid plane"] = {"plane": case.plane, "size": size, "name": case.scan.name, "whose": whose}
        st.success("Kept. Now open and outline the other plane of the same lobe.")
