"""Saying which ovary and which plane a picture shows."""

import streamlit as st

from ...core.imaging.scan import Side
from ...core.ovary.case import Case
from ...core.ovary.edits import FURTHER, OVARIES, SECOND_PLANE
from ...core.review.pictures import CasePicture
from ..workbench import filmstrip, inputs
from ..workbench.bench import Bench

_SIDES: dict[Side | None, str] = {"right": "Right", "left": "Left"}
_OVARIES: dict[str | None, str] = dict(zip(OVARIES, ("First", "Other"), strict=True))
_PLANES: dict[str | None, str] = {"": "1st", SECOND_PLANE: "2nd", FURTHER: "More"}


def label(case: Case, picture: CasePicture) -> str:
    if (ovary := case.ovary_of(picture)) is None:
        return "Which ovary?"
    return case.title(ovary) + {SECOND_PLANE: ", 2nd plane", FURTHER: ", more"}.get(case.plane_of(picture) or "", "")


def show(bench: Bench[Case], picture: CasePicture) -> None:
    case, number, ovary = bench.case, picture.number, bench.case.ovary_of(picture)

    def set_side(side: Side | None) -> None:
        assert side
        bench.decide_as_seen(*bench.case.set_side(number, side))

    def set_ovary(chosen: str | None) -> None:
        assert chosen
        bench.decide_as_seen(bench.case.set_ovary(number, chosen))

    def set_plane(plane: str | None) -> None:
        bench.decide_as_seen(*bench.case.set_view(picture, f"{ovary}{plane}"))

    if case.can_name_side(picture):
        inputs.segments(bench, f"side-{number}", "Side", _SIDES, case.sides.get(ovary or ""), set_side)
    else:
        inputs.segments(bench, f"ovary-{number}", "Ovary", _OVARIES, ovary, set_ovary)
    if ovary and (len(case.pictures_of(ovary)) > 1 or case.plane_of(picture)):
        inputs.segments(bench, f"plane-{number}", "Plane", _PLANES, case.plane_of(picture), set_plane)
    if side := case.side_in_header(picture):
        st.caption(f":red[Its DICOM header says {side}.]")
    filmstrip.pane(bench, picture)
