"""Playing a sweep, correcting its follicles, and confirming their number."""

import numpy as np
import streamlit as st

from ...core.imaging.geometry.shapes import Shape
from ...core.ovary.case import Case
from ...core.ovary.sweep.edits import FollowClip
from ...core.ovary.sweep.review import Sweep
from ...core.reports.tools.ovary import swept_shapes
from ..viewer.component import Event, Scene
from ..viewer.film import film
from ..workbench import actions
from ..workbench.bench import Bench
from . import calipers

_JOIN, _SPLIT, _RESIZE = "Join", "Split", "Resize"
_KEYS = "Space plays and pauses, and the comma and full stop step."
_MODES = {
    "Add or remove": f"A click adds or removes a follicle for the whole clip. {_KEYS}",
    _JOIN: "Click a follicle and then, in any frame, another that is really the same one.",
    _SPLIT: "Go to the frame in which one number passes to a second follicle, and click it.",
    _RESIZE: "Click a follicle in the frame where it is widest, and drag its calipers.",
}


def scene(bench: Bench[Case], sweep: Sweep) -> Scene:
    picture, follicles = sweep.picture, swept_shapes(sweep)
    clip, own = picture.latest(FollowClip), bench.case.sections[picture.number].outline
    assert clip
    ovaries = sweep.ovaries | ({} if own is None else {picture.frame: own})
    shapes: dict[int, list[Shape]] = {frame: [] for frame in sorted({*clip.frames, picture.frame})}
    for frame, outline in ovaries.items():
        shapes[frame] += [Shape(outline, "mass" if sweep.mass else "outline"), *follicles.get(frame, [])]
    handles, held_in = None, None
    if bench.picked and calipers.picked(bench, picture) is not None:
        (held_in, _), (lines, handles) = bench.picked, calipers.shown(bench, picture)
        shapes[held_in] += lines
    return Scene([], handles, film=film(picture, shapes, sweep.ovaries, _MODES, held_in))


def apply(bench: Bench[Case], sweep: Sweep, event: Event) -> None:
    frame, picture = event.frame, sweep.picture
    if event.mode == _RESIZE or event.kind == "move":
        calipers.apply(bench, picture, frame, event)
    elif event.kind != "add":
        return
    elif event.mode == _SPLIT:
        bench.decide_as_seen(sweep.split(frame, event.point))
    elif event.mode != _JOIN:
        bench.decide_as_seen(*sweep.clicked(frame, event.point))
    elif bench.picked is None:
        sweep.require(frame, event.point)
        bench.picked = (frame, (event.x, event.y))
    else:
        (first_frame, first), bench.picked = bench.picked, None
        bench.decide_as_seen(sweep.joined((first_frame, np.array(first)), (frame, event.point)))


def confirmation(bench: Bench[Case], sweep: Sweep) -> None:
    """The button is offered only where the count can settle something."""
    whole = sweep.proposal.whole
    if not whole:
        st.markdown("The clip does not go from one end of the ovary to the other, or goes too fast.")
    if not sweep.needs:
        st.markdown(":material/check: The count is confirmed.")
    elif sweep.needs == "confirm count" and _would_help(bench.case, sweep):
        confirm = actions.on_press(bench.decide_as_seen, sweep.confirm())
        st.button("Confirm the count", key=f"{bench.id}-{sweep.picture.number}-count", on_click=confirm, type="primary")


def _would_help(case: Case, sweep: Sweep) -> bool:
    before, after = case.conclusion(), case.decided(sweep.confirm()).conclusion()
    return after != before or after.morphology != "cannot_assess" or case.unfinished() is not None
