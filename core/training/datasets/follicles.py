"""Real follicles: model-labelled outlines on training frames, and those of signed cases."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from ...contour.clicks import spline
from ...imaging import marks
from ...samples.ovary import DrawnOvary
from . import data

_OUTLINES = Path(__file__).with_name("follicle_outlines.json")
_SETS = ("ovary/mmotu", "ovary/web_frames", "ovary/kaggle_pconet")


@dataclass(frozen=True, eq=False)
class Labelled(DrawnOvary):
    unsure: list[np.ndarray]  # dark patches that may or may not be follicles


def labelled(root: Path, part: data.Part) -> list[tuple[str, Labelled]]:
    """Each with its group."""
    outlines, found = json.loads(_OUTLINES.read_bytes()), []
    for path in root.glob("ovary/*_reviewed/follicles.json"):
        outlines |= {f"ovary/{path.parent.name}/{file}": own for file, own in json.loads(path.read_bytes()).items()}
    tables = [*(data.rows(root, name, part) for name in _SETS), *data.reviewed(root, "ovary", part)]
    for row in pd.concat(tables).itertuples():
        if own := outlines.get(row.path.relative_to(root).as_posix()):
            follicles, unsure = ([_curve(points) for points in own[kind]] for kind in ("follicles", "unsure"))
            found.append(
                (row.group, Labelled(marks.echoes(data.rgb(row.path)), _curve(own["ovary"]), follicles, unsure))
            )
    return found


def _curve(points: list[list[float]]) -> np.ndarray:
    return spline(np.array(points, float))
