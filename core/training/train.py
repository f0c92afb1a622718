"""Train a model by name and write it to a weights folder."""

import dataclasses
import importlib
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from ..models import store
from ..models.catalogue import MODELS
from ..models.network import forget_loaded
from ..settings import override
from .calibration import operating_point
from .evaluation.figures import Track

if TYPE_CHECKING:
    from .checkpoints import Progress
    from .loop import Recipe


@dataclasses.dataclass(frozen=True)
class Options:
    """None leaves it to the recipe."""

    checkpoints: Path
    seed: int = 0
    steps: int | None = None
    keep: Literal["best", "last"] | None = None
    bfloat16: bool = False


def train(name: str, data: Path, out: Path, options: Options, track: Track) -> Path:
    out.mkdir(parents=True, exist_ok=True)
    override(weights=out)  # a later stage, and the threshold, build on the models trained here
    spec, module = MODELS[name], importlib.import_module(f".recipes.{name}", __package__)
    if not spec.in_the_loop:
        return Path(module.train(data, out, options.seed, track))
    from . import loop  # imports Keras, which the matcher does without
    from .export import export

    recipe: loop.Recipe = module.RECIPE
    recipe = dataclasses.replace(recipe, steps=options.steps or recipe.steps, keep=options.keep or recipe.keep)
    model, progress = loop.fit(recipe, data, options.checkpoints / name, options.seed, options.bfloat16, track)
    facts = _facts(name, recipe, options, progress) | {"parameters": model.count_params()}
    draw = recipe.examples(data, "fit") if recipe.precision == "int8" else None
    content = export(recipe.for_serving(model), recipe.precision, draw)
    store.save(out / name, "model.tflite", content, facts)
    forget_loaded()
    if spec.detector:
        store.save(out / name, "model.tflite", content, facts | operating_point(spec.detector, data))
        forget_loaded()
    return out / name


def _facts(name: str, recipe: "Recipe", options: Options, progress: "Progress") -> dict[str, Any]:
    command = f"echoslide train {name} --data DATA --seed {options.seed} --steps {recipe.steps} --keep {recipe.keep}"
    if options.bfloat16:
        command += " --bfloat16"
    facts = {"command": command, "backend": progress.backend, "batch": recipe.batch}
    if recipe.keep == "best" and progress.best:
        facts["kept"] = progress.best
    return facts | {"loss_curve": progress.training, "validation_curves": progress.validation}
