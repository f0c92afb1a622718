"""Outline an ovary, count its follicles, and apply the guideline."""

from dataclasses import replace

import numpy as np
import streamlit as st

from ...core.imaging import geometry
from ...core.imaging.geometry.shapes import Shape
from ...core.ovary import second_opinion
from ...core.ovary.case import Case
from ...core.ovary.outline import next_best
from ...core.ovary.sweep.edits import FollowClip
from ...core.reports.tools.ovary import shapes
from ...core.review.pictures import CasePicture
from ...core.samples import demo
from ..viewer import seeds
from ..viewer.component import Event, Scene
from ..workbench import screen
from ..workbench.bench import Bench
from . import batch, calipers, findings, history, roles, sweep
from .findings import TAP

_FOLLICLES, _OUTLINE, _CALIPERS = "Follicles", "Outline", "Calipers"
_HINTS = {
    _FOLLICLES: "Click a marked follicle to remove it, or a missed one to add it.",
    TAP: "Tap inside the ovary to outline it again. Any dashed outline is another structure that may be the ovary.",
    _OUTLINE: f"Click about six points round the ovary. {seeds.HINT}",
    _CALIPERS: "Drag the ends to measure the ovary. Click a follicle to size that instead.",
}
_WASH_SIZE = (96, 96)


def page() -> None:
    screen.show(SCREEN)


def _hints(bench: Bench[Case], picture: CasePicture) -> dict[str, str]:
    outlined = bench.case.sections[picture.number].found or picture.number in bench.case.sweeps
    return _HINTS if outlined else {tool: _HINTS[tool] for tool in (TAP, _OUTLINE)}


def _apply(bench: Bench[Case], picture: CasePicture, tool: str, event: Event) -> None:
    if tool == _FOLLICLES and picture.number in bench.case.sweeps:
        sweep.apply(bench, bench.case.sweeps[picture.number], event)
    elif tool == _FOLLICLES:
        bench.decide_as_seen(*bench.case.follicle_clicked(picture, event.point))
    elif tool == _CALIPERS:
        calipers.apply(bench, picture, picture.frame, event)
    elif tool == TAP:
        _tap(bench, picture, event.point)
    else:
        bench.tool = _OUTLINE  # it stays when an outline appears, and with it the other tools
        bench.decide_as_seen(picture.set_seeds(seeds.edited(picture.seeds, event)))


def _tap(bench: Bench[Case], picture: CasePicture, point: np.ndarray) -> None:
    """A tap inside an outline that was offered gives just that outline."""
    offered = [tap for tap, outline in _rivals(bench, picture) if geometry.depth_inside(outline, point) > 0]
    edits, bench.tool = bench.case.tap(picture, offered[0] if offered else point), TAP
    if picture.each(FollowClip):
        bench.require_as_seen()
        bench.decide_slowly("The sweep", *edits)
    else:
        bench.decide_as_seen(*edits)


def _rivals(bench: Bench[Case], picture: CasePicture) -> list[tuple[np.ndarray, np.ndarray]]:
    shown = bench.case.sections[picture.number].outline
    asked = (picture.still.digest, None if shown is None else shown.tobytes())
    if bench.offered[0] != asked:
        bench.offered = (asked, next_best(picture.still.grey, shown))
    rivals: list[tuple[np.ndarray, np.ndarray]] = bench.offered[1]
    return rivals


def _scene(bench: Bench[Case], picture: CasePicture, tool: str) -> Scene:
    case, drawn = bench.case, shapes(bench.case, picture)
    scene = Scene(drawn, seeds.handles(picture.seeds) if tool == _OUTLINE else None)
    if tool == _FOLLICLES and picture.number in case.sweeps:
        scene = sweep.scene(bench, case.sweeps[picture.number])
    elif tool == _CALIPERS:
        lines, handles = calipers.shown(bench, picture)
        scene = Scene([*drawn, *lines], handles)
    elif tool == TAP:
        scene = Scene([*drawn, *(Shape(outline, "lookalike") for _, outline in _rivals(bench, picture))])
    if st.session_state.get(findings.ACTIVATION):
        return replace(scene, wash=second_opinion.wash(case.proposal(picture).pconet, _WASH_SIZE))
    return scene


SCREEN = screen.ToolScreen(
    tool="pcos",
    upload_label="One patient's scans and clips make a case. Many patients' make a table.",
    samples=demo.OVARIES,
    each_file_a_case=True,
    steps={
        "Open": "Stills, or a sweep through each ovary for its whole count. DICOM brings its own scale and side.",
        "Correct": "The ovary is outlined and its follicles are numbered. A click adds or removes one.",
        "Conclude": "The guideline is applied to your corrected count, and a PDF report is one click away.",
    },
    hints=_hints,
    apply=_apply,
    scene=_scene,
    role=roles.label,
    role_inputs=roles.show,
    scale_inputs=screen.ultrasound_scale_inputs,
    tabs={"Findings": findings.show, "Whole ovary": history.whole_ovary, "History": history.syndrome},
    batch_row=batch.show,
)
