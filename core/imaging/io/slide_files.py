"""The files that a slide is made of, and whether they are still as they were."""

import contextlib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

_HAMAMATSU_PART = re.compile(r"hamamatsu\.(ImageFile.*|MapFile)")


class Stamp(NamedTuple):
    path: Path
    size: int
    changed_us: int  # some network file systems keep no finer time


def stamp(path: Path) -> Stamp:
    status = path.stat()
    return Stamp(path, status.st_size, status.st_mtime_ns // 1000)


def other_parts(path: Path, properties: Mapping[str, str]) -> list[Path]:
    """What OpenSlide reads besides the file that it was given. `properties` are OpenSlide's."""
    vendor = properties["openslide.vendor"]
    if vendor == "mirax":
        return sorted(file for file in path.with_suffix("").iterdir() if file.suffix.lower() in (".dat", ".ini"))
    if vendor == "hamamatsu":
        return sorted(path.parent / name for key, name in properties.items() if _HAMAMATSU_PART.fullmatch(key))
    if vendor == "dicom" and (series := _series(path)):
        return sorted(file for file in path.parent.iterdir() if file != path and _series(file) == series)
    return []


def _series(path: Path) -> str | None:
    import pydicom  # slow to import

    if path.is_file():
        with contextlib.suppress(Exception):  # anything may lie beside a slide, and fail in any way
            return str(pydicom.dcmread(path, stop_before_pixels=True).SeriesInstanceUID)
    return None
