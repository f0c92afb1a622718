"""Find mitoses in H&E fields, review them, and count them."""

from ...core.histology.case import HistologyCase
from ...core.imaging.scan import Scale
from ...core.reports.tools.histology import shapes
from ...core.review.pictures import CasePicture
from ...core.samples import demo
from ..viewer.component import Event, Scene
from ..workbench import screen
from ..workbench.bench import Bench
from . import findings, microscope, opinion, review

_ADD = "Add a mitosis"
_KEYS = "A accepts the marked candidate, R rejects it, and N and P move on and back."
_HINTS = {
    review.FIELD: f"{_KEYS} G shows them all in a grid. Shift-click adds a mitosis.",
    review.GRID: f"{_KEYS} G shows it in its field.",
    _ADD: "Click a mitosis that was missed.",
}


def page() -> None:
    screen.show(SCREEN)


def _apply(bench: Bench[HistologyCase], picture: CasePicture, tool: str, event: Event) -> None:
    if event.kind == "pick":
        review.pick(bench, event.picture, event.point, event.key)
    elif event.kind == "key":
        review.press(bench, event.key)
    elif picture.number in bench.case.fields:
        if tool == _ADD or event.shift:
            bench.decide_as_seen(bench.case.judge(picture, event.point, True))
        if (index := bench.case.fields[picture.number].figure_at(event.point)) is not None:
            review.mark(bench, (picture.number, index))


def _scene(bench: Bench[HistologyCase], picture: CasePicture, tool: str) -> Scene:
    if not (field := bench.case.fields.get(picture.number)):
        return Scene([])
    review.mark_the_best(bench, picture.number, tool)
    number, index = review.marked(bench) or (None, None)
    drawn = shapes(field, bench.case.threshold, index if number == picture.number else None)
    return Scene(drawn, gallery=review.gallery(bench, tool))


def _role(case: HistologyCase, picture: CasePicture) -> str:
    if picture.number not in case.fields:
        return "Scale in doubt" if picture.number in case.doubtful else "No scale"
    left = case.undecided_in[picture.number]
    return f"Field, {left} undecided" if left else "Field"


def _scale_inputs(bench: Bench[HistologyCase], picture: CasePicture) -> None:
    def take(given: Scale | None) -> None:
        bench.decide_slowly("The new scale", *bench.case.set_scale(picture, given))
        bench.ruler, bench.tool = (), None

    microscope.presets(picture.scan.scale, take)
    screen.scale_inputs(bench, picture, "µm", take)


SCREEN = screen.ToolScreen(
    tool="histopathology",
    upload_label="One patient's H&E fields, at 20x or 40x, make a case.",
    samples=demo.FIELDS,
    each_file_a_case=False,
    steps={
        "Open": "H&E fields of breast carcinoma. A score needs 2 mm² in all. A scanner's file goes to Whole slides.",
        "Review": "Each candidate is boxed and shown up close. Accept or reject it with one key.",
        "Score": "Your count gives the Nottingham mitotic score, and a PDF report is one click away.",
    },
    hints=lambda bench, picture: _HINTS if picture.number in bench.case.fields else {},
    apply=_apply,
    scene=_scene,
    role=_role,
    role_inputs=lambda bench, picture: None,
    scale_inputs=_scale_inputs,
    tabs={"Count": findings.show, "Benign or malignant": opinion.show},
    point_at=review.point_at,
)
