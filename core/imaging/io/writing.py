"""Writing a file so that it appears whole or not at all."""

import contextlib
import os
import secrets
import shutil
from pathlib import Path
from typing import IO

from ...errors import EchoslideError


def write_whole(path: Path, content: IO[bytes], mode: int = 0o666) -> None:
    """It replaces any file of that name. On Linux it has no name until it is complete, so a kill leaves nothing."""
    partial = path.with_name(f".{secrets.token_hex(4)}.partial")
    try:
        nameless = _nameless(path.parent, mode)
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
        with os.fdopen(os.open(partial, flags, mode) if nameless is None else nameless, "wb") as file:
            shutil.copyfileobj(content, file)
            file.flush()
            os.fsync(file.fileno())
            if nameless is not None:
                # Given a descriptor, Python follows the link. The path is absolute, so it is not otherwise used.
                os.link(f"/proc/self/fd/{nameless}", partial, src_dir_fd=nameless)
        partial.replace(path)
    except OSError as error:
        raise EchoslideError(f"{path} could not be written: {error.strerror}.") from error
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


def _nameless(folder: Path, mode: int) -> int | None:
    """None where the system or the disk's format has no such files."""
    if hasattr(os, "O_TMPFILE") and Path("/proc/self/fd").is_dir():
        with contextlib.suppress(OSError):
            return os.open(folder, os.O_WRONLY | os.O_TMPFILE, mode)
    return None
