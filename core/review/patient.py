"""Whom a case is about."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

from ..errors import EchoslideError
from .typed import parse_date

LONGEST_NAME = 120
_JOINERS = dict.fromkeys(map(ord, "\u200c\u200d"))  # part of the spelling in Persian and in Indic scripts


@dataclass(frozen=True)
class Patient:
    """Any part may be unknown. With neither a name nor an id, nobody is named."""

    name: str = ""
    id: str = ""  # the clinic's number for them
    birth_date: date | None = None

    @classmethod
    def from_dicom(cls, header: Mapping[str, str]) -> "Patient":
        family, _, others = header.get("PatientName", "").partition("=")[0].partition("^")
        name = ", ".join(part for part in (_printable(family), _printable(others.replace("^", " "))) if part)
        number = _printable(header.get("PatientID", ""))
        return cls(name[:LONGEST_NAME], number, dicom_date(header.get("PatientBirthDate", "")))

    @property
    def named(self) -> bool:
        return bool(self.name or self.id)

    @property
    def label(self) -> str:
        """All that is known, on one line."""
        parts = [self.name] if self.name else []
        if self.id:
            parts.append(f"ID {self.id}")
        if self.birth_date:
            parts.append(f"born {self.birth_date}")
        return ", ".join(parts)

    def contradicts(self, other: "Patient") -> bool:
        """Whether a detail that both give differs by more than its capitals."""
        pairs = zip(self._comparable(), other._comparable(), strict=True)
        return any(mine and theirs and mine != theirs for mine, theirs in pairs)

    def is_same(self, other: "Patient") -> bool:
        """An id decides. Without one, it takes the same name and the same birth date."""
        if self.id or other.id:
            return self.id.casefold() == other.id.casefold()
        return self.named and self._comparable() == other._comparable()

    def may_be(self, other: "Patient") -> bool:
        """Whether the two share a name or an id, as they do while one is typed over with the other."""
        pairs = ((self.name, other.name), (self.id, other.id))
        return any(mine and mine.casefold() == theirs.casefold() for mine, theirs in pairs)

    def _comparable(self) -> tuple[str, str, date | None]:
        return self.name.casefold(), self.id.casefold(), self.birth_date


def tidy(text: str) -> str:
    """A typed name or id, as it is stored and compared."""
    text = " ".join(unicodedata.normalize("NFC", text).split())
    if len(text) > LONGEST_NAME or not text.translate(_JOINERS).isprintable():
        raise EchoslideError(f"A name or number can have up to {LONGEST_NAME} printable characters.")
    return text


def dicom_date(text: str) -> date | None:
    """Scanners and anonymisers write placeholders such as 00000000, which mean that it is unknown."""
    try:
        return parse_date(text)
    except EchoslideError:
        return None


def _printable(text: str) -> str:
    kept = (letter if letter.isprintable() or ord(letter) in _JOINERS else " " for letter in text[:LONGEST_NAME])
    return " ".join(unicodedata.normalize("NFC", "".join(kept)).split())
