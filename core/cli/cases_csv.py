"""A cases CSV, as a spreadsheet saves it."""

import csv
import io
from dataclasses import dataclass
from pathlib import Path

from ..errors import EchoslideError

_OPTIONAL = ("person", "side", "plane", "examination")
_ALIASES = {"lobe": "side"}


@dataclass(frozen=True)
class CaseRow:
    name: str
    path: Path
    clicks: str
    person: str = ""
    side: str = ""
    plane: str = ""
    examination: str = ""  # rows that share one are searched together
    fault: str = ""  # of its row, to be reported in its turn


def read_cases(path: Path) -> list[CaseRow]:
    try:
        text = path.read_bytes().decode("utf-8-sig")
        tables = [
            list(csv.reader(io.StringIO(text, newline=None), delimiter=mark, skipinitialspace=True)) for mark in ",;\t|"
        ]
    except OSError as error:
        raise EchoslideError(f"{path} cannot be opened: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise EchoslideError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8'.") from error
    except csv.Error as error:
        raise EchoslideError(f"{path} is not a well-formed CSV file: {error}.") from error
    for rows in tables:
        for line, row in enumerate(rows, 1):
            header = [_ALIASES.get(name, name) for name in (cell.strip().lower() for cell in row)]
            if {"file", "clicks"} <= set(header):
                return _cases(path, header, rows[line:], line + 1)
    raise EchoslideError(f"{path} has no header row with the columns 'file' and 'clicks'.")


def _cases(path: Path, header: list[str], rows: list[list[str]], first_line: int) -> list[CaseRow]:
    for name in ("file", "clicks", *_OPTIONAL):
        if header.count(name) > 1:
            raise EchoslideError(f"{path} has two '{name}' columns. Remove one.")
    cases = []
    for line, row in enumerate(([cell.strip() for cell in row] for row in rows), first_line):
        if not any(row) or [cell.lower() for cell in row] == header:
            continue
        cells = dict(zip(header, row, strict=False))
        file, fault = cells.get("file", ""), ""
        if any(row[len(header) :]):
            fault = f"Line {line} has more cells than the header. Put its clicks in double quotes."
        elif not file:
            fault = f"Line {line} names no file."
        given = {name: cells.get(name, "") for name in ("clicks", *_OPTIONAL)}
        cases.append(CaseRow(file, path.parent / file.replace("\\", "/"), **given, fault=fault))
    if not cases:
        raise EchoslideError(f"{path} lists no case under its header.")
    return cases
