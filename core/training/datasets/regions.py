"""Outlined glands, nodules, ovaries and lesions, for training and measuring contours."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...imaging import marks
from . import data

# Name -> set and label filter.
SOURCES = {
    "gland": ("thyroid/tg3k_gland", None),
    "nodule": ("thyroid/ddti_nodule", None),
    "ovary": ("ovary/mmotu", "label == 'ovary_normal'"),
    "lesion": ("ovary/mmotu", "label != 'ovary_normal'"),
    "cyst": ("ovary/mmotu", "label == 'simple_cyst'"),
}
# The same in exported sets. Recipes take an "ovary" to have few follicles of its own.
_REVIEWED = {
    "gland": "label == 'lobe'",
    "nodule": "label == 'nodule'",
    "ovary": "label == 'ovary' and follicles <= 5",
    "lesion": "label == 'mass'",
}


@dataclass(frozen=True, eq=False)
class Region:
    group: str
    grey: np.ndarray
    outline: np.ndarray


def load(root: Path, source: str, part: data.Part, most_a_picture: int | None = None) -> list[Region]:
    name, condition = SOURCES[source]
    table = data.rows(root, name, part).dropna(subset="mask")
    tables = [table.query(condition) if condition else table]
    if source in _REVIEWED:
        tables += [own.query(_REVIEWED[source]) for own in data.reviewed(root, name.partition("/")[0], part)]
    found = []
    for row in (row for own in tables for row in own.itertuples()):
        grey = marks.echoes(data.rgb(row.path))
        found += [Region(row.group, grey, outline) for outline in data.outlines(row.folder / row.mask)[:most_a_picture]]
    return found
