"""What a caller may pass, checked and turned into the types of the analysis."""

import os
from collections.abc import Sequence
from numbers import Real
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from ..errors import EchoslideError
from ..imaging.io import limits
from ..imaging.io.pictures import as_rgb, flatten, to_bytes
from ..imaging.read import read_bytes, read_file
from ..imaging.scan import Scale, Scan

PathOrArray = str | os.PathLike[str] | np.ndarray

_ARRAY_NAME = "array"


def typed_scale(per_px: float | None, mm: float = 1) -> Scale | None:
    """`mm` is the size of the unit that `per_px` is in."""
    if per_px is None:
        return None
    if not isinstance(per_px, Real):
        raise EchoslideError(f"A scale must be a number above zero, not {per_px!r:.40}.")
    return Scale.square(float(per_px) * mm, "a typed value")


def require_choice(name: str, given: object, allowed: Sequence[object]) -> None:
    if given not in allowed:
        raise EchoslideError(f"{name} must be one of {', '.join(map(repr, allowed))}, not {given!r:.40}.")


def as_scan(image: PathOrArray) -> Scan:
    if isinstance(image, np.ndarray):
        return Scan(_ARRAY_NAME, _pixels(image))
    if isinstance(image, str | os.PathLike):
        return read_file(Path(image))
    raise EchoslideError(f"Give the path of an image or a NumPy array, not a {type(image).__name__}.")


def _pixels(array: np.ndarray) -> np.ndarray:
    """An 8-bit RGB copy, so that the caller's later changes do not reach the case."""
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (3, 4))):
        raise EchoslideError(
            f"An array of shape {array.shape} is not an image. "
            "Give (height, width) for grey, or (height, width, 3 or 4) for RGB or RGBA."
        )
    limits.check_size(array.shape[1], array.shape[0])
    if array.dtype == np.uint16:
        return _as_if_from_a_file(array)
    pixels = _as_bytes(array)
    return as_rgb(pixels) if pixels.ndim == 2 else flatten(Image.fromarray(pixels))


def _as_bytes(array: np.ndarray) -> np.ndarray:
    if np.issubdtype(array.dtype, np.integer) and array.min() >= 0 and array.max() <= 255:
        return array.astype(np.uint8)
    if np.issubdtype(array.dtype, np.floating) and array.min() >= 0 and array.max() <= 1:
        return to_bytes(array)
    raise EchoslideError(
        f"These {array.dtype} values are not those of an image. "
        "Give whole numbers from 0 to 255, uint16, or floats from 0 to 1."
    )


def _as_if_from_a_file(array: np.ndarray) -> np.ndarray:
    """16 bits do not say how many of them are used, and the reader of files has the rule for that."""
    if array.ndim == 3:
        array = cv2.cvtColor(array, cv2.COLOR_RGB2BGR if array.shape[2] == 3 else cv2.COLOR_RGBA2BGRA)
    _, content = cv2.imencode(".png", array)
    return read_bytes(_ARRAY_NAME, content.tobytes()).pixels
