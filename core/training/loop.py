"""One resumable training loop for every network, with validation, weight averaging and a choice of checkpoint."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import keras
import numpy as np

from .checkpoints import Checkpoints, Keep, Progress, Run, Weights
from .datasets.data import NoRowsError, Part
from .evaluation.figures import Track
from .networks.layers import Tensor

Example = tuple[np.ndarray | tuple[np.ndarray, ...], np.ndarray]
Draw = Callable[[np.random.Generator], Example]
Predict = Callable[[np.ndarray], np.ndarray]  # a network's outputs for a batch of inputs
# Of the exported file. 8-bit weights halve its size. 8-bit activations too are faster, but a deep network drifts.
Precision = Literal["float16", "int8 weights", "int8"]

_SAVE_EVERY = 200
_VALIDATION_BATCHES = 16
_AVERAGED_SHARE = 0.2  # the moving average remembers about this much of a run
_MINED_AFTER = 0.4  # of a run


@dataclass(frozen=True)
class Recipe:
    build: Callable[[], keras.Model]
    examples: Callable[[Path, Part], Draw]
    loss: Callable[[Tensor, Tensor], Tensor]
    steps: int
    batch: int
    learning_rate: float
    initialise: Callable[[keras.Model], None] = lambda model: None
    for_serving: Callable[[keras.Model], keras.Model] = lambda model: model
    precision: Precision = "float16"
    steady: bool = False  # plain Adam at one rate, in place of AdamW with warm-up and cosine decay
    keep: Keep = "last"
    # The examples for the rest of a run, chosen by the part-trained network's own mistakes.
    mine: Callable[[Path, Predict], Draw] | None = None


def fit(
    recipe: Recipe, data: Path, folder: Path, seed: int, bfloat16: bool, track: Track
) -> tuple[keras.Model, Progress]:
    """Train, or go on from the last checkpoint in `folder`. Gives the float32 model that `recipe.keep` chooses."""
    checkpoints = Checkpoints(folder, Run(str(data.resolve()), seed, recipe.steps))
    if checkpoints.progress.step < recipe.steps:
        _train(recipe, data, checkpoints, bfloat16, track)
    model = recipe.build()
    model.set_weights(checkpoints.kept(recipe.keep))
    return model, checkpoints.progress


def _train(recipe: Recipe, data: Path, checkpoints: Checkpoints, bfloat16: bool, track: Track) -> None:
    seed, progress = checkpoints.run.seed, checkpoints.progress
    draw, held_out = recipe.examples(data, "fit"), _validation_batches(recipe, data)
    keras.utils.set_random_seed(seed)
    model = _compiled(recipe, bfloat16)
    if progress.step:
        checkpoints.restore(model)
    else:
        recipe.initialise(model)
    mining_step = max(round(_MINED_AFTER * recipe.steps / _SAVE_EVERY), 1) * _SAVE_EVERY
    losses, mined, coming = [], False, None
    with ThreadPoolExecutor(1) as drawing:
        for step in track(range(progress.step, recipe.steps)):
            if recipe.mine and step >= mining_step and not mined:
                if step == mining_step:
                    checkpoints.write("miner", model.get_weights())
                draw = _mined(recipe.mine, data, model, checkpoints.read("miner"))
                mined, coming = True, None
            batch = coming.result() if coming else _batch(draw, recipe.batch, seed, step)
            coming = drawing.submit(_batch, draw, recipe.batch, seed, step + 1)
            model.reset_metrics()
            losses.append(float(model.train_on_batch(*batch)))
            if (step + 1) % _SAVE_EVERY == 0 or step + 1 == recipe.steps:
                _take_stock(model, checkpoints, step + 1, float(np.mean(losses)), held_out)
                losses.clear()


def _batch(draw: Draw, size: int, seed: int, step: int) -> Any:
    """Seeded by step, so that a resumed run sees the batches that an unbroken one would."""
    rng = np.random.default_rng([seed, step])
    return keras.tree.map_structure(lambda *parts: np.stack(parts), *(draw(rng) for _ in range(size)))


def _validation_batches(recipe: Recipe, data: Path) -> list[Any]:
    """The same for every seed. None where no rows are set aside."""
    try:
        draw = recipe.examples(data, "validation")
    except NoRowsError:
        return []
    return [_batch(draw, recipe.batch, 0, number) for number in range(_VALIDATION_BATCHES)]


def _mined(mine: Callable[[Path, Predict], Draw], data: Path, model: keras.Model, miner: Weights) -> Draw:
    own = model.get_weights()
    model.set_weights(miner)
    draw = mine(data, model.predict_on_batch)
    model.set_weights(own)
    return draw


def _take_stock(model: keras.Model, checkpoints: Checkpoints, step: int, loss: float, held_out: list[Any]) -> None:
    """Update the moving average, validate it and the weights as they stand, and save."""
    progress, steps, own = checkpoints.progress, checkpoints.run.steps, model.get_weights()
    average = own
    if progress.step:
        share = min((step - progress.step) / (_AVERAGED_SHARE * steps), 1)
        average = [old + share * (new - old) for old, new in zip(checkpoints.read("average"), own, strict=True)]
    if held_out:
        for kind, weights in (("averaged", average), ("plain", own)):  # the last leaves the model as it was
            model.set_weights(weights)
            validation_loss = _mean_loss(model, held_out)
            progress.validation.setdefault(kind, []).append(round(validation_loss, 4))
            # An early network that commits to nothing can have a low loss, so only the second half competes.
            if 2 * step >= steps and (progress.best_loss is None or validation_loss < progress.best_loss):
                progress.best_loss, progress.best = validation_loss, f"the {kind} weights of step {step}"
                checkpoints.write("best", weights)
    progress.step = step
    progress.training.append(round(loss, 4))
    checkpoints.save(model, average)


def _mean_loss(model: keras.Model, batches: list[Any]) -> float:
    losses = []
    for batch in batches:
        model.reset_metrics()
        losses.append(float(model.test_on_batch(*batch)))
    return float(np.mean(losses))


def _compiled(recipe: Recipe, bfloat16: bool) -> keras.Model:
    keras.config.set_dtype_policy("mixed_bfloat16" if bfloat16 else "float32")
    model = recipe.build()
    keras.config.set_dtype_policy("float32")
    model.compile(_optimiser(recipe), recipe.loss, jit_compile=keras.backend.backend() == "jax")
    model.optimizer.build(model.trainable_variables)
    return model


def _optimiser(recipe: Recipe) -> keras.Optimizer:
    if recipe.steady:
        return keras.optimizers.Adam(recipe.learning_rate)
    warmup = max(recipe.steps // 25, 1)
    rate = keras.optimizers.schedules.CosineDecay(
        0.0, max(recipe.steps - warmup, 1), alpha=0.01, warmup_target=recipe.learning_rate, warmup_steps=warmup
    )
    return keras.optimizers.AdamW(rate, weight_decay=0.02)
