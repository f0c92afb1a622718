"""Decoders meet bad bytes with every type of exception. These turn them all into a message."""

import contextlib
import re
from collections.abc import Iterator

import numpy as np

from ...errors import EchoslideError
from ..scan import Frames

_OBJECT = re.compile(r" ?<\S+ object at \w+>")


@contextlib.contextmanager
def explained(what: str = "The file") -> Iterator[None]:
    try:
        yield
    except EchoslideError:
        raise
    except MemoryError as error:
        raise EchoslideError("There is not enough memory to read this file. Export a part of it.") from error
    except Exception as error:
        first, _, rest = str(error).partition("\n")
        said = rest.strip().rpartition(": ")[2] if first.endswith(":") else first  # pydicom lists each decoder's cause
        cause = _OBJECT.sub("", said)[:100] or type(error).__name__
        raise EchoslideError(f"{what} is damaged or cut short ({cause}). Export or copy it again.") from error


def checked(frames: Frames, count: int) -> Frames:
    """Later frames are decoded long after the file was opened. Each must be there, and as large as the first."""
    shapes: set[tuple[int, ...]] = set()

    def each(first: int) -> Iterator[np.ndarray]:
        decoded = frames(first)
        for index in range(first, count):
            with explained(f"Frame {index + 1} of the clip's {count} frames"):
                if (pixels := next(decoded, None)) is None:
                    raise ValueError("it is missing")
            shapes.add(pixels.shape)
            if len(shapes) > 1:
                raise EchoslideError(f"The clip changes size at frame {index + 1}. Export its two parts apart.")
            yield pixels

    return each
