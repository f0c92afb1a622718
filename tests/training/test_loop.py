import dataclasses

import keras
import numpy as np
import pytest

from echoslide.core.errors import EchoslideError
from echoslide.core.training import loop
from echoslide.core.training.datasets.data import NoRowsError


@pytest.fixture(autouse=True)
def frequent_saves(monkeypatch):
    monkeypatch.setattr(loop, "_SAVE_EVERY", 5)


def line(slope, noise=0.0):
    def draw(rng):
        x = rng.normal(size=1).astype(np.float32)
        return x, (slope * x + rng.normal(0, noise)).astype(np.float32)

    return draw


def recipe(fit, validation, **changes):
    def examples(root, part):
        if part == "validation" and not validation:
            raise NoRowsError("none")
        return fit if part == "fit" else validation

    def build():
        return keras.Sequential([keras.Input((1,)), keras.layers.Dense(1, use_bias=False, kernel_initializer="zeros")])

    return dataclasses.replace(loop.Recipe(build, examples, "mse", 60, 8, 0.2, steady=True, keep="best"), **changes)


def fitted(plan, folder, track=iter):
    model, progress = loop.fit(plan, folder.parent, folder, 0, False, track)
    return model.get_weights()[0].item(), progress


@pytest.mark.parametrize("stop", [13, 27, 43], ids=["before mining", "at mining", "after mining"])
def test_a_stopped_run_resumes_to_the_same_weights(tmp_path, stop):
    def stopping(steps):
        yield from steps[:stop]
        raise KeyboardInterrupt

    def mine(root, predict):
        return line(1 + predict(np.ones((1, 1))).item())

    plan = recipe(line(1), line(2), mine=mine, learning_rate=0.05)
    unbroken, progress = fitted(plan, tmp_path / "a")
    with pytest.raises(KeyboardInterrupt):
        fitted(plan, tmp_path / "b", stopping)
    resumed, resumed_progress = fitted(plan, tmp_path / "b")
    assert unbroken > 1.5  # only the mined examples lead beyond 1
    assert (resumed, resumed_progress.validation) == (pytest.approx(unbroken), progress.validation)
    with pytest.raises(EchoslideError, match="other data, seed or steps"):
        fitted(dataclasses.replace(plan, steps=40), tmp_path / "b")


def test_validation_keeps_the_weights_from_before_a_run_went_wrong(tmp_path):
    plan = recipe(line(3), line(1), learning_rate=0.03)
    best, progress = fitted(plan, tmp_path / "run")
    last, _ = fitted(dataclasses.replace(plan, keep="last"), tmp_path / "run")
    assert (best, last > 1.4) == (pytest.approx(1, abs=0.1), True)
    assert len(progress.validation["plain"]) == len(progress.training) == 12


def test_averaging_steadies_noisy_weights(tmp_path):
    _, progress = fitted(recipe(line(1, noise=3), line(1), steps=200, learning_rate=0.4), tmp_path / "run")
    averaged, plain = (np.mean(progress.validation[kind][20:]) for kind in ("averaged", "plain"))
    assert averaged < plain / 3


def test_without_validation_rows_the_last_weights_are_kept(tmp_path):
    slope, progress = fitted(recipe(line(2), None), tmp_path / "run")
    assert (slope, progress.best, progress.validation) == (pytest.approx(2, abs=0.15), None, {})
