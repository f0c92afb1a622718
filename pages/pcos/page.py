"""Outline an ovary, count its follicles, and apply the guideline."""

from dataclasses import replace

import cv2
import numpy as np
import streamlit as st

from ...core.contour.fit import fit_contour
from ...core.imaging.io.pictures import to_bytes
from ...core.ovary.case import VIEWS, Case, Picture
from ...core.ovary.section import Section
from ...core.reports.tools.ovary import shapes
from ...core.samples import demo
from ..viewer import component as viewer
from ..viewer import seeds
from ..viewer.component import Event
from ..workbench import frames, joining, keeping, layout, scale
from ..workbench.opener import opener, read_each, single, uploaded
from ..workbench.text import errors_shown
from ..workbench.work import Work, tool_choice
from . import batch as pcos_batch
from . import findings as pcos_findings
from . import history as pcos_clinical

_HINTS = {
    "Follicles": "Click a marked follicle to remove it, or a missed one to add it.",
    "Outline": f"Click about six points round the ovary to outline it again. {seeds.HINT}",
    "Scale": scale.HINT,
}


def page() -> None:
    work = Work.of("pcos", Case())
    chosen = opener("pcos", "New case: an ovarian scan or clip, or many for a table", demo.OVARIES, many=True)
    if read := read_each(chosen, Picture.read):
        pcos_batch.start(work, [Case().with_picture(picture) for picture in read])
    batch, notes = st.container(), st.container()
    with notes:
        joining.join(work, Case.joined)
    for event in viewer.events(work):
        if picture := work.case.picture:
            with notes, errors_shown():
                _apply(work, picture, event)
    if work.case.pictures:
        _workbench(work)
        pcos_clinical.form(work)
        keeping.show(work)
    else:
        layout.steps(
            Open="An ovarian ultrasound still or clip, or a whole clinic's at once. DICOM brings its own scale.",
            Correct="The ovary is outlined and its follicles are numbered. A click adds or removes one.",
            Conclude="The guideline is applied to your corrected count, and a PDF report is one click away.",
        )
    with batch:
        pcos_batch.show(work)


def _apply(work: Work[Case], picture: Picture, event: Event) -> None:
    if work.tool == "Follicles":
        work.change(work.case.with_section(picture.section.toggled(event.point)))
    elif work.tool == "Scale":
        work.change(work.case.with_picture(replace(picture, ruler=scale.ruled(picture.ruler, event))))
    else:
        picture = replace(picture, seeds=seeds.edited(picture.seeds, event))
        try:
            if len(picture.seeds) >= 3:
                outline = fit_contour(picture.section.scan.grey, picture.seeds).outline
                picture = replace(picture, section=picture.section.outlined(outline))
        finally:  # clicks that outline nothing yet are kept, for the next to complete
            work.change(work.case.with_picture(picture))


def _workbench(work: Work[Case]) -> None:
    left, right = layout.bench()
    case, picture = work.case, work.case.picture
    with left:
        with st.container(horizontal=True):
            tool = (
                tool_choice(work, list(_HINTS), "Follicles" if picture.section.ovary else "Outline") if picture else ""
            )
            view = st.selectbox(
                "Picture", VIEWS, VIEWS.index(case.view), key=work.key("view"), label_visibility="collapsed", width=210
            )
            pane = picture and frames.other_pane(picture.section.scan, work.key("pane"))
        if pane:
            with errors_shown():
                work.refresh(case.with_picture(Picture.read(pane)))
                st.rerun()
        if view != case.view:
            work.refresh(replace(case, view=view))
            st.rerun()
        if picture:
            _picture(work, picture, tool)
        else:
            joining.ask_for(work, single(uploaded("pcos-more", f"Add to this case: {view.lower()}")))
    with right:
        if picture and tool == "Scale" and (given := scale.ask("pcos-scale", picture.ruler, "mm")):
            work.refresh(case.with_picture(replace(picture, section=picture.section.scaled(given), ruler=())))
            st.rerun()
        pcos_findings.show(work)


def _picture(work: Work[Case], picture: Picture, tool: str) -> None:
    section = picture.section
    points = {"Follicles": None, "Outline": picture.seeds, "Scale": picture.ruler}[tool]
    viewer.viewer(
        work,
        section.scan,
        shapes(section) + (scale.shapes(picture.ruler) if tool == "Scale" else []),
        _HINTS[tool],
        handles=None if points is None else seeds.handles(points),
        wash=_activation(section) if st.session_state.get(pcos_findings.ACTIVATION) else None,
    )
    label = f"Frame (the richest found was {picture.richest + 1})"
    if (frame := frames.frame(section.scan, picture.frame, work.key("frame"), label)) != picture.frame:
        with errors_shown():
            work.change(work.case.with_picture(picture.at_frame(frame)))
            st.rerun()


def _activation(section: Section) -> np.ndarray:
    strength = cv2.resize(section.pconet.activation, (96, 96), interpolation=cv2.INTER_CUBIC)
    return np.dstack([np.broadcast_to(np.array([255, 120, 30], np.uint8), (96, 96, 3)), to_bytes(0.55 * strength)])
