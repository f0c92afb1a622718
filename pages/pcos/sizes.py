"""The follicles' sizes as a table, folded into bands so that it fits beside the picture."""

from typing import NamedTuple

import streamlit as st

from ...core.imaging.scan import Scale
from ...core.ovary.case import Case
from ...core.ovary.follicles import Follicle
from ...core.reports.report import counted
from ...core.reports.tools.ovary import size_text
from ...core.review.pictures import CasePicture

_A_BAND = 8  # follicles


class _Listed(NamedTuple):
    number: int
    follicle: Follicle
    counts: bool
    frame: int = 0


def show(case: Case, picture: CasePicture) -> None:
    section, sweep = case.sections[picture.number], case.sweeps.get(picture.number)
    if sweep:
        listed = [_Listed(own.number, own.widest, sweep.counts(own), own.widest_frame) for own in sweep.follicles]
    else:
        listed = [_Listed(*own) for own in zip(section.numbers, section.follicles, section.antral, strict=True)]
    if not listed or section.mass:
        return
    rows = {
        "No.": [f"{own.number}+" if own.follicle.added else f"{own.number}" for own in listed],
        "mm" if section.scan.scale else "px": [_size(own, section.scan.scale) for own in listed],
    }
    if sweep:
        rows["Frame"] = [f"{own.frame + 1}" for own in listed]
    bands = "".join(_band(rows, slice(first, first + _A_BAND)) for first in range(0, len(listed), _A_BAND))
    st.html(f'<table class="sizes"><caption>{_caption(listed, bool(sweep))}</caption>{bands}</table>')


def _size(own: _Listed, scale: Scale | None) -> str:
    if not own.follicle.measured:
        return "?"
    size = size_text(own.follicle, scale)
    return size if own.counts else f'<span class="uncounted">{size}</span>'


def _band(rows: dict[str, list[str]], part: slice) -> str:
    cells = {title: "".join(f"<td>{cell}</td>" for cell in row[part]) for title, row in rows.items()}
    return "<tbody>" + "".join(f'<tr><th scope="row">{title}</th>{cells[title]}</tr>' for title in cells) + "</tbody>"


def _caption(listed: list[_Listed], swept: bool) -> str:
    notes = {
        f"{counted(len(listed), 'follicle')} marked{', each at its widest' if swept else ''}.": True,
        "Dashed: not 2 to 9 mm.": any(own.follicle.measured and not own.counts for own in listed),
        "+: added or resized by hand.": any(own.follicle.added for own in listed),
        "?: not sized yet.": not all(own.follicle.measured for own in listed),
    }
    return " ".join(note for note, applies in notes.items() if applies)
