"""Files, folders and ZIP archives as one flat list of things to read."""

import functools
import io
import os
import zipfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePath, PureWindowsPath
from typing import IO

from ...errors import EchoslideError
from ..read import read_bytes, read_file
from ..scan import Scan
from . import damage, limits, listing
from .kinds import HEAD_BYTES, kind_of

# Python unpacks the other methods without a bound, or not at all.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_METHOD_NAMES = {9: "Deflate64", zipfile.ZIP_BZIP2: "bzip2", zipfile.ZIP_LZMA: "LZMA"}


@dataclass(frozen=True)
class Source:
    name: str
    read: Callable[[], Scan]
    path: Path | None = None
    study: tuple[str, str] | None = None  # of a DICOM file: its study's UID and its patient's id
    slide: tuple[str, int] | None = None  # of a DICOM slide's file: its series, and the width of this level


def by_study(sources: Sequence[Source]) -> list[list[Source]]:
    """The files of one DICOM study together, and any other by itself, in the order of the first of each."""
    groups: dict[object, list[Source]] = {}
    for place, source in enumerate(sources):
        groups.setdefault(source.study or place, []).append(source)
    return list(groups.values())


def one_for_each_slide(sources: Sequence[Source]) -> list[Source]:
    """A DICOM slide has a file for each level, and for its label. Only the finest is kept."""
    repeated = _coarser_levels(sources)
    return [source for place, source in enumerate(sources) if place not in repeated]


def _coarser_levels(sources: Sequence[Source]) -> dict[int, Source]:
    """By place in the list, each with the finest file of its slide."""
    levels = [(place, *source.slide) for place, source in enumerate(sources) if source.slide]
    finest: dict[str, int] = {}
    for place, series, _ in sorted(levels, key=lambda level: -level[2]):
        finest.setdefault(series, place)
    return {place: sources[finest[series]] for place, series, _ in levels if place != finest[series]}


def from_paths(paths: Iterable[str]) -> list[Source]:
    """Each file that is named gets an answer, so a further file of one slide gets one that says so."""
    sources: list[Source] = []
    for given in paths:
        is_folder = os.path.isdir(given)  # noqa: PTH112, since pathlib's raises at a name that is too long
        sources += _folder(given) if is_folder else _file(given)
    for place, finest in _coarser_levels(sources).items():
        sources[place] = _refused(sources[place].name, f"This is the same slide as {finest.name}, which is read once.")
    return sources


def slides_in(folder: Path) -> dict[str, Path]:
    """By relative name, with one file for each DICOM slide. A link that leads out of the folder is left out."""
    from .slides import is_slide  # slow to import

    root = folder.resolve()
    files = (file for file in sorted(root.rglob("*")) if file.is_file() and file.resolve().is_relative_to(root))
    sources = one_for_each_slide([source for file in files if is_slide(file) for source in _file(str(file))])
    return {str(source.path.relative_to(root)): source.path for source in sources if source.path}


def dicom_files_in(folder: str) -> list[Path]:
    """Reports too, but not a disc's index. None if it is not a folder."""
    files = sorted(Path(folder).rglob("*")) if os.path.isdir(folder) else []  # noqa: PTH112
    return [file for file in files if file.name.upper() != "DICOMDIR" and kind_of(_head(file)) == "dicom"]


def from_upload(name: str, content: bytes) -> list[Source]:
    if kind_of(content[:HEAD_BYTES]) == "zip":
        return _archive(name, functools.cache(lambda: zipfile.ZipFile(io.BytesIO(content))))
    source = Source(name, functools.partial(read_bytes, name, content))
    return [_placed(source, content[:HEAD_BYTES], lambda: io.BytesIO(content))]


def _file(given: str) -> list[Source]:
    path = Path(given)
    if kind_of(head := _head(path)) == "zip":
        return _archive(given, lambda: _zip_at(path, path.stat().st_mtime_ns))
    return [_placed(Source(given, functools.partial(read_file, path), path), head, lambda: path.open("rb"))]


