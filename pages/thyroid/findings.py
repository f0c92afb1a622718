"""The lobe's size and volume, and what can be done with its outline."""

from typing import get_args

import streamlit as st

from ...core.contour.measure import Size
from ...core.imaging.scan import Side
from ...core.reports.tools.thyroid import volume_text
from ...core.review.pictures import CasePicture
from ...core.thyroid.case import LobeScan, ThyroidCase
from ..workbench import actions, scale
from ..workbench.bench import Bench
from ..workbench.text import plain
from . import registry


def show(bench: Bench[ThyroidCase], picture: CasePicture) -> None:
    lobe = bench.case.lobes[picture.number]
    if size := lobe.size:
        _size(size)
    else:
        st.info(plain(lobe.problem or "Click three or more points round the lobe, and the outline appears."))
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        scale.describe(picture.scan.scale, "mm")
        clear = actions.on_press(bench.decide_as_seen, picture.set_seeds(()))
        st.button("Clear seeds", key=f"{bench.id}-clear-{picture.number}", on_click=clear, disabled=not picture.seeds)
    if lobe.outline and lobe.outline.settled is False:
        st.warning("The outline did not come to rest. Check it, and pin it where it is wrong.")
    _volumes(bench.case, lobe)
    if lobe.outline:
        registry.show(bench, lobe)


def _size(size: Size) -> None:
    digits = 1 if size.unit == "mm" else 0
    with st.container(horizontal=True, gap="xxsmall"):
        st.metric(f"Area, {size.unit}²", f"{size.area:.0f}", width="content")
        for name, side in (("Width", size.width), ("Depth", size.depth), ("Thickness", size.thickness)):
            st.metric(f"{name}, {size.unit}", f"{side:.{digits}f}", width="content")


def _volumes(case: ThyroidCase, lobe: LobeScan) -> None:
    for side in get_args(Side):
        if volume := case.volume(side):
            st.markdown(f"**{side.capitalize()} lobe:** {volume_text(volume)}")
    if lobe.plane and not (lobe.side and case.volume(lobe.side)):
        st.caption(
            "A volume needs one picture of the same lobe in each plane, both with a scale and an outline. "
            "For a split screen, add the file twice and choose one pane in each."
        )
    if lobe.plane == "longitudinal":
        st.caption("The outline has been tested on transverse lobes only.")
