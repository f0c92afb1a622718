"""Measure a thyroid's lobes, isthmus and nodules, and enrol or identify the person."""

import streamlit as st

from ...core.imaging.scan import Side
from ...core.reports.tools.thyroid import picture_title
from ...core.review.pictures import CasePicture
from ...core.samples import demo
from ...core.thyroid import moves
from ...core.thyroid.case import ThyroidCase
from ...core.thyroid.edits import SetPlane, SetSide
from ...core.thyroid.template import Plane
from ..server import records
from ..workbench import actions, filmstrip, inputs, screen
from ..workbench.bench import Bench
from ..workbench.workspace import workspace
from . import comparison, evidence, findings, identity, people, tools

_SIDES: dict[Side | None, str] = {None: "Not stated", "right": "Right", "left": "Left"}
_PLANES: dict[Plane | None, str] = {None: "Not stated", "transverse": "Transverse", "longitudinal": "Longitudinal"}


def page() -> None:
    screen.show(SCREEN)
    if workspace().bench("thyroid") is None:
        people.enrolled(records.registry())


def _role_inputs(bench: Bench[ThyroidCase], picture: CasePicture) -> None:
    number, lobe = picture.number, bench.case.lobes[picture.number]

    def use_again() -> None:
        bench.require_as_seen()
        bench.show_next_added = True
        bench.change(lambda case: moves.used_again(case, case.pictures.get(number, picture), bench.user))

    inputs.choice(bench, f"side-{number}", "Lobe", _SIDES, lobe.side, lambda side: bench.decide(SetSide(number, side)))
    inputs.choice(
        bench, f"plane-{number}", "Plane", _PLANES, lobe.plane, lambda plane: bench.decide(SetPlane(number, plane))
    )
    if (side := picture.original.scan.laterality) and side != lobe.side:
        st.caption(f":red[Its DICOM header says {side}.]")
    filmstrip.pane(bench, picture)
    again = (
        "other pane" if picture.pane else "another frame" if len(picture.original.frames_at_hand) > 1 else "other lobe"
    )
    st.button(
        f"Add {again}",
        key=f"{bench.id}-again-{number}",
        on_click=actions.on_press(use_again),
        help="This same file once more, as a picture of its own.",
        width="stretch",
    )


SCREEN = screen.ToolScreen(
    tool="thyroid",
    upload_label="One patient's thyroid scans make a case.",
    samples=demo.NECKS,
    each_file_a_case=False,
    steps={
        "Open": "Stills or sweeps of each lobe, across and along. A sweep opens where the lobe is largest.",
        "Measure": "Three clicks outline a lobe or a nodule, and its calipers appear. Drag anything to correct it.",
        "Conclude": "The volumes go into one report. You can enrol the person, or search for them.",
    },
    hints=lambda bench, picture: tools.HINTS,
    apply=tools.apply,
    scene=tools.scene,
    role=lambda case, picture: picture_title(case, picture) or "Lobe not stated",
    role_inputs=_role_inputs,
    scale_inputs=screen.ultrasound_scale_inputs,
    tabs={"Findings": findings.show, "Identity": identity.show, evidence.TAB: evidence.show},
    to_frame=moves.to_frame,
    instead=comparison.show,
)
