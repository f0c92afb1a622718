"""The working behind a thyroid outline, and its echo texture."""

import html

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from ...core.contour import illustrate
from ...core.contour.fit import EdgeMap
from ...core.imaging.geometry.shapes import Shape
from ...core.reports.report import counted
from ...core.review.pictures import CasePicture
from ...core.thyroid import windows
from ...core.thyroid.case import ThyroidCase
from ...core.thyroid.classifiers import Projection
from ...core.thyroid.edits import EDGE_MAP_TITLES, ChooseEdgeMap
from ...core.thyroid.lobe import Lobe
from ...core.thyroid.outline import working
from ...core.thyroid.scans import Outlined, edge_map
from ..viewer import pictures
from ..workbench import inputs
from ..workbench.bench import Bench
from . import identity

TAB = "Methods"
_TEXTURE, _STEPS = "Echo texture", "Outline's steps"
_KEY = "thyroid-methods"
_LONGEST_LEGEND = 22  # letters of a name
_NEEDS_OUTLINE = "Outline the lobe first."
_PLOTTED_PEOPLE = 12


def show(bench: Bench[ThyroidCase], picture: CasePicture) -> None:
    shown = st.segmented_control(
        "Show", (_TEXTURE, _STEPS), default=_TEXTURE, required=True, key=_KEY, label_visibility="collapsed"
    )
    (_texture if shown == _TEXTURE else _steps)(bench, picture)


def window_shapes(scan: Outlined) -> list[Shape]:
    """Numbered as the columns of their table are."""
    if scan.outline is None or st.session_state.get(_KEY) == _STEPS:
        return []
    return windows.shapes(Lobe.cut(scan.picture.still.pixels, scan.outline.points))


def _steps(bench: Bench[ThyroidCase], picture: CasePicture) -> None:
    def choose(chosen: EdgeMap) -> None:
        bench.decide(ChooseEdgeMap(picture.number, chosen))

    edges, outline = edge_map(picture), bench.case.lobes[picture.number].outline
    inputs.segments(bench, f"edges-{picture.number}", "Edge map", EDGE_MAP_TITLES, edges, choose)
    if outline is None:
        st.info(_NEEDS_OUTLINE)
        return
    contour = working(picture.still, picture.seeds, edges)
    if not np.array_equal(contour.outline, outline.points):
        st.caption("The case keeps the outline as it was fitted. These steps are today's fit to the same points.")
    columns = st.columns(2, gap="xsmall")
    for number, (caption, drawn) in enumerate(illustrate.steps(contour).items()):
        with columns[number % 2]:
            pictures.show(drawn, caption)


def _texture(bench: Bench[ThyroidCase], picture: CasePicture) -> None:
    scan = bench.case.lobes[picture.number]
    if scan.outline is None:
        st.info(_NEEDS_OUTLINE)
        return
    lobe = Lobe.cut(picture.still.pixels, scan.outline.points)
    found = windows.describe(lobe)
    colours, (low, high) = windows.reflectivity_picture(lobe, found)
    pictures.show(colours, f"Rayleigh reflectivity, from {low:.0f} (dark) to {high:.0f} (yellow)")
    if not len(found.corners):
        st.info("The gland is too small for any window.")
        return
    if (len(found.corners), found.side) != (windows.COUNT, windows.SIDES[0]):
        held = counted(len(found.corners), "window")
        st.info(f"The gland holds {held} of {found.side} px, not the paper's six of 32 px.")
    numbers = [str(number + 1) for number in range(len(found.corners))]
    st.dataframe(pd.DataFrame(found.features.T, windows.FEATURES, numbers).round(1))
    _components(scan, found.features)


def _components(scan: Outlined, own: np.ndarray) -> None:
    gallery = identity.registry_for(scan.picture.still.simulated).snapshot().gallery
    project = Projection.fit(np.concatenate([gallery.windows, own]))
    names = np.array(gallery.people, object)[gallery.window_entries]
    clouds = [
        (name, gallery.windows[names == name], "circle") for name in list(dict.fromkeys(names))[-_PLOTTED_PEOPLE:]
    ]
    figure = go.Figure(layout={"height": 460, "legend_orientation": "h", "margin": dict.fromkeys("lrtb", 0)})
    for name, features, symbol in [("This scan", own, "diamond"), *clouds]:
        x, y, z = project(features).T
        short = name if len(name) <= _LONGEST_LEGEND else f"{name[: _LONGEST_LEGEND - 1]}…"
        texts = {"name": html.escape(short), "hovertext": html.escape(name), "hoverinfo": "text"}
        figure.add_scatter3d(x=x, y=y, z=z, mode="markers", marker={"size": 4, "symbol": symbol}, **texts)
    figure.update_scenes({f"{axis}axis_title": f"Component {number}" for number, axis in enumerate("xyz", 1)})
    st.plotly_chart(figure)
    beside = f", beside those of the {counted(len(clouds), 'person', 'people')} last enrolled" if clouds else ""
    st.caption(f"Each window on three principal components{beside}.")
