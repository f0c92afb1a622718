"""Outline an ovary, count its follicles, and apply the guideline."""

import cv2
import numpy as np
import streamlit as st

from ...core.imaging.io.pictures import to_bytes
from ...core.ovary.case import VIEWS, Case
from ...core.reports.tools.ovary import shapes
from ...core.review.pictures import CasePicture
from ...core.samples import demo
from ..viewer import seeds
from ..viewer.component import Event, Scene
from ..workbench import filmstrip, inputs, screen
from ..workbench.bench import Bench
from . import batch, findings, history

_FOLLICLES, _OUTLINE = "Follicles", "Outline"
_HINTS = {
    _FOLLICLES: "Click a marked follicle to remove it, or a missed one to add it.",
    _OUTLINE: f"Click about six points round the ovary to outline it again. {seeds.HINT}",
}
_VIEW_TITLES: dict[str | None, str] = {None: "Not stated"} | {view: view.replace("second", "2nd") for view in VIEWS}
_WASH_PX, _WASH_COLOUR, _WASH_OPACITY = 96, (255, 120, 30), 0.55


def page() -> None:
    screen.show(SCREEN)


def _hints(bench: Bench[Case], picture: CasePicture) -> dict[str, str]:
    return _HINTS if bench.case.sections[picture.number].found else {_OUTLINE: _HINTS[_OUTLINE]}


def _apply(bench: Bench[Case], picture: CasePicture, tool: str, event: Event) -> None:
    if tool == _FOLLICLES:
        bench.decide_as_seen(*bench.case.follicle_clicked(picture, event.point))
    else:
        bench.tool = _OUTLINE  # it stays when an outline appears, and with it the other tool
        bench.decide_as_seen(picture.set_seeds(seeds.edited(picture.seeds, event)))


def _scene(bench: Bench[Case], picture: CasePicture, tool: str) -> Scene:
    return Scene(
        shapes(bench.case.sections[picture.number]),
        handles=seeds.handles(picture.seeds) if tool == _OUTLINE else None,
        wash=_activation(bench.case, picture) if st.session_state.get(findings.ACTIVATION) else None,
    )


def _activation(case: Case, picture: CasePicture) -> np.ndarray:
    strength = cv2.resize(case.proposal(picture).pconet.activation, (_WASH_PX,) * 2, interpolation=cv2.INTER_CUBIC)
    return np.dstack([np.full((_WASH_PX, _WASH_PX, 3), _WASH_COLOUR, np.uint8), to_bytes(_WASH_OPACITY * strength)])


def _role_inputs(bench: Bench[Case], picture: CasePicture) -> None:
    def choose(view: str | None) -> None:
        bench.decide(*bench.case.set_view(picture, view))

    inputs.choice(bench, f"view-{picture.number}", "Ovary and plane", _VIEW_TITLES, bench.case.view_of(picture), choose)
    filmstrip.pane(bench, picture)


SCREEN = screen.ToolScreen(
    tool="pcos",
    upload_label="New case: an ovarian scan or clip, or many for a table",
    samples=demo.OVARIES,
    each_file_a_case=True,
    steps={
        "Open": "An ovarian ultrasound still or clip, or a whole clinic's at once. DICOM brings its own scale.",
        "Correct": "The ovary is outlined and its follicles are numbered. A click adds or removes one.",
        "Conclude": "The guideline is applied to your corrected count, and a PDF report is one click away.",
    },
    hints=_hints,
    apply=_apply,
    scene=_scene,
    role=lambda case, picture: _VIEW_TITLES[case.view_of(picture)],
    role_inputs=_role_inputs,
    scale_inputs=screen.ultrasound_scale_inputs,
    tabs={"Findings": findings.show, "Whole ovary": history.whole_ovary, "History": history.syndrome},
    batch_row=batch.show,
)
