"""Runs an exported network with LiteRT."""

import functools
import os
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from ..errors import EchoslideError
from ..settings import settings
from . import store

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Runner:
    def __init__(self, content: bytes, threads: int) -> None:
        self._interpreter = Interpreter(model_content=content, num_threads=threads)
        self._input = self._interpreter.get_input_details()[0]["index"]
        self._output = self._interpreter.get_output_details()[0]["index"]
        self._shape: tuple[int, ...] = ()

    def __call__(self, batch: np.ndarray) -> np.ndarray:
        if batch.shape != self._shape:
            self._interpreter.resize_tensor_input(self._input, batch.shape)
            self._interpreter.allocate_tensors()
            self._shape = batch.shape
        self._interpreter.set_tensor(self._input, np.ascontiguousarray(batch, np.float32))
        self._interpreter.invoke()
        return self._interpreter.get_tensor(self._output)


class Network:
    """One loaded model, shared by all users. An interpreter holds state, so each serves one call at a time."""

    def __init__(self, name: str) -> None:
        self._content, self.facts = store.load(name)
        self._name, self.version = name, store.version(self.facts)
        self._turn = threading.Lock()
        self._idle: list[_Runner] = []

    def fact(self, key: str) -> Any:
        """Something that training works out last, with the exported network, such as its threshold."""
        if key not in self.facts:
            raise EchoslideError(
                f"Training stopped before the {key} was set. Run `echoslide train {self._name}` again."
            )
        return self.facts[key]

    @functools.cached_property
    def _wide(self) -> _Runner:
        return _Runner(self._content, min(CORES, 4))

    def __call__(self, batch: np.ndarray) -> np.ndarray:
        """Outputs for a batch of shape (n, height, width, channels), as soon as several cores can give them."""
        with self._turn:
            return self._wide(batch)

    def on_one_core(self, batch: np.ndarray) -> np.ndarray:
        """For callers that are themselves spread over the cores. These calls do not wait for each other."""
        try:
            runner = self._idle.pop()
        except IndexError:
            runner = _Runner(self._content, 1)
        outputs = runner(batch)
        self._idle.append(runner)
        return outputs

    def feature_maps(self, batch: np.ndarray, sides: Sequence[int]) -> list[np.ndarray]:
        """For the first picture, the (side, side, channels) tensor within the network that has each of these sides."""
        inner = Interpreter(model_content=self._content, experimental_preserve_all_tensors=True)
        inner.allocate_tensors()
        inner.set_tensor(inner.get_input_details()[0]["index"], np.ascontiguousarray(batch[:1], np.float32))
        inner.invoke()
        maps = {
            own["shape"][1]: own["index"]
            for own in inner.get_tensor_details()
            if len(own["shape"]) == 4 and own["shape"][0] == 1
        }
        return [inner.get_tensor(maps[side])[0] for side in sides]

    def both_ways(self, image: np.ndarray) -> np.ndarray:
        """A map-making network's output for an image, averaged with that for its mirror image."""
        plain, mirrored = self(np.stack([image, image[:, ::-1]]))
        return (plain + mirrored[:, ::-1]) / 2


def network(name: str) -> Network:
    return _loaded(name, settings().weights)


@functools.cache
def _loaded(name: str, _own_weights: Path | None) -> Network:
    return Network(name)


def forget_loaded() -> None:
    """After training has written new weights."""
    _loaded.cache_clear()


def versions(*names: str) -> dict[str, str]:
    return {name: network(name).version for name in names}


def logit(shares: np.ndarray) -> np.ndarray:
    shares = np.clip(shares, 1e-6, 1 - 1e-6)
    return np.asarray(np.log(shares / (1 - shares)))


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(logits / 2)) / 2
