"""The screen of every tool: the strip, the filmstrip, the picture, and the conclusion beside it."""

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from ...core.errors import EchoslideError
from ...core.imaging.io.kinds import FORMATS
from ...core.imaging.scan import Scale
from ...core.records import drafts
from ...core.records.search import Query
from ...core.reports.report import counted
from ...core.review.edits import ChooseFrame, Edit, PictureEdit
from ...core.review.pictures import CasePicture
from ...core.review.study import ToolName
from ..server import records
from ..server.access import user
from ..viewer import component, seeds
from ..viewer.component import Event, Scene
from ..viewer.film import plain_film
from . import actions, exports, filmstrip, follow_up, layout, notices, record_panel, redaction, scale, strip, uploads
from .bench import Bench
from .text import errors_shown
from .workspace import workspace

Panel = Callable[[Bench[Any], CasePicture], None]
ToFrame = Callable[[Any, CasePicture, int], list[Edit]]  # the edits that take a case's picture to another frame

_QUICK_SECONDS = 0.5  # work that ends within this is shown at once, with no progress bar
_TAKEN = f"Formats: {FORMATS}, or a ZIP of them."


@dataclass(frozen=True)
class ToolScreen:
    """What one tool puts on the workbench."""

    tool: ToolName
    upload_label: str
    samples: uploads.Samples
    each_file_a_case: bool
    steps: Mapping[str, str]  # what the empty page says of the job
    hints: Callable[[Bench[Any], CasePicture], dict[str, str]]  # its own ways to click, the one to start with first
    apply: Callable[[Bench[Any], CasePicture, str, Event], None]
    scene: Callable[[Bench[Any], CasePicture, str], Scene]
    role: Callable[[Any, CasePicture], str]
    role_inputs: Panel
    scale_inputs: Panel
    tabs: Mapping[str, Panel]
    batch_row: Callable[[Bench[Any]], None] = lambda bench: None
    point_at: Callable[[Bench[Any], PictureEdit], None] = lambda bench, edit: None  # what was just undone or redone
    to_frame: ToFrame = lambda case, picture, frame: [ChooseFrame(picture.number, frame)]
    instead: Callable[[Bench[Any]], bool] = lambda bench: False  # may draw something else in place of the picture


def show(screen: ToolScreen) -> None:
    space = workspace()
    if (bench := space.bench(screen.tool)) is None:
        _nothing_open(screen)
        return
    if bench.opened.pending and not bench.progress_shown:
        bench.opened.wait(_QUICK_SECONDS)
    busy = bench.progress_shown = bool(bench.opened.pending)
    bench.refresh()
    picture, alone = bench.picture, len(space.benches[screen.tool]) == 1
    if alone and not (picture or busy or bench.case.worked_on or bench.doubts):  # none of its files could be read
        _nothing_open(screen, bench)
        return
    state, others = bench.opened.save_state(), follow_up.listings(bench)
    with st.container(), errors_shown():
        if not busy:
            follow_up.compare_if_due(bench, others)
    strip.show(bench, state)
    with st.container():
        screen.batch_row(bench)
    if picture is None:
        notices.show(bench, state, busy)
        if not (busy or bench.doubts):
            _no_picture(bench)
        return
    if screen.instead(bench):
        _keep_tab(bench)
        return
    side, middle, right = layout.bench()
    tools = _tools(screen, bench, picture)
    tool = bench.tool if bench.tool in tools else next(iter(tools))
    with middle:
        _viewer(screen, bench, picture, tools, tool)
    with right:
        with st.container():
            notices.show(bench, state, busy)
            exports.deliver(bench)
        with st.container():
            if tool == scale.TOOL:
                screen.scale_inputs(bench, picture)
        with st.container(gap="xsmall"):
            beside = follow_up.show(bench, picture, others)
        if beside:
            _keep_tab(bench)
        else:
            _tabs(screen, bench, picture)
    with side:
        filmstrip.thumbnails(bench, picture, screen.role)
        filmstrip.add_and_remove(bench, picture)
        screen.role_inputs(bench, picture)


def scale_inputs(
    bench: Bench[Any], picture: CasePicture, unit: scale.Unit, take: Callable[[Scale | None], None]
) -> None:
    scale.ask(bench, picture.number, bench.ruler, unit, take, picture.still.aspect)
    if picture.given_scale:
        st.button("Clear the scale that was set", on_click=actions.on_press(take, None), type="tertiary")


def ultrasound_scale_inputs(bench: Bench[Any], picture: CasePicture) -> None:
    def take(given: Scale | None) -> None:
        bench.decide_typed(picture.set_scale(given))
        bench.ruler, bench.tool = (), None

    if not bench.ruler:
        scale.ask_tick_spacing(bench, picture, take)
    scale_inputs(bench, picture, "mm", take)


