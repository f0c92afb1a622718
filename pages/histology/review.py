"""Going through a case's candidates, one after another."""

from typing import Any

from ...core.histology.case import HistologyCase
from ...core.histology.detection.figures import Figure
from ...core.histology.edits import JudgeFigure
from ...core.histology.field import Field
from ...core.review.edits import PictureEdit
from ..workbench.bench import Bench

_CLOSE_UP_UM = 32
_ACCEPT, _REJECT, _NEXT, _PREVIOUS = "arnp"


def press(bench: Bench[HistologyCase], key: str) -> None:
    if key in (_ACCEPT, _REJECT):
        decide(bench, key == _ACCEPT)
    else:
        step(bench, forwards=key == _NEXT)


def decide(bench: Bench[HistologyCase], accepted: bool) -> None:
    """Decide the marked candidate, and move on to the next."""
    picture = bench.picture
    field = bench.case.fields.get(picture.number) if picture else None
    if picture and field and bench.figure < len(field.figures):
        figure = field.figures[bench.figure]
        if figure.accepted != accepted:
            bench.decide_as_seen(bench.case.judge(picture, figure.centre, accepted))
        step(bench, forwards=True)


def step(bench: Bench[HistologyCase], forwards: bool) -> None:
    """To the next candidate or the one before, in another field if this one has no more."""
    assert bench.picture
    here = (bench.picture.number, bench.figure)
    places = [(number, index) for number, field in bench.case.fields.items() for index in range(len(field.figures))]
    if forwards:
        look_at(bench, *min((place for place in places if place > here), default=here))
    else:
        look_at(bench, *max((place for place in places if place < here), default=here))


def look_at(bench: Bench[HistologyCase], picture: int, figure: int) -> None:
    bench.show(picture)
    bench.figure, bench.jumps = figure, bench.jumps + 1


def point_at(bench: Bench[HistologyCase], edit: PictureEdit) -> None:
    """After an undo, the next key decides that same figure."""
    field = bench.case.fields.get(edit.picture)
    if isinstance(edit, JudgeFigure) and field and (figure := field.figure_at(edit.centre)) is not None:
        look_at(bench, edit.picture, figure)


def gallery(bench: Bench[HistologyCase], field: Field) -> dict[str, Any]:
    threshold = bench.case.threshold or field.threshold
    items = [
        {
            "x": float(figure.centre[0]),
            "y": float(figure.centre[1]),
            "label": _label(figure),
            "mitotic": figure.kind(threshold) == "mitotic",
        }
        for figure in field.figures
    ]
    return {
        "items": items,
        "current": bench.figure,
        "jumps": bench.jumps,
        "side": _CLOSE_UP_UM / field.um_per_px,
        "keys": [_ACCEPT, _REJECT, _NEXT, _PREVIOUS],
    }


def _label(figure: Figure) -> str:
    verdict = {True: "✓ ", False: "✗ ", None: ""}[figure.accepted]
    return verdict + ("yours" if figure.score is None else f"{figure.score:.2f}")
