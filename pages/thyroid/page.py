"""Outline a thyroid lobe from clicks, measure it, and enrol or identify the person."""

from ...core.imaging.scan import Side
from ...core.reports.tools.thyroid import shapes
from ...core.review.pictures import CasePicture
from ...core.samples import demo
from ...core.thyroid.case import ThyroidCase
from ...core.thyroid.edits import SetPlane, SetSide
from ...core.thyroid.outline import fitted_just_now
from ...core.thyroid.template import Plane
from ..server import records
from ..viewer import seeds
from ..viewer.component import Event, Scene
from ..workbench import filmstrip, inputs, screen
from ..workbench.bench import Bench
from ..workbench.workspace import workspace
from . import evidence, findings, people

_SEEDS, _PINS = "Seeds", "Pins"
_HINTS = {
    _SEEDS: f"Click about six points round the lobe; they need not be exact. {seeds.HINT}",
    _PINS: "Click where the outline should pass. The far side stays as it is.",
}
_SIDES: dict[Side | None, str] = {None: "Not stated", "right": "Right", "left": "Left"}
_PLANES: dict[Plane | None, str] = {None: "Not stated", "transverse": "Transverse", "longitudinal": "Longitudinal"}
_SETTLING_STAGES = 8


def page() -> None:
    screen.show(SCREEN)
    if workspace().bench("thyroid") is None:
        people.enrolled(records.registry())


def _apply(bench: Bench[ThyroidCase], picture: CasePicture, tool: str, event: Event) -> None:
    bench.decide_as_seen(picture.set_seeds(seeds.edited(picture.seeds, event, pin=tool == _PINS)))


def _scene(bench: Bench[ThyroidCase], picture: CasePicture, _tool: str) -> Scene:
    """The outline is seen to settle once a seed is added. A correction shows its result at once."""
    lobe, settling = bench.case.lobes[picture.number], []
    fit = fitted_just_now(picture.still, picture.seeds, bench.case.edge_map(picture))
    if fit and not any(seed.pin for seed in picture.seeds):
        settling = [fit.steps.crop.to_image(stage) for stage in fit.steps.evolution.stages[:_SETTLING_STAGES]]
    drawn = shapes(lobe) + (evidence.window_shapes(lobe) if screen.open_tab(bench) == evidence.TAB else [])
    return Scene(drawn, handles=seeds.handles(picture.seeds), settling=settling)


def _role(case: ThyroidCase, picture: CasePicture) -> str:
    lobe = case.lobes[picture.number]
    return ", ".join(part for part in (lobe.side, lobe.plane) if part).capitalize() or "Lobe not stated"


def _role_inputs(bench: Bench[ThyroidCase], picture: CasePicture) -> None:
    number, lobe = picture.number, bench.case.lobes[picture.number]
    inputs.choice(bench, f"side-{number}", "Lobe", _SIDES, lobe.side, lambda side: bench.decide(SetSide(number, side)))
    inputs.choice(
        bench, f"plane-{number}", "Plane", _PLANES, lobe.plane, lambda plane: bench.decide(SetPlane(number, plane))
    )
    filmstrip.pane(bench, picture)


SCREEN = screen.ToolScreen(
    tool="thyroid",
    upload_label="New case: one patient's thyroid scans",
    samples=demo.NECKS,
    each_file_a_case=False,
    steps={
        "Open": "An ultrasound still or clip of a thyroid lobe. For its volume, open both planes.",
        "Outline": "Click about six points round the lobe, and a contour settles on its edge. Drag one to correct it.",
        "Compare": "Read its size, enrol the person, or search for them among the people enrolled.",
    },
    hints=lambda bench, picture: _HINTS,
    apply=_apply,
    scene=_scene,
    role=_role,
    role_inputs=_role_inputs,
    scale_inputs=screen.ultrasound_scale_inputs,
    tabs={"Findings": findings.show, evidence.TAB: evidence.texture, "Steps": evidence.steps},
)
