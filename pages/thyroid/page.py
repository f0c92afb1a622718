"""Outline a thyroid lobe from clicks, measure it, and enrol or identify the person."""

from dataclasses import replace

import streamlit as st

from ...core.contour.measure import measure
from ...core.imaging.geometry.shapes import Shape
from ...core.imaging.modality import require_ultrasound
from ...core.imaging.scan import Scan
from ...core.samples import demo
from ...core.thyroid.case import ThyroidCase
from ..server import records
from ..viewer import component as viewer
from ..viewer import seeds
from ..workbench import frames, keeping, layout, scale
from ..workbench.opener import opener, read_each, single
from ..workbench.text import plain
from ..workbench.work import Work, tool_choice
from . import evidence as thyroid_evidence
from . import people
from . import registry as thyroid_registry

_HINTS = {
    "Seeds": f"Click about six points round the lobe; they need not be exact. {seeds.HINT}",
    "Pins": "Click where the outline should pass. The far side stays as it is.",
    "Scale": scale.HINT,
}
_METHODS = {"learned": "Learned edges", "gvf": "The paper's edges"}


def page() -> None:
    work: Work[ThyroidCase | None] = Work.of("thyroid", None)
    chosen = opener("thyroid", "A thyroid ultrasound scan", demo.NECKS)
    for case in read_each(single(chosen), _opened):
        work.open(case)
    for event in viewer.events(work):
        if work.case and work.tool == "Scale":
            work.edit(ruler=scale.ruled(work.case.ruler, event))
        elif work.case:
            work.edit(seeds=seeds.edited(work.case.seeds, event, pin=work.tool == "Pins"))
    if work.case is None:
        layout.steps(
            Open="An ultrasound still or clip of one thyroid lobe.",
            Outline="Click about six points round the lobe, and a contour settles on its edge. Drag one to correct it.",
            Compare="Read its size, enrol the person, or search for them among the people enrolled.",
        )
        people.enrolled(records.registry())
        return
    _workbench(work, work.case)


def _opened(scan: Scan) -> ThyroidCase:
    require_ultrasound(scan)
    return ThyroidCase(scan)


def _workbench(work: Work[ThyroidCase | None], case: ThyroidCase) -> None:
    left, right = layout.bench()
    with left, st.container(horizontal=True):
        tool = tool_choice(work, list(_HINTS))
        method = st.segmented_control(
            "Edge map", list(_METHODS), default=case.method, format_func=_METHODS.__getitem__, required=True,
            key=work.key("method"), label_visibility="collapsed",
        )  # fmt: skip
        if st.button("Clear seeds", disabled=not case.seeds):
            work.follow(seeds=())
        if pane := frames.other_pane(case.scan, work.key("pane")):
            work.refresh(replace(case, scan=pane.frame(case.frame)))
            st.rerun()
    work.follow(method=method)
    with left:
        _picture(work, case, tool)
        if (frame := frames.frame(case.scan, case.frame, work.key("frame"))) != case.frame:
            work.follow(frame=frame, scan=case.scan.frame(frame))
    with right:
        scale.describe(case.scan.scale, "mm")
        if tool == "Scale" and (given := scale.ask("thyroid-scale", case.ruler, "mm")):
            work.refresh(replace(case, scan=case.scan.scaled(given), ruler=()))
            st.rerun()
        if case.outline:
            _size(case)
            thyroid_registry.actions(work, case)
        else:
            st.info(plain(case.problem or "Click three or more points round the lobe, and the outline appears."))
    if case.outline:
        thyroid_evidence.show(case)
        keeping.show(work)


def _picture(work: Work[ThyroidCase | None], case: ThyroidCase, tool: str) -> None:
    shapes = [Shape(case.outline.points, "outline")] if case.outline else []
    if tool == "Scale":
        viewer.viewer(
            work, case.scan, shapes + scale.shapes(case.ruler), _HINTS[tool], handles=seeds.handles(case.ruler)
        )
        return
    # The snake is played once a seed is added. A correction shows its result at once.
    steps = case.contour.steps if case.contour and _fresh(case) and not any(s.pin for s in case.seeds) else None
    settling = [steps.crop.to_image(stage) for stage in steps.evolution.stages[:8]] if steps else []
    shapes += thyroid_evidence.window_shapes(case)
    viewer.viewer(work, case.scan, shapes, _HINTS[tool], handles=seeds.handles(case.seeds), settling=settling)


def _fresh(case: ThyroidCase) -> bool:
    return case.outline is not case.kept


def _size(case: ThyroidCase) -> None:
    assert case.outline
    size = measure(case.outline.points, case.scan.scale)
    digits = 1 if case.scan.scale else 0
    values = {
        f"Area, {size.unit}²": f"{size.area:.0f}",
        f"Width, {size.unit}": f"{size.width:.{digits}f}",
        f"Depth, {size.unit}": f"{size.depth:.{digits}f}",
        f"Thickness, {size.unit}": f"{size.thickness:.{digits}f}",
    }
    with st.container(horizontal=True):
        for label, value in values.items():
            st.metric(label, value, width="content")
    if not (case.contour and _fresh(case)):
        st.caption("This is the outline as it was saved.")
    elif (evolution := case.contour.steps.evolution).converged:
        st.caption(f"The snake settled in {evolution.iterations} steps.")
    else:
        st.warning(f"The snake had not settled after {evolution.iterations} steps. Check the outline, and pin it.")
