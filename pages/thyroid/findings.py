"""The gland's sizes, what they still lack, and the nodules on the picture."""

import functools
import html
from collections.abc import Callable
from typing import get_args

import streamlit as st

from ...core.reports.tools.thyroid import cautions, gaps, gland_volume_text, outline_text, volume_text
from ...core.review.pictures import CasePicture
from ...core.thyroid import moves
from ...core.thyroid.case import ThyroidCase
from ...core.thyroid.edits import Diameter, LocateNodule, Site
from ...core.thyroid.gland import SIDES, Gland
from ...core.thyroid.scans import Outlined
from ...core.thyroid.unseen import Unseen
from ...core.thyroid.volumes import Solid
from ..workbench import actions, inputs, scale
from ..workbench.bench import Bench
from ..workbench.text import plain
from . import tools

_SITES: dict[Site | None, str] = {"right": "Right", "isthmus": "Isthmus", "left": "Left"}


def show(bench: Bench[ThyroidCase], picture: CasePicture) -> None:
    case = bench.case
    for work in case.out_of_view[:1]:  # two may be of the same work, seen whole and in its pane
        _out_of_view(bench, work)
    if bench.tool == tools.NODULE:
        _nodule(bench, picture)
    else:
        _lobe(bench, case.lobes[picture.number])
    for section in case.nodules_in[picture.number].values():
        _joins(bench, section)
    st.html(_table(case.gland))
    if doubts := cautions(case):
        st.warning("\n\n".join(map(plain, doubts)))
    for gap in gaps(case):
        st.markdown(f":small[{plain(gap)}]")
    scale.describe(case.scan_of(picture), "mm")
    scale.offer_ticks(bench, picture)


def _button(
    bench: Bench[ThyroidCase], label: str, name: str, action: Callable[[], object], disabled: bool = False
) -> None:
    """Keyed to the case as it is drawn, so that a second press does not act on what the first one left."""
    key = f"{bench.id}-{name}-{len(bench.case.decisions)}"
    st.button(label, key=key, on_click=actions.on_press(action), disabled=disabled)


def _out_of_view(bench: Bench[ThyroidCase], work: Unseen) -> None:
    view = work.view

    def keep() -> None:
        bench.require_at_rest()
        bench.change(lambda case: moves.kept(case, work, bench.user))

    def go_back() -> None:
        bench.decide_as_seen(*work.gone_to())
        bench.show(view.number)

    place = f"frame {view.frame + 1}" if work.other_frame else "the other pane"
    st.warning(f"What you measured in {place} of picture {view.number} is not in the report.")
    name = f"{view.number}-{view.frame}-{view.pane}"
    with st.container(horizontal=True, gap="xsmall"):
        _button(bench, "Go back", f"back-{name}", go_back)
        _button(bench, "Keep it as a picture", f"keep-{name}", keep)
        _button(bench, "Leave it out", f"drop-{name}", lambda: bench.decide_as_seen(*work.cleared()))


def _state(outlined: Outlined, prompt: str) -> None:
    if outlined.outline is None:
        st.info(plain(outlined.problem or prompt))
    elif outlined.outline.settled is False:
        st.warning("The outline did not come to rest. Check it, and pin it where it is wrong.")


def _clear(bench: Bench[ThyroidCase], label: str, outlined: Outlined) -> None:
    edits = [outlined.with_seeds(()), *(outlined.with_caliper(name, None) for name in outlined.moves)]
    name = f"clear-{outlined.picture.number}-{outlined.nodule}"
    _button(bench, label, name, lambda: bench.decide_as_seen(*edits), disabled=not outlined.seeds)


def _lobe(bench: Bench[ThyroidCase], lobe: Outlined) -> None:
    _state(lobe, "Click three or more points round the lobe, and the outline appears.")
    if lobe.carried_from is not None:
        st.info(f"This outline was carried over from frame {lobe.carried_from + 1}. Check it.")
    if lobe.seeds:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.markdown(f":small[This lobe: {outline_text(lobe)}.]" if lobe.outline else "", width="stretch")
            _clear(bench, "Clear", lobe)


def _nodule(bench: Bench[ThyroidCase], picture: CasePicture) -> None:
    case, current = bench.case, tools.current_nodule(bench, picture)
    titles = {key: str(case.gland.nodules[key].number) for key in case.nodules_in[picture.number]}
    new = case.next_nodule if current.seeds else current.nodule
    assert new and current.nodule

    def choose(key: int) -> None:
        bench.nodule = key

    def locate(site: Site | None) -> None:
        assert site and current.nodule
        bench.decide(LocateNodule(current.nodule, site))

    with st.container(horizontal=True, vertical_alignment="bottom"):
        inputs.segments(bench, f"nodule-{new}", "Outlining nodule", titles | {new: "New"}, current.nodule, choose)
        _clear(bench, "Remove it", current)
    _state(current, "Click three or more points round the nodule. Then do the same in the other plane.")
    if current.outline:
        site = case.gland.nodules[current.nodule].site
        inputs.segments(bench, f"site-{current.nodule}", "It lies in", _SITES, site, locate)


def _joins(bench: Bench[ThyroidCase], section: Outlined) -> None:
    """Only she can say that two outlines are of one nodule."""
    case = bench.case
    assert section.nodule
    own = case.gland.nodules[section.nodule]

    def join(key: int) -> None:
        later, earlier = max(key, own.key), min(key, own.key)
        (joining,) = case.gland.nodules[later].solid.sections
        bench.decide_as_seen(*moves.as_nodule(case, joining, earlier))
        bench.nodule = earlier

    for other in moves.other_planes(case, section):
        label = f"Nodule {own.number} is nodule {other.number} of picture {other.solid.sections[0].picture.number}"
        _button(bench, label, f"join-{own.key}-{other.key}", functools.partial(join, other.key))


def _table(gland: Gland) -> str:
    def row(title: str, *cells: str, total: bool = False) -> str:
        head = f"<tr{' class=total' if total else ''}><th>{html.escape(title)}</th>"
        return head + "".join(f"<td>{cell}</td>" for cell in cells) + "</tr>"

    def of(solid: Solid | None) -> list[str]:
        mm = solid.mm if solid else {}
        volume = volume_text(solid.ml, solid.cut_off) if solid and solid.ml else "-"
        return [*(f"{mm[name]:.1f}" if name in mm else "-" for name in get_args(Diameter)), volume]

    isthmus = gland.isthmus.mm if gland.isthmus else None
    rows = [
        *(row(f"{side.capitalize()} lobe", *of(gland.lobes.get(side))) for side in SIDES),
        row("Gland", "", "", "", gland_volume_text(gland) or "-", total=True),
        row("Isthmus", "", "", f"{isthmus:.1f}" if isthmus else "-", ""),
        *(row(each.title.removesuffix(" lobe"), *of(each.solid)) for each in gland.nodules.values()),
    ]
    head = "<tr><th>In mm</th><td>Length</td><td>Width</td><td>Depth</td><td>Volume</td></tr>"
    return f'<table class="gland"><thead>{head}</thead><tbody>{"".join(rows)}</tbody></table>'.replace("at least", "≥")
