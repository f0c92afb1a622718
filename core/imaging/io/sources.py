"""Files, folders and ZIP archives as one flat list of things to read."""

import functools
import io
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO

from ...errors import EchoslideError
from ..read import read_bytes, read_file
from ..scan import Scan
from . import limits

_NOT_IMAGES = (".csv", ".txt", ".json", ".xml", ".ini", ".inf", ".db", ".md", ".htm", ".html", ".pdf", ".exe", ".dll")
_HEAD = 4096


@dataclass(frozen=True)
class Source:
    name: str
    read: Callable[[], Scan]
    path: Path | None = None
    study: tuple[str, str] | None = (
        None  # of a DICOM file that was uploaded or zipped: its study's UID and its patient's id
    )


def by_study(sources: Sequence[Source]) -> list[list[Source]]:
    """The files of one DICOM study together, and any other by itself, in the order of the first of each."""
    groups: dict[object, list[Source]] = {}
    for place, source in enumerate(sources):
        groups.setdefault(source.study or place, []).append(source)
    return list(groups.values())


def _study(file: IO[bytes]) -> tuple[str, str] | None:
    if file.read(132)[128:] != b"DICM":
        return None
    from .dicom import study_of

    file.seek(0)
    return study_of(file)


def from_paths(paths: Iterable[str]) -> Iterator[Source]:
    for given in paths:
        path = Path(given)
        if path.is_dir():
            parts_of_slides = {index.with_suffix("") for index in path.rglob("*.mrxs")}
            files = (file for file in sorted(path.rglob("*")) if file.is_file() and file.parent not in parts_of_slides)
            inside = [str(file) for file in files if _may_be_image(file.relative_to(path), _head(file))]
            yield from from_paths(inside) if inside else [_refused(given, "The folder holds no image.")]
        elif _head(path).startswith(b"PK\3\4"):
            yield from _archive(given, path)
        else:
            yield Source(given, functools.partial(read_file, path), path)


def from_upload(name: str, content: bytes) -> list[Source]:
    if content.startswith(b"PK\3\4"):
        return _archive(name, io.BytesIO(content))
    return [Source(name, functools.partial(read_bytes, name, content), study=_study(io.BytesIO(content)))]


def _head(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(_HEAD)
    except OSError:  # reading it in full will report the cause
        return b""


def _may_be_image(path: PurePath, head: bytes) -> bool:
    """A study comes with an index, reports, a viewer and hidden files. Those are passed over; all else is tried."""
    if any(part.startswith((".", "__MACOSX")) for part in path.parts) or path.suffix.lower() in _NOT_IMAGES:
        return False
    if head[128:132] != b"DICM":
        return True
    from .dicom import is_other_object

    return not is_other_object(head)


def _archive(name: str, file: Path | io.BytesIO) -> list[Source]:
    """Members are read in memory, one at a time, and their names never become paths."""

    def read(member: zipfile.ZipInfo) -> Scan:
        limits.check_bytes(member.file_size)
        try:
            with zipfile.ZipFile(file) as archive, archive.open(member) as packed:
                content = packed.read(member.file_size + 1)
        except Exception as error:  # each compression method has exceptions of its own
            raise EchoslideError("This file is damaged inside the ZIP. Export the study again.") from error
        return read_bytes(PurePath(member.filename).name, content)

    try:
        with zipfile.ZipFile(file) as archive:
            members = sorted((m for m in archive.infolist() if not m.is_dir()), key=lambda m: m.filename)
            limits.check_archive(len(members), sum(member.file_size for member in members))
            if any(member.flag_bits & 1 for member in members):
                raise EchoslideError("The ZIP has a password. Unpack it first.")
            images = [m for m in members if _may_be_image(PurePath(m.filename), archive.open(m).read(_HEAD))]
            studies = {member: _study(archive.open(member)) for member in images}
    except EchoslideError as error:
        return [_refused(name, str(error))]
    except Exception:
        return [_refused(name, "The ZIP is damaged or cut short. Export or copy it again.")]
    sources = [Source(f"{name}/{m.filename}", functools.partial(read, m), study=studies[m]) for m in images]
    return sources or [_refused(name, "The ZIP holds no image.")]


def _refused(name: str, message: str) -> Source:
    def read() -> Scan:
        raise EchoslideError(message)

    return Source(name, read)