@functools.lru_cache(4)
def _zip_at(path: Path, _changed_ns: int) -> zipfile.ZipFile:
    """Opening one reads its whole directory, and a folder may hold more of them than can be open at once."""
    return zipfile.ZipFile(path)


def _folder(given: str) -> list[Source]:
    root = Path(given)
    files = [file for file in root.rglob("*") if file.is_file() and not listing.is_hidden(file.relative_to(root))]
    parts_of_slides: set[Path] = set()
    if any(file.suffix.lower() in (".vms", ".vmu") for file in files):
        from .slides import parts_beside

        parts_of_slides = {
            part for file in files if file.suffix.lower() in (".vms", ".vmu") for part in parts_beside(file)
        }
    heads: dict[PurePath, bytes] = {
        file.relative_to(root): _head(file) for file in files if file not in parts_of_slides
    }
    listed, sources = listing.Collection(heads), []
    for path in listed.scans():
        found = _file(str(root / path))
        of_a_viewer = listed.on_a_disc(path) and kind_of(heads[path]) == "zip" and not any(s.study for s in found)
        sources += [] if of_a_viewer else found
    return one_for_each_slide(sources) or [_refused(given, "The folder holds no image.")]


def _head(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(HEAD_BYTES)
    except (OSError, ValueError):  # reading it in full will report the cause
        return b""


def _placed(source: Source, head: bytes, opened: Callable[[], IO[bytes]]) -> Source:
    """With the study or the slide that it belongs to, if it is DICOM."""
    if kind_of(head) != "dicom":
        return source
    from .dicom_headers import belonging  # slow to import

    with opened() as file:
        found = belonging(file)
    return replace(source, study=found.study, slide=(found.slide, found.slide_width) if found.slide else None)


def _archive(name: str, opened: Callable[[], zipfile.ZipFile]) -> list[Source]:
    """Members are read in memory, one at a time, and their names never become paths."""

    def read(path: PurePath, member: zipfile.ZipInfo) -> Scan:
        limits.check_unpacked(member.compress_size, member.file_size, "If it is a scan, unpack the ZIP first.")
        with damage.explained("This file of the ZIP"), opened().open(member) as packed:
            content = packed.read(member.file_size + 1)
        return read_bytes(path.name, content)

    try:
        with damage.explained("The ZIP"):
            members = _members(opened())
            heads = {path: _member_head(opened(), member) for path, member in members.items()}
            sources = []
            for path in listing.Collection(heads).scans():
                source = Source(f"{name}/{members[path].filename}", functools.partial(read, path, members[path]))
                sources.append(_placed(source, heads[path], functools.partial(opened().open, members[path])))
    except EchoslideError as error:
        return [_refused(name, str(error))]
    return one_for_each_slide(sources) or [_refused(name, "The ZIP holds no image.")]


def _members(archive: zipfile.ZipFile) -> dict[PurePath, zipfile.ZipInfo]:
    """By path. Some programs on Windows part its folders with a backslash."""
    files = [member for member in archive.infolist() if not member.is_dir()]
    limits.check_archive(len(files), sum(member.file_size for member in files))
    if any(member.flag_bits & 1 for member in files):
        raise EchoslideError("The ZIP has a password. Unpack it first.")
    if others := [member.compress_type for member in files if member.compress_type not in _METHODS]:
        method = _METHOD_NAMES.get(others[0], f"method {others[0]}")
        raise EchoslideError(f"The ZIP's compression is {method}, which Echoslide does not read. Unpack it first.")
    paths: dict[PurePath, zipfile.ZipInfo] = {PurePath(*PureWindowsPath(each.filename).parts): each for each in files}
    if len(paths) < len(files):
        raise EchoslideError("The ZIP has two files of one name. Unpack it first, and keep both.")
    return {path: paths[path] for path in paths if not listing.is_hidden(path)}


def _member_head(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    try:
        with archive.open(member) as packed:
            return packed.read(HEAD_BYTES)
    except Exception:  # reading it in full will report the cause
        return b""


def _refused(name: str, message: str) -> Source:
    def read() -> Scan:
        raise EchoslideError(message)

    return Source(name, read)
