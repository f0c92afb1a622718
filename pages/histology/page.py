"""Find mitoses in H&E fields, review them, and count them."""

from ...core.histology.case import HistologyCase
from ...core.histology.counting.count import count
from ...core.imaging.scan import Scale
from ...core.reports.tools.histology import shapes
from ...core.review.pictures import CasePicture
from ...core.samples import demo
from ..viewer.component import Event, Scene
from ..workbench import screen
from ..workbench.bench import Bench
from . import findings, microscope, opinion, review

_REVIEW, _ADD = "Review", "Add a mitosis"
_HINTS = {
    _REVIEW: "Click a close-up to go to it. A accepts, R rejects, N and P move on and back. Shift-click adds one.",
    _ADD: "Click a mitosis that was missed.",
}


def page() -> None:
    screen.show(SCREEN)


def _apply(bench: Bench[HistologyCase], picture: CasePicture, tool: str, event: Event) -> None:
    if picture.number not in bench.case.fields:
        return
    if event.kind == "pick":
        review.look_at(bench, picture.number, event.index)
    elif event.kind == "key":
        review.press(bench, event.key)
    else:
        if tool == _ADD or event.shift:
            bench.decide_as_seen(bench.case.judge(picture, event.point, True))
        if (figure := bench.case.fields[picture.number].figure_at(event.point)) is not None:
            bench.figure = figure


def _scene(bench: Bench[HistologyCase], picture: CasePicture, _tool: str) -> Scene:
    if not (field := bench.case.fields.get(picture.number)):
        return Scene([])
    bench.figure = min(bench.figure, max(len(field.figures) - 1, 0))
    return Scene(shapes(field, bench.case.threshold, bench.figure), gallery=review.gallery(bench, field))


def _role(case: HistologyCase, picture: CasePicture) -> str:
    if not (field := case.fields.get(picture.number)):
        return "No scale"
    unreviewed = count([field], case.threshold).unreviewed
    return f"Field, {unreviewed} to review" if unreviewed else "Field"


def _scale_inputs(bench: Bench[HistologyCase], picture: CasePicture) -> None:
    def take(given: Scale | None) -> None:
        bench.decide_slowly("the new scale", *bench.case.set_scale(picture, given))
        bench.ruler, bench.tool = (), None

    microscope.presets(picture.scan.scale, take)
    screen.scale_inputs(bench, picture, "µm", take)


SCREEN = screen.ToolScreen(
    tool="histopathology",
    upload_label="New case: one or more H&E fields, at 20x or 40x",
    samples=demo.FIELDS,
    each_file_a_case=False,
    steps={
        "Open": "H&E fields of breast carcinoma. A score needs 2 mm² in all. A scanner's file goes to Whole slides.",
        "Review": "Each candidate is boxed and shown up close. Accept or reject it with one key.",
        "Score": "Your count gives the Nottingham mitotic score, and a PDF report is one click away.",
    },
    hints=lambda bench, picture: _HINTS if picture.scan.scale else {},
    apply=_apply,
    scene=_scene,
    role=_role,
    role_inputs=lambda bench, picture: None,
    scale_inputs=_scale_inputs,
    tabs={"Count": findings.show, "Benign or malignant": opinion.show},
    point_at=review.point_at,
)