def _nothing_open(screen: ToolScreen, failed: Bench[Any] | None = None) -> None:
    start = uploads.starter(screen.tool, screen.each_file_a_case)
    uploads.uploader(screen.tool, "Choose files", f"Or drop them here. {screen.upload_label} {_TAKEN}", start)
    uploads.sample_menu(screen.tool, screen.samples, start)
    if failed:
        notices.failures(failed)
    with errors_shown():
        if own := drafts.search(records.store(), user(), Query(tool=screen.tool)):
            st.caption(f"You have {counted(len(own), 'draft')} under Cases.")
    layout.steps(screen.steps)


def _no_picture(bench: Bench[Any]) -> None:
    bench.wanted_export = None
    note = "This case has no picture, but it keeps its patient and all that was typed. For another, press New case."
    uploads.uploader(bench.id, "Add a picture to this case", note, functools.partial(uploads.add_to, bench))
    with st.container(horizontal=True):
        st.button("Undo", on_click=actions.on_press(bench.undo), disabled=not bench.case.can_undo)
        st.button("Redo", on_click=actions.on_press(bench.redo), disabled=not bench.case.can_redo(bench.user))


def _tools(screen: ToolScreen, bench: Bench[Any], picture: CasePicture) -> dict[str, str]:
    return screen.hints(bench, picture) | {scale.TOOL: scale.HINT, redaction.TOOL: redaction.HINT}


def _place(bench: Bench[Any], picture: CasePicture) -> str:
    """Names what a click was aimed at."""
    return f"{bench.id} {picture.number} {picture.frame} {picture.pane}"


def _viewer(screen: ToolScreen, bench: Bench[Any], picture: CasePicture, tools: dict[str, str], tool: str) -> None:
    scene = screen.scene(bench, picture, tool)
    if scene.film is None:
        scene = replace(scene, film=plain_film(picture, f"{bench.id} {picture.number}"))
    if tool == scale.TOOL:
        scene = replace(
            scene, shapes=[*scene.shapes, *scale.shapes(bench.ruler, picture)], handles=seeds.handles(bench.ruler)
        )
    elif tool == redaction.TOOL:
        scene = replace(scene, handles=redaction.handles(bench, picture))
    scene = replace(scene, shapes=[*scene.shapes, *redaction.shapes(picture)])
    controls = component.Controls(
        on=_place(bench, picture),
        tools=tools,
        tool=tool,
        can_undo=bench.case.can_undo,
        can_redo=bench.case.can_redo(bench.user),
    )
    apply = functools.partial(_apply, screen, bench)
    component.viewer(screen.tool, picture.still, bench.case.scan_of(picture).scale, scene, controls, apply)


def _apply(screen: ToolScreen, bench: Bench[Any], event: Event) -> None:
    """Keys and close-ups go through all of a case's pictures. A click must find its very picture still there."""
    picture, same_case = bench.picture, event.on.startswith(bench.id)
    if same_case and event.kind in ("undo", "redo"):
        for edit in bench.undo() if event.kind == "undo" else bench.redo():
            screen.point_at(bench, edit)
    elif same_case and event.kind == "tool":
        bench.tool, bench.ruler, bench.corner, bench.picked = event.tool, (), None, None
    elif not (picture and same_case and (event.kind in ("key", "pick") or event.on == _place(bench, picture))):
        raise EchoslideError("The picture changed just as you clicked, so that click was not used.")
    elif event.kind == "frame":
        bench.decide_as_seen(*screen.to_frame(bench.case, picture, event.frame))
    elif event.frame not in (-1, picture.frame) and not event.mode:  # only a sweep has modes, and takes such a click
        raise EchoslideError(f"To work on frame {event.frame + 1}, first press Use this frame.")
    elif event.kind in ("key", "pick") or event.tool not in (scale.TOOL, redaction.TOOL):
        screen.apply(bench, picture, event.tool, event)
    elif event.tool == scale.TOOL:
        bench.ruler = scale.ruled(bench.ruler, event)
    else:
        redaction.apply(bench, picture, event)


def _tab_key(bench: Bench[Any]) -> str:
    return f"{bench.id}-tab"


def open_tab(bench: Bench[Any]) -> str | None:
    return st.session_state.get(_tab_key(bench))


def _keep_tab(bench: Bench[Any]) -> None:
    """Streamlit forgets a widget that is not drawn."""
    if tab := open_tab(bench):
        st.session_state[_tab_key(bench)] = tab


def _tabs(screen: ToolScreen, bench: Bench[Any], picture: CasePicture) -> None:
    panels: dict[str, Panel] = {**screen.tabs, record_panel.TAB: lambda bench, _: record_panel.show(bench)}
    tabs = st.tabs(list(panels), key=_tab_key(bench), on_change="rerun")
    for tab, panel in zip(tabs, panels.values(), strict=True):
        if tab.open:
            with tab, errors_shown():
                panel(bench, picture)
