"""One resumable training loop for every network."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import keras
import numpy as np

from ..errors import EchoslideError
from .evaluation.figures import Track
from .networks.layers import Tensor

Example = tuple[np.ndarray | tuple[np.ndarray, ...], np.ndarray]
Draw = Callable[[np.random.Generator], Example]
# Of the exported file. 8-bit weights halve its size. 8-bit activations too are faster, but a deep network drifts.
Precision = Literal["float16", "int8 weights", "int8"]

_SAVE_EVERY = 200


@dataclass(frozen=True)
class Recipe:
    build: Callable[[], keras.Model]
    examples: Callable[[Path], Draw]
    loss: Callable[[Tensor, Tensor], Tensor]
    steps: int
    batch: int
    learning_rate: float
    initialise: Callable[[keras.Model], None] = lambda model: None
    for_serving: Callable[[keras.Model], keras.Model] = lambda model: model
    precision: Precision = "float16"
    steady: bool = False  # plain Adam at one rate, in place of AdamW with warm-up and cosine decay


def fit(
    recipe: Recipe, draw: Draw, data: Path, checkpoints: Path, seed: int, bfloat16: bool, track: Track
) -> tuple[keras.Model, list[float]]:
    """Train, or go on from the last checkpoint. Gives the float32 model and the mean loss between saves."""
    keras.utils.set_random_seed(seed)
    keras.config.set_dtype_policy("mixed_bfloat16" if bfloat16 else "float32")
    model = recipe.build()
    keras.config.set_dtype_policy("float32")
    model.compile(_optimiser(recipe), recipe.loss, jit_compile=False)
    model.optimizer.build(model.trainable_variables)

    run = {"data": str(data.resolve()), "seed": seed, "steps": recipe.steps}
    curve = _resume(model, checkpoints, run)
    if not curve:
        recipe.initialise(model)
    losses = []
    for step in track(range(int(model.optimizer.iterations.numpy()), recipe.steps)):
        # Seeded by step, so that a resumed run sees the batches that an unbroken one would.
        rng = np.random.default_rng([seed, step])
        batch = keras.tree.map_structure(lambda *parts: np.stack(parts), *(draw(rng) for _ in range(recipe.batch)))
        model.reset_metrics()
        losses.append(float(model.train_on_batch(*batch)))
        if (step + 1) % _SAVE_EVERY == 0 or step + 1 == recipe.steps:
            curve.append(round(float(np.mean(losses)), 4))
            losses.clear()
            _save(model, checkpoints, run | {"curve": curve, "saved": time.time()})
    plain = recipe.build()
    plain.set_weights(model.get_weights())
    return plain, curve


def _optimiser(recipe: Recipe) -> keras.Optimizer:
    if recipe.steady:
        return keras.optimizers.Adam(recipe.learning_rate)
    warmup = max(recipe.steps // 25, 1)
    rate = keras.optimizers.schedules.CosineDecay(
        0.0, max(recipe.steps - warmup, 1), alpha=0.01, warmup_target=recipe.learning_rate, warmup_steps=warmup
    )
    return keras.optimizers.AdamW(rate, weight_decay=0.02)


def _resume(model: keras.Model, folder: Path, run: dict[str, Any]) -> list[float]:
    if not (folder / "run.json").exists():
        return []
    saved = json.loads((folder / "run.json").read_bytes())
    if any(saved[key] != value for key, value in run.items()):
        raise EchoslideError(f"{folder} holds a run with other data, seed or steps. Delete it, or use --checkpoints.")
    model.load_weights(folder / "last.weights.h5")
    return list(saved["curve"])


def _save(model: keras.Model, folder: Path, run: dict[str, Any]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    model.save_weights(folder / "next.weights.h5")
    (folder / "next.json").write_text(json.dumps(run), encoding="utf-8")
    (folder / "next.weights.h5").replace(folder / "last.weights.h5")
    (folder / "next.json").replace(folder / "run.json")
