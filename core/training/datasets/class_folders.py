"""A user's pictures in `infected/` and `notinfected/` folders, at the top or under `train/` and `test/`."""

from pathlib import Path

import cv2
import numpy as np
import pandas as pd

from ...imaging.geometry.crop import standardise
from . import data

_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".webp", ".tif", ".tiff")
_ALIKE = 0.93


def rows(root: Path, part: data.Part) -> pd.DataFrame:
    folders = {"test": [root / "test"], "validation": []}.get(part, [root, root / "train"])
    found = [
        (path, label, path.name)
        for folder in folders
        for label in ("infected", "notinfected")
        for path in sorted((folder / label).glob("*"))
        if path.suffix.lower() in _SUFFIXES and not path.name.startswith(".")
    ]
    return pd.DataFrame(found, columns=["path", "label", "group"])


def crossing_the_split(root: Path) -> list[Path]:
    """Test pictures that are a training picture again, perhaps resized, mirrored, turned or zoomed a little."""
    train, test = (list(rows(root, part).path) for part in ("train", "test"))
    if not train or not test:
        return []
    known = np.array([_thumbnails(path)[0] for path in train])
    return [path for path in test if (_thumbnails(path) @ known.T).max() > _ALIKE]


def _thumbnails(path: Path) -> np.ndarray:
    """Unit vectors of the picture's middle, as it is and then in other poses."""
    grey = cv2.resize(data.rgb(path)[..., 1], (48, 48), interpolation=cv2.INTER_AREA).astype(np.float32)
    detail = cv2.GaussianBlur(grey, (0, 0), 1.2) - cv2.GaussianBlur(grey, (0, 0), 8)
    views = np.array(
        [
            standardise(
                cv2.warpAffine(side, cv2.getRotationMatrix2D((23.5, 23.5), angle, zoom), (48, 48))[8:40, 8:40]
            ).ravel()
            for side in (detail, detail[:, ::-1].copy())
            for angle in (0, 5, -5, 10, -10, 15, -15, 20, -20, 25, -25, 30, -30)
            for zoom in (1, 0.9, 1.1, 0.8, 1.2)
        ]
    )
    return views / (np.linalg.norm(views, axis=1, keepdims=True) + 1e-6)
