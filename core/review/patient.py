"""Whom a case is about."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date

from ..errors import EchoslideError
from .typed import parse_date

LONGEST_NAME = 120
_JOINERS = dict.fromkeys(map(ord, "\u200c\u200d"))  # part of the spelling in Persian and in Indic scripts
_LEFT_OUT = _JOINERS | dict.fromkeys(map(ord, "'`\u00b4\u2018\u2019\u02bb\u02bc"))  # apostrophes
_ACCENTS = dict.fromkeys(range(0x300, 0x370))
# Unicode does not count these as a letter with an accent.
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "\u0131": "i", "æ": "ae", "œ": "oe", "þ": "th"}
)
_NOT_A_LETTER = re.compile(r"[^\w ]|_")


@dataclass(frozen=True)
class Patient:
    """Any part may be unknown. With neither a name nor an id, nobody is named."""

    name: str = ""
    id: str = ""  # the clinic's number for them
    birth_date: date | None = None

    @classmethod
    def from_dicom(cls, header: Mapping[str, str]) -> "Patient":
        family, _, others = next((g for g in header.get("PatientName", "").split("=") if g.strip("^ ")), "").partition(
            "^"
        )
        name = ", ".join(part for part in (printable(family), printable(others.replace("^", " "))) if part)
        number = printable(header.get("PatientID", ""))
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

    @property
    def identity(self) -> str:
        """Equal for the same person. An id decides. Without one, it takes the same name and the same birth date."""
        return f"id {self.id.casefold()}" if self.id else f"born {self.birth_date} {self.name.casefold()}"

    def is_same(self, other: "Patient") -> bool:
        return self.named and self.identity == other.identity

    @property
    def naming_parts(self) -> list[str]:
        """Two patients share one of these while one is being typed over with the other."""
        parts = (("name", name_in_any_order(self.name)), ("id", self.id.casefold()))
        return [f"{kind} {text}" for kind, text in parts if text]

    def told_apart_from(self, other: "Patient") -> bool:
        """By an id or a birth date that both give."""
        return replace(self, name="").contradicts(other)

    def resembles(self, other: "Patient") -> bool:
        """Whether the two may be one person under two spellings. Only a user can say that they are."""
        alike = bool(self.name) and name_in_any_order(self.name) == name_in_any_order(other.name)
        return alike and not self.told_apart_from(other)

    def shares_a_name_with(self, other: "Patient") -> bool:
        """A first name or a surname, in any spelling of its letters. With no name, nothing speaks against it."""
        mine, theirs = (set(folded(patient.name).split()) for patient in (self, other))
        return bool(mine & theirs) or not (mine and theirs)

    def _comparable(self) -> tuple[str, str, date | None]:
        return self.name.casefold(), self.id.casefold(), self.birth_date


def tidy(text: str) -> str:
    """A typed name or id, as it is stored and compared."""
    text = " ".join(unicodedata.normalize("NFC", text).split())
    if len(text) > LONGEST_NAME or not text.translate(_JOINERS).isprintable():
        raise EchoslideError(f"A name or number can have up to {LONGEST_NAME} printable characters.")
    return text


def folded(text: str) -> str:
    """Without capitals, accents or apostrophes. Other punctuation parts the words."""

    def spaced(sign: re.Match[str]) -> str:
        return sign[0] if unicodedata.category(sign[0]).startswith("M") else " "  # M is for vowel signs

    text = unicodedata.normalize("NFKD", text.translate(_LEFT_OUT)).casefold()
    return " ".join(_NOT_A_LETTER.sub(spaced, text.translate(_ACCENTS).translate(_PLAIN_LETTERS)).split())


def name_in_any_order(name: str) -> str:
    return " ".join(sorted(folded(name).split())) or name


def dicom_date(text: str) -> date | None:
    """Scanners and anonymisers write placeholders such as 00000000, which mean that it is unknown."""
    try:
        return parse_date(text)
    except EchoslideError:
        return None


def printable(text: str) -> str:
    """A line of a DICOM header, as it can be shown."""
    kept = (letter if letter.isprintable() or ord(letter) in _JOINERS else " " for letter in text[:LONGEST_NAME])
    return " ".join(unicodedata.normalize("NFC", "".join(kept)).split())
