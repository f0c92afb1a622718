"""Going through all of a case's candidates, best first."""

from typing import Any

import numpy as np

from ...core.errors import EchoslideError
from ...core.histology.case import HistologyCase, Place
from ...core.histology.edits import JudgeFigure
from ...core.review.edits import PictureEdit
from ..viewer import pictures
from ..workbench.bench import Bench

FIELD, GRID = "Field", "Grid"
_ACCEPT, _REJECT, _NEXT, _PREVIOUS, TOGGLE_GRID = _KEYS = tuple("arnpg")
_CLOSE_UP_UM = 32
_A_STRETCH = 60  # candidates


def marked(bench: Bench[HistologyCase]) -> Place | None:
    """The candidate that a key decides. One that another detector or scale has replaced is no longer marked."""
    number, centre = bench.figure or (0, None)
    figures = bench.case.fields[number].figures if number in bench.case.fields else ()
    return next(((number, n) for n, figure in enumerate(figures) if tuple(figure.centre) == centre), None)


def mark(bench: Bench[HistologyCase], place: Place | None) -> None:
    bench.figure = (place[0], tuple(bench.case.figure(place).centre)) if place else None


def mark_the_best(bench: Bench[HistologyCase], shown: int, tool: str) -> None:
    """As the page is drawn, so that a key never decides a candidate that is out of sight."""
    place = marked(bench)
    just_opened = tool == GRID and not (bench.jumps or _begun(bench.case))
    if place is None or just_opened or (tool != GRID and place[0] != shown):
        best = next((place for place in bench.case.undecided if tool == GRID or place[0] == shown), None)
        mark(bench, best)
        bench.jumps += bool(best and bench.jumps)


def _begun(case: HistologyCase) -> bool:
    return len(case.undecided) < len(case.candidates)


def press(bench: Bench[HistologyCase], key: str) -> None:
    if key in (_ACCEPT, _REJECT):
        decide(bench, key == _ACCEPT)
    elif key != TOGGLE_GRID:
        _step(bench, 1 if key == _NEXT else -1)
    elif bench.tool == GRID:
        bench.tool = FIELD
        look_at(bench, marked(bench))
    else:
        bench.tool = GRID


def pick(bench: Bench[HistologyCase], picture: int, point: np.ndarray, key: str) -> None:
    """A close-up was clicked, or one of its verdicts."""
    field = bench.case.fields.get(picture)
    if field is None or (index := field.figure_at(point)) is None:
        raise EchoslideError("The candidates changed just as you clicked, so that click was not used.")
    place = (picture, index)
    if key:
        _judge(bench, place, key == _ACCEPT)
        following = _next_undecided(bench.case, place)
        bench.show(following[0] if following else bench.shown)
        mark(bench, following)
    else:
        look_at(bench, place)


def decide(bench: Bench[HistologyCase], accepted: bool) -> None:
    """Decide the marked candidate, and move on to the next that is undecided. After the last, none is marked."""
    if place := marked(bench):
        from_the_top = not (bench.jumps or _begun(bench.case))  # the first was only the best of the field on screen
        _judge(bench, place, accepted)
        look_at(bench, _next_undecided(bench.case, None if from_the_top else place))


def _judge(bench: Bench[HistologyCase], place: Place, accepted: bool) -> None:
    if bench.case.figure(place).accepted != accepted:
        bench.decide_as_seen(bench.case.judge_candidate(place, accepted))


def _next_undecided(case: HistologyCase, after: Place | None) -> Place | None:
    order = case.candidates
    start = order.index(after) if after in order else 0
    return next((place for place in order[start:] + order[:start] if case.figure(place).accepted is None), None)


def reject_the_rest(bench: Bench[HistologyCase]) -> None:
    bench.require_at_rest()
    bench.decide(*bench.case.reject_the_rest())
    bench.figure = None


def _step(bench: Bench[HistologyCase], by: int) -> None:
    order, place = bench.case.candidates, marked(bench)
    if place in order:
        look_at(bench, order[int(np.clip(order.index(place) + by, 0, len(order) - 1))])
    elif order:
        look_at(bench, order[0 if by > 0 else -1])


def look_at(bench: Bench[HistologyCase], place: Place | None) -> None:
    if place:
        bench.show(place[0])
    mark(bench, place)
    bench.jumps += 1


def point_at(bench: Bench[HistologyCase], edit: PictureEdit) -> None:
    """After an undo, the next key decides that same figure."""
    field = bench.case.fields.get(edit.picture)
    if isinstance(edit, JudgeFigure) and field and (index := field.figure_at(edit.centre)) is not None:
        look_at(bench, (edit.picture, index))


def gallery(bench: Bench[HistologyCase], tool: str) -> dict[str, Any]:
    case, places, current = bench.case, list(bench.case.candidates), marked(bench)
    if current and current not in places:  # she clicked one outside the counted square
        places.append(current)
    if tool != GRID:  # the strip grows as she goes along it, since each close-up slows every key
        places = places[: (places.index(current) if current else 0) // _A_STRETCH * _A_STRETCH + 2 * _A_STRETCH]
    return {
        "items": [_item(case, place) for place in places],
        "addresses": {number: pictures.tiled_address(field.scan) for number, field in case.fields.items()},
        "current": places.index(current) if current else None,
        "grid": tool == GRID,
        "jumps": bench.jumps,
        "keys": _KEYS,
    }


def _item(case: HistologyCase, place: Place) -> dict[str, Any]:
    number, _ = place
    field, figure = case.fields[number], case.figure(place)
    x, y = figure.centre.tolist()
    verdict = {True: "✓ ", False: "✗ ", None: ""}[figure.accepted]
    return {
        "picture": number,
        "x": x,
        "y": y,
        "side": _CLOSE_UP_UM / field.um_per_px,
        "label": verdict + ("yours" if figure.score is None else f"{figure.score:.2f}"),
        "mitotic": figure.kind(field.level(case.threshold)) == "mitotic",
        "accepted": figure.accepted,
    }
