"""Measure a model and write its card."""

import importlib
from pathlib import Path

from ..errors import EchoslideError
from ..models import store
from .evaluation import card
from .evaluation.figures import Estimate, Evaluation, Plot, Track

# Models that are measured in the same way share a module.
_MODULES = {"pconet_paper": "pconet", "inception": "pconet", "imfrcnn": "mitosis", "faster_rcnn": "mitosis"}


def evaluate(name: str, root: Path, folder: Path | None, track: Track) -> tuple[list[Estimate], Path]:
    module = importlib.import_module(f".evaluation.{_MODULES.get(name, name)}", __package__)
    _, facts = store.load(name)
    report: Evaluation = module.measure(name, root, track)
    if not report.figures:
        raise EchoslideError(f"{root} has no test rows for the {name} model.")
    if curve := facts.get("loss_curve"):
        steps = [200 * (n + 1) for n in range(len(curve))]
        report.plots.append(Plot("Training", "Step", "Mean loss", {"Training loss": (steps, curve)}))
    return report.figures, card.write(folder or store.folder_of(name), name, module.CARDS[name], facts, report, root)
