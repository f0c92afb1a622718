"""Enrolled templates, stacked once so that each search is a few array operations."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from .cohort import Cohort
from .matcher import Metric, Placed, metric
from .template import Acquisition, Template
from .windows import FEATURES


class Gallery:
    """`people` and `templates` have an entry for each enrolled scan."""

    def __init__(self, people: Sequence[str], templates: Sequence[Template]) -> None:
        self.people, self.templates = list(people), list(templates)
        self.names, self.owners = np.unique(self.people, return_inverse=True)
        self._placed: dict[Metric, Placed] = {}

    def plus(self, person: str, templates: Sequence[Template]) -> "Gallery":
        grown = Gallery([*self.people, *[person] * len(templates)], [*self.templates, *templates])
        for used, placed in list(self._placed.items()):
            grown._placed[used] = placed.joined(used.place(_signatures(templates)))
        return grown

    @cached_property
    def cohort(self) -> Cohort:
        if (used := metric()) not in self._placed:
            self._placed[used] = used.place(_signatures(self.templates))
        return Cohort.of(used, self._placed[used], self.owners)

    def scores(self, probes: Sequence[Template]) -> np.ndarray:
        """(probes, enrolled scans), however each was taken."""
        return self.cohort.scores(_signatures(probes))

    @property
    def can_name(self) -> bool:
        """On an unfamiliar scanner, it takes a second person to show how alike strangers look."""
        return len(self.names) > 1 or not self.cohort.unfamiliar

    def scans_of(self, person: str | None) -> np.ndarray:
        """A mask."""
        return np.array([name == person for name in self.people], bool)

    @cached_property
    def windows(self) -> np.ndarray:
        """(windows, 9): the paper's features of every template."""
        return np.concatenate([np.empty((0, len(FEATURES))), *(template.windows for template in self.templates)])

    @cached_property
    def window_entries(self) -> np.ndarray:
        """The index of the template that each row of `windows` is from."""
        return np.repeat(np.arange(len(self.templates)), [len(template.windows) for template in self.templates])

    @cached_property
    def _views(self) -> tuple[list[Acquisition], np.ndarray]:
        """Few scans differ in how they were taken, so a search compares each distinct view once."""
        texts = [repr(template.view) for template in self.templates]
        _, first, numbers = np.unique(texts, return_index=True, return_inverse=True)
        return [self.templates[index].view for index in first], numbers

    def comparable(self, view: Acquisition, among: np.ndarray) -> tuple[np.ndarray, set[str]]:
        """Which scans of the mask `among` were taken as this one was, and how its others differ."""
        views, numbers = self._views
        differences = [view.differences(other) for other in views]
        like = np.array([not found for found in differences], bool)[numbers]
        return like & among, {name for number in np.unique(numbers[among]) for name in differences[number]}


def _signatures(templates: Sequence[Template]) -> np.ndarray:
    return np.array([template.signature for template in templates], np.float32)
