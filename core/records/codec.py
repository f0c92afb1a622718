"""Values to JSON and back. A dataclass's field names are its stored keys, and any other set of keys is an error."""

import base64
import dataclasses
import functools
import io
import zlib
from collections.abc import Callable
from datetime import date
from typing import Any, TypeVar

import cattrs
import numpy as np
from cattrs.gen import make_dict_structure_fn

from ..errors import EchoslideError

_Value = TypeVar("_Value")
_MAGIC_BYTES = 10  # of NumPy's format, with its header's length
_converter = cattrs.Converter(detailed_validation=False)


class Unreadable(EchoslideError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"This record cannot be opened, and was left as it is: {cause}.")


def encode(value: Any) -> Any:
    return _converter.unstructure(value)


def decode(stored: Any, kind: type[_Value]) -> _Value:
    try:
        return _converter.structure(stored, kind)
    except (TypeError, ValueError, AttributeError, zlib.error, cattrs.errors.CattrsError) as error:
        raise Unreadable("a value in it is of the wrong kind") from error


def require_keys(stored: dict[str, Any], what: str, *keys: str) -> None:
    """A default must never stand in for a key that was renamed, since that would change the findings unseen."""
    if missing := set(keys) - set(stored):
        raise Unreadable(f"its {what} lacks {', '.join(sorted(missing))}")
    if unknown := set(stored) - set(keys):
        raise Unreadable(f"its {what} has the unknown {', '.join(sorted(unknown))}")


def _strict(kind: Any) -> Callable[[Any, Any], Any]:
    keys, structure = [field.name for field in dataclasses.fields(kind)], make_dict_structure_fn(kind, _converter)

    def checked(stored: dict[str, Any], _kind: Any) -> Any:
        require_keys(stored, kind.__name__, *keys)
        return structure(stored, kind)

    return checked


def _packed(array: np.ndarray) -> str:
    file = io.BytesIO()
    np.save(file, array)
    return base64.b64encode(zlib.compress(file.getvalue(), 1)).decode()


def _unpacked(text: str, _kind: type) -> np.ndarray:
    packed = zlib.decompress(base64.b64decode(text))
    start = packed.index(b"\n", _MAGIC_BYTES) + 1
    shape, fortran_order, dtype = _header(packed[:start])
    return np.frombuffer(packed, dtype, offset=start).reshape(shape, order="F" if fortran_order else "C").copy()


@functools.lru_cache(256)
def _header(packed: bytes) -> tuple[tuple[int, ...], bool, np.dtype]:
    """Parsing it takes ten times as long as all else, and a case's thousands of arrays have few shapes."""
    np.lib.format.read_magic(file := io.BytesIO(packed))
    return np.lib.format.read_array_header_1_0(file)


_converter.register_structure_hook_factory(dataclasses.is_dataclass, _strict)
_converter.register_unstructure_hook(np.ndarray, _packed)
_converter.register_structure_hook(np.ndarray, _unpacked)
_converter.register_unstructure_hook(date, date.isoformat)
_converter.register_structure_hook(date, lambda text, _kind: date.fromisoformat(text))
