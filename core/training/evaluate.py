"""Measure a model and write its card."""

import importlib
from pathlib import Path
from typing import Any

from ..errors import EchoslideError
from ..models import store
from ..models.catalogue import MODELS
from .evaluation import card
from .evaluation.figures import Curves, Estimate, Evaluation, Plot, Track

_STEPS_A_POINT = 200  # the loop saves this often


def evaluate(name: str, root: Path, folder: Path | None, track: Track) -> tuple[list[Estimate], Path]:
    module = importlib.import_module(f".evaluation.{MODELS[name].evaluation}", __package__)
    _, facts = store.load(name)
    report: Evaluation = module.measure(name, root, track)
    if not report.figures:
        raise EchoslideError(f"{root} has no test rows for the {name} model.")
    if facts.get("loss_curve"):
        report.plots.append(_learning_curves(facts))
    return report.figures, card.write(folder or store.folder_of(name), name, module.CARDS[name], facts, report, root)


def _learning_curves(facts: dict[str, Any]) -> Plot:
    steps = [_STEPS_A_POINT * (point + 1) for point in range(len(facts["loss_curve"]))]
    curves: Curves = {"Training loss": (steps, facts["loss_curve"])}
    for kind, losses in facts.get("validation_curves", {}).items():
        curves[f"Validation, {kind} weights"] = (steps, losses)
    return Plot("Training", "Step", "Mean loss", curves)
