"""Which files of a folder, a ZIP or a patient's disc are scans."""

from collections.abc import Mapping
from pathlib import PurePath

from .kinds import kind_of

_NOT_IMAGES = (
    *(".csv", ".txt", ".json", ".xml", ".ini", ".inf", ".db", ".md", ".pdf", ".rtf", ".doc", ".docx", ".xls", ".xlsx"),
    *(".htm", ".html", ".css", ".js", ".ico", ".svg", ".chm", ".log", ".cfg", ".config", ".geojson", ".ets"),
    *(".exe", ".dll", ".jar", ".bat", ".cmd", ".sh"),
)
_OF_A_VIEWER = (".exe", ".dll", ".jar", ".htm", ".html", ".css")


def is_hidden(path: PurePath) -> bool:
    return any(part.startswith((".", "__MACOSX")) for part in path.parts)


def scans_among(heads: Mapping[PurePath, bytes]) -> list[PurePath]:
    """`heads` has each file's first bytes, by its relative path. Whatever is not known to be something else is tried.

    A disc keeps its scans as DICOM, beside an index, a viewer with its icons, and web pages with small previews.
    """
    dicom = {
        path for path, head in heads.items() if kind_of(head) == "dicom" and path.suffix.lower() not in _NOT_IMAGES
    }
    images = set(dicom)
    if dicom:
        from .dicom_headers import is_other_object  # slow to import

        images = {path for path in dicom if not is_other_object(heads[path])}
    discs = {path.parent for path in heads if _is_part_of_a_disc(path)} if images else set()

    def is_a_picture(path: PurePath) -> bool:
        on_a_disc = not discs.isdisjoint(path.parents) and kind_of(heads[path]) != "zip"
        return path not in dicom and path.suffix.lower() not in _NOT_IMAGES and not on_a_disc

    return sorted(path for path in heads if path in images or is_a_picture(path))


def _is_part_of_a_disc(path: PurePath) -> bool:
    by_name = (
        path.name.upper() == "DICOMDIR" or path.stem.upper() == "AUTORUN" or "IHE_PDI" in map(str.upper, path.parts)
    )
    return by_name or path.suffix.lower() in _OF_A_VIEWER
