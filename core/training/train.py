"""Train a model by name and write it to a weights folder."""

import dataclasses
import importlib
from pathlib import Path

from ..histology.detection.blocks import NETWORKS
from ..models import store
from ..models.network import forget_loaded
from ..settings import override
from .evaluation.figures import Track
from .evaluation.matching import best_threshold
from .recipes.matcher import train_matcher
from .recipes.tissue import train_tissue


def train(
    name: str, data: Path, out: Path, checkpoints: Path, seed: int, steps: int | None, bfloat16: bool, track: Track
) -> Path:
    out.mkdir(parents=True, exist_ok=True)
    override(weights=out)  # a later stage, and the threshold, build on the models trained here
    if name == "matcher":
        return train_matcher(data, out, seed)
    if name == "tissue":
        return train_tissue(data, out, track)
    from . import loop  # imports Keras, which the matcher does without
    from .export import export

    recipe: loop.Recipe = importlib.import_module(f".recipes.{name}", __package__).RECIPE
    recipe = dataclasses.replace(recipe, steps=steps or recipe.steps)
    draw = recipe.examples(data)
    model, curve = loop.fit(recipe, draw, data, checkpoints / name, seed, bfloat16, track)
    command = f"echoslide train {name} --data DATA --seed {seed} --steps {recipe.steps}" + " --bfloat16" * bfloat16
    facts = {"command": command, "batch": recipe.batch, "parameters": model.count_params(), "loss_curve": curve}
    content = export(recipe.for_serving(model), recipe.precision, draw)
    store.save(out / name, "model.tflite", content, facts)
    forget_loaded()
    if name in (stages[-1] for stages in NETWORKS.values()):
        store.save(out / name, "model.tflite", content, facts | {"threshold": best_threshold(name, data)})
    return out / name
