"""Signatures of pairs of scans, the second taken in several simulated ways, for fitting the matcher."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from ...imaging import geometry
from ...imaging.io.pictures import as_rgb, to_bytes
from ...samples.speckle import lumpy
from ...thyroid.signature import signature
from . import data, thyroids
from .augment import log_uniform

PRIORS = np.array([0.4, 0.15, 0.1, 0.2, 0.15])  # of the conditions, in the order of `_conditions`


@dataclass(frozen=True, eq=False)
class Population:
    people: np.ndarray  # of each pair
    first: np.ndarray  # (pairs, features)
    second: np.ndarray  # (conditions, pairs, features)
    others: np.ndarray  # signatures of people with no second picture

    def where(self, kept: np.ndarray) -> "Population":
        return Population(self.people[kept], self.first[kept], self.second[:, kept], self.others)

    @property
    def everyone(self) -> np.ndarray:
        return np.concatenate([self.first, self.second[0], self.others])

    def covariances(self) -> np.ndarray:
        """(2, conditions, features, features): within a person, and among all scans."""
        apart, shifted = self.first - self.second, self.second - self.second[0]
        within, added = (rows.swapaxes(1, 2) @ rows / (2 * len(self.first)) for rows in (apart, shifted))
        return np.array([within, np.cov(self.everyone, rowvar=False) + added])

    def features(self, kept: slice) -> "Population":
        return Population(self.people, self.first[:, kept], self.second[..., kept], self.others[:, kept])


def _conditions(picture: thyroids.OutlinedNeck, rng: np.random.Generator) -> list[thyroids.OutlinedNeck]:
    """As it is; with another gain; another zoom too; another preset; and outlined round another part of the gland."""
    gain, zoom = log_uniform(rng, 0.7, 1.45), log_uniform(rng, 0.7, 1.4)
    grey = cv2.cvtColor(picture.pixels, cv2.COLOR_RGB2GRAY).astype(np.float32)
    grey += rng.uniform(-0.6, 1.0) * (grey - cv2.GaussianBlur(grey, (0, 0), rng.uniform(0.8, 2)))
    preset = to_bytes((grey.clip(0) / 80) ** log_uniform(rng, 0.7, 1.45) * 80 / 255 * log_uniform(rng, 0.8, 1.25))
    centre, span = picture.outline.mean(axis=0), np.ptp(picture.outline, axis=0)
    moved = (picture.outline - centre) * log_uniform(rng, 0.55, 1.4) * np.exp(rng.normal(0, 0.2, 2))
    moved += (centre + rng.normal(0, (0.25, 0.1)) * span).clip(centre - span / 3, centre + span / 3)
    return [
        picture,
        picture.retaken(gain),
        picture.retaken(1 / gain, zoom),
        dataclasses.replace(picture, pixels=as_rgb(preset)),
        dataclasses.replace(picture, outline=geometry.kept_on(moved, grey)),
    ]


def populations(root: Path, seed: int) -> list[Population]:
    rng = np.random.default_rng(seed)

    def described(picture: thyroids.OutlinedNeck) -> np.ndarray:
        """With the outline a little off, as one from clicks is."""
        return signature(dataclasses.replace(picture, outline=lumpy(picture.outline, rng, 0.025)).lobe())

    def population(pairs: list[thyroids.Pair], others: list[thyroids.OutlinedNeck]) -> Population:
        second = np.array([list(map(described, _conditions(b, rng))) for _, b in pairs]).swapaxes(0, 1)
        first = np.array([described(a) for a, _ in pairs])
        alone = np.array([described(picture) for picture in others]).reshape(-1, first.shape[1])
        return Population(np.array([a.person for a, _ in pairs]), first, second, alone)

    panes = thyroids.panes(root, "train")
    nodules = thyroids.nodule_pairs(root, panes, "same_screen") + thyroids.nodule_pairs(root, panes, "cross_file")
    data.require(nodules, root, thyroids.NODULES)
    paired = {first.person for first, _ in nodules}
    found = [population(nodules, [picture for picture in panes.values() if picture.person not in paired])]
    if glands := thyroids.gland_pairs(root, "train"):
        found.append(population(glands, []))
    return [*found, population([(thyroids.simulated(n, 0), thyroids.simulated(n, 1)) for n in range(60)], [])]
