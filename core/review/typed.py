"""Numbers and dates as people type them. An empty box means that the value is unknown."""

import re
from datetime import date

from ..errors import EchoslideError

_NUMBER = re.compile(r"-?(\d+[.,]?\d*|[.,]\d+)")
_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9]\d{0,2},\d{3}")


def parse_number(text: str, least: float, most: float, whole: bool = False) -> float | None:
    """A number from `least` to `most`, with a decimal point or a decimal comma."""
    text = text.strip()
    if not text:
        return None
    if not _NUMBER.fullmatch(text):
        raise EchoslideError(f"'{text[:40]}' is not a number.")
    if _THOUSANDS_OR_DECIMALS.fullmatch(text):
        raise EchoslideError(f"'{text}' could be {text.replace(',', '')} or {text.replace(',', '.')}. Type which.")
    value = float(text.replace(",", "."))
    if not least <= value <= most:
        raise EchoslideError(f"{text[:40]} is out of range. Type a number from {least:g} to {most:g}.")
    if whole and not value.is_integer():
        raise EchoslideError(f"{text} is not a whole number.")
    return int(value) if whole else value


def parse_date(text: str) -> date | None:
    """Year first, since 01/02/1990 is another day in another country."""
    text = text.strip()
    if not text:
        return None
    parts = re.fullmatch(r"(\d{4})[-./](\d\d?)[-./](\d\d?)", text) or re.fullmatch(r"(\d{4})(\d\d)(\d\d)", text)
    if not parts:
        raise EchoslideError(f"'{text[:40]}' is not a date with the year first, such as 1990-02-28.")
    try:
        return date(*map(int, parts.groups()))
    except ValueError:
        raise EchoslideError(f"There is no such day as {text}. Type the year, the month and then the day.") from None
