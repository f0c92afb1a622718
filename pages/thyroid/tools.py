"""What a click or a drag on a thyroid scan does, and what each tool draws."""

from dataclasses import replace

import numpy as np

from ...core.contour.fit import Seed
from ...core.errors import EchoslideError
from ...core.imaging import geometry
from ...core.reports.tools.thyroid import shapes
from ...core.review.pictures import CasePicture
from ...core.thyroid.case import ThyroidCase
from ...core.thyroid.edits import Diameter, MeasureIsthmus
from ...core.thyroid.outline import fitted_just_now
from ...core.thyroid.scans import Outlined, edge_map
from ..viewer import calipers, seeds
from ..viewer.component import Event, Handle, Scene
from ..workbench import screen
from ..workbench.bench import Bench
from . import evidence

LOBE, NODULE, PINS, ISTHMUS, CALIPERS = "Lobe", "Nodule", "Pins", "Isthmus", "Calipers"
HINTS = {
    LOBE: f"Click three or more points round the lobe; they need not be exact. {seeds.HINT}",
    NODULE: f"Click three or more points round the nodule. {seeds.HINT}",
    PINS: "Click where the nearest outline should pass. Its far side stays as it is.",
    ISTHMUS: "Click the front and then the back of the isthmus, at the midline. Drag an end to move it.",
    CALIPERS: "Drag the end of a caliper. Right-click or hold it to put that caliper back.",
}
_SETTLING_STAGES = 8


def current_nodule(bench: Bench[ThyroidCase], picture: CasePicture) -> Outlined:
    """The one that she chose or else the last on this picture, and with none there a new one."""
    case, here = bench.case, bench.case.nodules_in[picture.number]
    # One that she chose in another frame or pane is not the one that she is clicking round now.
    chosen = bench.nodule if bench.nodule in (*here, case.next_nodule) else None
    return case.nodule(picture, chosen or max(here, default=case.next_nodule))


def _edited(bench: Bench[ThyroidCase], picture: CasePicture, tool: str) -> list[Outlined]:
    """The outlines whose points this tool shows."""
    if tool == NODULE:
        return [current_nodule(bench, picture)]
    return bench.case.outlined_in(picture) if tool == PINS else [bench.case.lobes[picture.number]]


def _calipers(case: ThyroidCase, picture: CasePicture) -> list[tuple[tuple[Outlined, Diameter] | None, np.ndarray]]:
    """Each with what it measures, which is None for the isthmus."""
    own = [((each, name), ends) for each in case.outlined_in(picture) for name, ends in each.calipers.items()]
    isthmus = case.gland.isthmus
    return [*own, (None, isthmus.ends)] if isthmus and isthmus.picture.number == picture.number else [*own]


def scene(bench: Bench[ThyroidCase], picture: CasePicture, tool: str) -> Scene:
    """Calipers are left out while the paper's windows are shown."""
    case, lobe = bench.case, bench.case.lobes[picture.number]
    drawn = shapes(case, picture)
    if screen.open_tab(bench) == evidence.TAB and tool not in (ISTHMUS, CALIPERS):
        drawn = [shape for shape in drawn if shape.style != "caliper"] + evidence.window_shapes(lobe)
    if tool in (ISTHMUS, CALIPERS):
        shown = [ends for whose, ends in _calipers(case, picture) if tool == CALIPERS or whose is None]
        return Scene(drawn, seeds.handles(bench.ruler) if bench.ruler else calipers.handles(shown))
    handles: list[Handle] = [handle for each in _edited(bench, picture, tool) for handle in seeds.handles(each.seeds)]
    return Scene(drawn, handles, _settling(picture) if tool == LOBE else [])


def _settling(picture: CasePicture) -> list[np.ndarray]:
    """The outline is seen to settle once a seed is added. A correction shows its result at once."""
    fit = fitted_just_now(picture.still, picture.seeds, edge_map(picture))
    if fit is None or any(seed.pin for seed in picture.seeds):
        return []
    return [fit.steps.crop.to_image(stage) for stage in fit.steps.evolution.stages[:_SETTLING_STAGES]]


def apply(bench: Bench[ThyroidCase], picture: CasePicture, tool: str, event: Event) -> None:
    if tool == ISTHMUS and (event.kind == "add" or bench.ruler):
        _place_isthmus(bench, picture, event)
    elif tool in (ISTHMUS, CALIPERS):
        if event.kind != "add":
            _move_caliper(bench, picture, tool, event)
    else:
        outlined, own_event = _aimed_at(_edited(bench, picture, tool), event)
        bench.decide_as_seen(outlined.with_seeds(seeds.edited(outlined.seeds, own_event, pin=tool == PINS)))
        if tool == NODULE:
            bench.nodule = outlined.nodule


def _aimed_at(shown: list[Outlined], event: Event) -> tuple[Outlined, Event]:
    """The outline that an event is for, and the event with its index among that outline's points."""
    if event.kind == "add":
        edges = {each: each.outline.points for each in shown if each.outline}
        return min(
            edges, key=lambda each: abs(geometry.depth_inside(edges[each], event.point)), default=shown[0]
        ), event
    points = [(each, index) for each in shown for index in range(len(each.seeds))]
    if not 0 <= event.index < len(points):
        raise EchoslideError("The points changed just as you dragged one, so that was not used.")
    outlined, index = points[event.index]
    return outlined, replace(event, index=index)


def _place_isthmus(bench: Bench[ThyroidCase], picture: CasePicture, event: Event) -> None:
    """The first click is not yet part of the case."""
    if event.kind != "add" or not bench.ruler:
        bench.ruler = () if event.kind == "delete" else (Seed((event.x, event.y)),)
        return
    ends = calipers.between(np.array(bench.ruler[0].at), event.point)
    bench.ruler = ()
    bench.decide_as_seen(MeasureIsthmus(picture.number, picture.frame, picture.pane, ends))


def _move_caliper(bench: Bench[ThyroidCase], picture: CasePicture, tool: str, event: Event) -> None:
    shown = [(whose, ends) for whose, ends in _calipers(bench.case, picture) if tool == CALIPERS or whose is None]
    index, end = calipers.held(calipers.handles([ends for _, ends in shown]), event)
    whose, ends = shown[index]
    moved = calipers.between(ends[1 - end], event.point) if event.kind == "move" else None
    if moved is not None and end == 0:
        moved = moved[::-1]
    if whose is None:
        bench.decide_as_seen(MeasureIsthmus(picture.number, picture.frame, picture.pane, moved))
    elif moved is not None or whose[1] in whose[0].moves:
        bench.decide_as_seen(whose[0].with_caliper(whose[1], moved))
