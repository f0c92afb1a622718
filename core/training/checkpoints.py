"""What a training run keeps on disk, so that it can go on after a stop and its best weights can be chosen."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

import keras
import numpy as np

from ..errors import EchoslideError

Weights = list[np.ndarray]
Keep = Literal["best", "last"]  # best: of the lowest validation loss, plain or averaged
_Snapshot = Literal["last", "average", "best", "miner"]


@dataclass(frozen=True)
class Run:
    """A checkpoint serves only the run that wrote it."""

    data: str
    seed: int
    steps: int


@dataclass
class Progress:
    step: int = 0
    training: list[float] = field(default_factory=list)  # the mean loss between saves
    validation: dict[str, list[float]] = field(default_factory=dict)  # of the plain and the averaged weights
    best: str | None = None  # in words
    best_loss: float | None = None
    backend: str = field(default_factory=keras.backend.backend)


class Checkpoints:
    def __init__(self, folder: Path, run: Run) -> None:
        self.folder, self.run, self.progress = folder, run, Progress()
        if (folder / "run.json").exists():
            saved = json.loads((folder / "run.json").read_bytes())
            if saved.get("run") != asdict(run):
                raise EchoslideError(
                    f"{folder} holds a run with other data, seed or steps. Delete it, or use --checkpoints."
                )
            self.progress = Progress(**saved["progress"])

    def kept(self, keep: Keep) -> Weights:
        """Without validation rows there is no best, and the last are kept."""
        return self.read("best" if keep == "best" and self.progress.best else "last")

    def read(self, name: _Snapshot) -> Weights:
        with np.load(self.folder / f"{name}.npz") as arrays:
            return list(arrays.values())

    def write(self, name: _Snapshot, weights: Weights) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        np.savez(self.folder / "next.npz", *weights)
        (self.folder / "next.npz").replace(self.folder / f"{name}.npz")

    def restore(self, model: keras.Model) -> None:
        """With the optimiser's state."""
        model.load_weights(self.folder / "state.weights.h5")

    def save(self, model: keras.Model, average: Weights) -> None:
        self.write("last", model.get_weights())
        model.save_weights(self.folder / "next.weights.h5")
        saved = {"run": asdict(self.run), "progress": asdict(self.progress)}
        (self.folder / "next.json").write_text(json.dumps(saved), encoding="utf-8")
        self.write("average", average)
        (self.folder / "next.weights.h5").replace(self.folder / "state.weights.h5")
        (self.folder / "next.json").replace(self.folder / "run.json")
