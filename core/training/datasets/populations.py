"""Signatures of scans, each retaken in several simulated ways, for fitting the matcher."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...samples.speckle import lumpy
from ...thyroid.signature import signature
from ..evaluation.figures import Track
from . import augment, data, thyroids
from .retakes import retakes

_FEWEST_PEOPLE = 10


@dataclass(frozen=True, eq=False)
class Population:
    """Rows go: the first scans of the pairs, their second scans in the same order, then people with only one."""

    people: np.ndarray  # of each row
    signatures: np.ndarray  # (conditions, rows, features)
    pairs: int

    def of(self, people: np.ndarray) -> "Population":
        kept = np.isin(self.people, people)
        return Population(self.people[kept], self.signatures[:, kept], int(kept[: self.pairs].sum()))

    @property
    def is_second(self) -> np.ndarray:
        rows = np.arange(len(self.people))
        return (self.pairs <= rows) & (rows < 2 * self.pairs)

    def covariances(self, values: np.ndarray) -> np.ndarray:
        """(2, conditions, features, features): within a person, and among all scans.

        `values` are the signatures, or features worked out from them.
        """
        apart, shifted = values[0, : self.pairs] - values[0, self.is_second], values - values[0]
        retaking = shifted.swapaxes(1, 2) @ shifted / (2 * len(self.people))
        within = apart.T @ apart / (2 * self.pairs)
        return np.array([within + retaking, np.cov(values[0], rowvar=False) + retaking])


def population(root: Path, seed: int, track: Track) -> Population:
    """The outlined nodules of the `train` rows."""
    rng, panes = np.random.default_rng(seed), thyroids.panes(root, "train")
    pairs = thyroids.nodule_pairs(root, panes, "same_screen") + thyroids.nodule_pairs(root, panes, "cross_file")
    if len(paired := {first.person for first, _ in pairs}) < _FEWEST_PEOPLE:
        raise data.NoRowsError(
            f"The matcher needs two pictures each of {_FEWEST_PEOPLE} people, in {thyroids.NODULES}."
        )

    def described(picture: thyroids.OutlinedNeck) -> np.ndarray:
        """With the outline a little off, as one from clicks is."""
        return signature(dataclasses.replace(picture, outline=lumpy(picture.outline, rng, 0.025)).lobe())

    alone = [picture for picture in panes.values() if picture.person not in paired]
    rows = [*(first for first, _ in pairs), *(second for _, second in pairs), *alone]
    found = [[described(each) for each in retakes(row, augment.pick(rng, rows), rng)] for row in track(rows)]
    return Population(np.array([row.person for row in rows]), np.array(found, np.float32).swapaxes(0, 1), len(pairs))
