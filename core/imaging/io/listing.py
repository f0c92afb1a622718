"""Which files of a folder, a ZIP or a patient's disc are scans."""

import contextlib
import io
from collections.abc import Mapping
from pathlib import PurePath

from PIL import Image

from .kinds import kind_of

_PROGRAMS = (".exe", ".dll", ".jar", ".plist")
_WEB_PAGES = (".htm", ".html", ".css")
_NOT_IMAGES = (
    *(".csv", ".txt", ".json", ".xml", ".ini", ".inf", ".db", ".md", ".pdf", ".rtf", ".doc", ".docx", ".xls", ".xlsx"),
    *(".js", ".ico", ".svg", ".chm", ".log", ".cfg", ".config", ".geojson", ".ets", ".bat", ".cmd", ".sh"),
    *_PROGRAMS,
    *_WEB_PAGES,
)
_LARGEST_PREVIEW_PX = 400


def is_hidden(path: PurePath) -> bool:
    return any(part.startswith((".", "__MACOSX")) for part in path.parts)


class Collection:
    """A disc keeps its scans as DICOM, beside an index, a viewer with its icons, and web pages with small previews."""

    def __init__(self, heads: Mapping[PurePath, bytes]) -> None:
        """`heads` has each file's first bytes, by its relative path."""
        self._heads = heads
        self._dicom = {path for path, head in heads.items() if _is_dicom(path, head)}
        self._images = set(self._dicom)
        if self._dicom:
            from .dicom_headers import is_other_object  # slow to import

            self._images = {path for path in self._dicom if not is_other_object(heads[path])}
        self._with_images = {folder for path in self._images for folder in path.parents}
        discs = {path.parent for path in heads if _is_part_of_a_disc(path)}
        self._only_dicom = discs | self._homes_of(_PROGRAMS) if self._images else set()
        self._no_previews = self._homes_of(_WEB_PAGES) if self._images else discs
        self._parts_of_slides = {path.parent for path in heads if path.name.lower() == "slidedat.ini"}
        self._parts_of_slides |= {path.with_suffix("") for path in heads if path.suffix.lower() == ".mrxs"}

    def _homes_of(self, suffixes: tuple[str, ...]) -> set[PurePath]:
        """For each such file, the widest folder round it that holds no scan, or else its own."""
        files = (path for path in self._heads if path.suffix.lower() in suffixes)
        return {next((up for up in reversed(p.parents) if up not in self._with_images), p.parent) for p in files}

    def on_a_disc(self, path: PurePath) -> bool:
        return not self._only_dicom.isdisjoint(path.parents)

    def scans(self) -> list[PurePath]:
        """Whatever is not known to be something else is tried."""
        return sorted(path for path in self._heads if path in self._images or self._may_be_a_scan(path))

    def _may_be_a_scan(self, path: PurePath) -> bool:
        if path in self._dicom or path.suffix.lower() in _NOT_IMAGES or path.parent in self._parts_of_slides:
            return False
        if self.on_a_disc(path):
            return kind_of(self._heads[path]) == "zip"
        return self._no_previews.isdisjoint(path.parents) or not _is_small(self._heads[path])


def _is_dicom(path: PurePath, head: bytes) -> bool:
    """Without a preamble, its first bytes could be those of many another file."""
    return kind_of(head) == "dicom" and (head[128:132] == b"DICM" or path.suffix.lower() not in _NOT_IMAGES)


def _is_part_of_a_disc(path: PurePath) -> bool:
    names = [part.upper() for part in path.parts]
    return names[-1] == "DICOMDIR" or path.stem.upper() == "AUTORUN" or "IHE_PDI" in names


def _is_small(head: bytes) -> bool:
    with contextlib.suppress(Exception), Image.open(io.BytesIO(head), formats=("PNG", "JPEG", "GIF", "BMP")) as image:
        return max(image.size) <= _LARGEST_PREVIEW_PX
    return False
