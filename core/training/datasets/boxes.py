"""A set's labelled boxes: `boxes.csv` as the IMFRCNN paper has it, or `coco.json`."""

import json
from pathlib import Path, PurePosixPath

import numpy as np
import pandas as pd

from ...errors import EchoslideError

_CORNERS = ["xmin", "ymin", "xmax", "ymax"]
_COLUMNS = {"filename": "file", "image": "file", "label": "class"}
_CLASSES = {"mitotic": "mitotic", "mitosis": "mitotic", "nonmitotic": "non_mitotic", "nonmitosis": "non_mitotic"}
_CLASSES["unknown"] = "unknown"


def key(file: str) -> str:
    """Boxes name their picture with or without its folder."""
    return PurePosixPath(file.replace("\\", "/")).name


def read_boxes(folder: Path) -> dict[tuple[str, str], np.ndarray]:
    """Rows of [left, top, right, bottom], by picture and class."""
    path = next((path for name in ("boxes.csv", "coco.json") if (path := folder / name).exists()), None)
    if path is None:
        return {}
    try:
        table = (
            _coco(path)
            if path.suffix == ".json"
            else pd.read_csv(path, sep=None, engine="python", encoding="utf-8-sig")
        )
        table = table.rename(columns=lambda name: _COLUMNS.get(name.strip().lower(), name.strip().lower())).dropna(
            how="all"
        )
        corners, files = table[_CORNERS].to_numpy(float), table["file"].map(key)
        kinds = table["class"].str.lower().str.replace(r"[\W_]", "", regex=True).map(_CLASSES)
    except (KeyError, ValueError, TypeError, AttributeError) as error:
        raise EchoslideError(f"{path} should give a file, a class and {', '.join(_CORNERS)} for each box.") from error
    if kinds.isna().any() or np.isnan(corners).any():
        raise EchoslideError(
            f"{path} has a box with a corner missing, or a class other than mitotic, non_mitotic or unknown."
        )
    return {at: corners[rows] for at, rows in table.groupby([files, kinds]).indices.items()}


def _coco(path: Path) -> pd.DataFrame:
    coco = json.loads(path.read_bytes())
    files, classes = {i["id"]: i["file_name"] for i in coco["images"]}, {c["id"]: c["name"] for c in coco["categories"]}
    rows = [
        (files[each["image_id"]], classes[each["category_id"]], x, y, x + width, y + height)
        for each in coco["annotations"]
        for x, y, width, height in [each["bbox"]]
    ]
    return pd.DataFrame(rows, columns=["file", "class", *_CORNERS])
