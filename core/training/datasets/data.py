"""Data sets on disk: a folder each, with `images/` and `manifest.csv`."""

import hashlib
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
from PIL import Image

from ...errors import EchoslideError
from ...imaging import geometry

Part = Literal["fit", "validation", "train", "test"]

# Sets with few groups have theirs named, so that no large share of one is lost by chance.
_VALIDATION_GROUPS = {
    "tg3k_gland": ("sweep03",),
    "brecahad_fields": ("brecahad",),
    "mitos14_fields": ("mitos14_05", "mitos14_10", "mitos14_14"),
    "mitos14_tiles": ("mitos14_05", "mitos14_10", "mitos14_14"),
    "glioma_tiles": ("glioma_b",),
    "atnorm_br_patches": (),
    "atnorm_md_patches": (),
    "kaggle_pconet": (),
    "web_frames": ("clip_ta_pco_1",),
}


def rows(data: Path, name: str, part: Part) -> pd.DataFrame:
    """A set's rows with `path` added; none where the set is absent.

    `train` is cut by group into `fit`, which networks learn from, and `validation`, which sets thresholds.
    """
    folder = data / name
    if not (folder / "manifest.csv").exists():
        return pd.DataFrame(columns=["file", "split", "group", "label", "mask", "path", "folder"])
    table = pd.read_csv(folder / "manifest.csv", dtype={"group": str})
    if missing := {"file", "split", "group"} - set(table):
        raise EchoslideError(f"{folder / 'manifest.csv'} lacks the columns {', '.join(sorted(missing))}.")
    table = table[table.split == ("test" if part == "test" else "train")]
    if part in ("fit", "validation"):
        held = np.array([_held_out(folder.name, group) for group in table.group], bool)
        table = table[held == (part == "validation")]
    return table.assign(path=[folder / file for file in table.file], folder=folder)


def reviewed(data: Path, organ: str, part: Part) -> list[pd.DataFrame]:
    """The rows of each set that was exported from cases."""
    return [rows(data, f"{organ}/{folder.name}", part) for folder in sorted(data.glob(f"{organ}/*_reviewed"))]


def _held_out(name: str, group: str) -> bool:
    if name in _VALIDATION_GROUPS:
        return group.startswith(_VALIDATION_GROUPS[name])
    return hashlib.sha256(group.encode()).digest()[0] % 9 == 0


class NoRowsError(EchoslideError):
    """The data folder has nothing for the job in hand."""


def require(found: object, data: Path, *names: str) -> None:
    if not found:
        raise NoRowsError(f"No usable rows under {data}. It should hold one of: {', '.join(names)}.")


def rgb(path: Path) -> np.ndarray:
    with Image.open(path) as image:
        return np.asarray(image.convert("RGB"))


def mask(path: Path) -> np.ndarray:
    with Image.open(path) as image:
        return np.atleast_3d(np.asarray(image)).max(axis=2) > 0


def outlines(path: Path) -> list[np.ndarray]:
    """The regions of a mask file, largest first, without specks."""
    return [geometry.resample(edge, 160) for edge in geometry.outlines_of(mask(path)) if geometry.area(edge) > 150]
