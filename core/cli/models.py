"""The commands that rebuild and measure models."""

import contextlib
import enum
import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

import typer

from ..errors import EchoslideError
from ..models.catalogue import MODELS
from .options import AsJson
from .terminal import tracked

ModelName = enum.StrEnum("ModelName", list(MODELS))  # type: ignore[misc]  # mypy wants the members written out
Data = Annotated[Path, typer.Option(exists=True, file_okay=False, help="The data sets.")]


@contextlib.contextmanager
def _training_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise EchoslideError(f'This needs {error.name}. In a checkout, run `pip install ".[train]"`.') from error


def train(
    model: ModelName,
    data: Data,
    out: Annotated[Path, typer.Option(help="The weights folder to write to.")] = Path("trained"),
    checkpoints: Annotated[Path, typer.Option(help="A run that was stopped goes on from here.")] = Path("checkpoints"),
    seed: int = 0,
    steps: Annotated[int | None, typer.Option(min=1, help="In place of the recipe's own number.")] = None,
    keep: Annotated[
        Literal["best", "last"] | None,
        typer.Option(help="The weights of the lowest validation loss, or the last.", show_default="the recipe's"),
    ] = None,
    bfloat16: Annotated[bool, typer.Option("--bfloat16", help="Faster on processors that have it.")] = False,
) -> None:
    """Train a model on the `train` rows."""
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
    with _training_extra():
        from ..training.datasets import class_folders
        from ..training.train import Options
        from ..training.train import train as run

        if copies := class_folders.crossing_the_split(data):
            print(f"Warning: near copies of training pictures are among the test pictures ({len(copies)}, such as "
                  f"{copies[0].name}). Figures measured on them will flatter the model.", file=sys.stderr)  # fmt: skip
        options = Options(checkpoints, seed, steps, keep, bfloat16)
        folder = run(model.value, data, out, options, lambda steps: tracked(steps, f"Training {model}"))
    print(f"Wrote {folder}. To use and evaluate it, set ECHOSLIDE_WEIGHTS={out.resolve()}")


def evaluate(
    model: ModelName,
    data: Data,
    card: Annotated[
        Path | None, typer.Option(help="Where to write the card.", show_default="the model's folder")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Measure a model on the `test` rows, and write its card."""
    with _training_extra():
        from ..training.evaluate import evaluate as run

        figures, written = run(model.value, data, card, lambda items: tracked(items, f"Measuring {model}"))
    for figure in figures:
        print(json.dumps(vars(figure)) if as_json else f"{figure.name}: {figure.text}, {figure.cases}")
    print(f"Wrote {written}", file=sys.stderr)
