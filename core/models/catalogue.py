"""Every model that can be trained and measured. Modules are named, not imported: training is an optional extra."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ModelSpec:
    name: str  # also that of its folder of weights, and of its module in core/training/recipes
    evaluation: str  # the module in core/training/evaluation that measures it and holds its card's text
    in_the_loop: bool = True  # its recipe module has a RECIPE; otherwise it has a `train` function of its own
    detector: str | None = None  # the mitosis detector whose last stage it is, and whose threshold it holds


MODELS = {
    spec.name: spec
    for spec in (
        ModelSpec("contour", evaluation="contour"),
        ModelSpec("matcher", evaluation="matcher", in_the_loop=False),
        ModelSpec("ovary", evaluation="ovary"),
        ModelSpec("follicles", evaluation="follicles"),
        ModelSpec("pconet", evaluation="pconet"),
        ModelSpec("pconet_paper", evaluation="pconet"),
        ModelSpec("inception", evaluation="pconet"),
        ModelSpec("candidates", evaluation="candidates"),
        ModelSpec("screen", evaluation="candidates"),
        ModelSpec("mitosis", evaluation="mitosis", detector="fast"),
        ModelSpec("imfrcnn", evaluation="mitosis", detector="imfrcnn"),
        ModelSpec("faster_rcnn", evaluation="mitosis", detector="faster_rcnn"),
        ModelSpec("tissue", evaluation="tissue", in_the_loop=False),
    )
}
