"""Every key of format 0001. A document is checked against this before anything is taken from it.

A dict is an object with just those keys, a list holds any number of its one item, a tuple holds just its items,
and a set gives the choices.
"""

from dataclasses import dataclass
from types import UnionType
from typing import Any

from ...codec import Unreadable, require_keys


@dataclass(frozen=True)
class OrNull:
    layout: Any


@dataclass(frozen=True)
class ByName:
    """An object whose keys are data."""

    layout: Any


VIEWS = ("First ovary", "First ovary, second plane", "Other ovary", "Other ovary, second plane")
QUESTIONS = (
    "transabdominal",
    "irregular_cycles",
    "hyperandrogenism",
    "amh_raised",
    "hormones",
    "pregnant_or_menopausal",
    "other_causes_excluded",
)

_NUMBER = int | float
_ARRAY = str  # packed
_TEXTS = ByName(str)
_POINT = (_NUMBER, _NUMBER)
_SEEDS = [{"hint": OrNull(_POINT), "pin": OrNull(_POINT)}]
_SCAN = {
    "name": str,
    "settings": _TEXTS,
    "dicom": _TEXTS,
    "simulated": bool,
    "on_slide": (int, int, int),
    "pixels": str,
    "scale": OrNull({"mm_per_px": _POINT, "source": str}),
}
_SECTION = {
    "scan": _SCAN,
    "ovary": OrNull({"outline": _ARRAY, "mass": bool, "mass_score": _NUMBER}),
    "follicles": [{"outline": _ARRAY, "added": bool}],
    "pconet": {"score": _NUMBER, "activation": _ARRAY},
    "versions": _TEXTS,
    "inception_score": OrNull(_NUMBER),
    "sizes_confirmed": bool,
}
_TYPED = {"whole_count": OrNull(int), "diameters_mm": (OrNull(_NUMBER),) * 3}
_FIELD = {
    "figures": [{"centre": _ARRAY, "score": OrNull(_NUMBER), "outline": _ARRAY, "accepted": OrNull(bool)}],
    "tissue": {"cells": _ARRAY, "cell_px": _ARRAY, "cell_mm2": _NUMBER},
    "versions": _TEXTS,
    "threshold": _NUMBER,
    "scan": _SCAN,
}
_METHOD = {"learned", "gvf"}

CASES = {
    "pcos": {
        "pictures": ByName(
            {"section": _SECTION, "proposal": _SECTION, "frame": int, "richest": int, "seeds": _SEEDS, "ruler": _SEEDS}
        ),
        "view": set(VIEWS),
        "typed": (_TYPED, _TYPED),
        "patient": dict.fromkeys(QUESTIONS, OrNull(bool)) | {"years_since_menarche": OrNull(_NUMBER)},
        "edition": {"2023", "rotterdam", "ae-pcos"},
    },
    "histopathology": {
        "scans": [_SCAN],
        "fields": [OrNull(_FIELD)],
        "overlaps": [(int, int)],
        "shown": int,
        "current": int,
        "jumps": int,
        "model": {"fast", "imfrcnn"},
        "threshold": OrNull(_NUMBER),
        "invasive": bool,
        "tubules": OrNull(int),
        "pleomorphism": OrNull(int),
        "ruler": _SEEDS,
        "added_opinions": _TEXTS,
    },
    "thyroid": {
        "scan": _SCAN,
        "seeds": _SEEDS,
        "method": _METHOD,
        "side": OrNull({"left", "right"}),
        "plane": OrNull({"transverse", "longitudinal"}),
        "frame": int,
        "ruler": _SEEDS,
        "kept": OrNull({"points": _ARRAY, "proposed": _ARRAY, "versions": _TEXTS, "of": (str, _METHOD, _SEEDS)}),
    },
}
CHART = {
    "person": str,
    "note": str,
    "reviewed_by": OrNull(str),
    "hidden": [(int, int, int, int)],
    "corrections": [{"at": str, "by": str, "change": str}],
}
LISTING = {
    "id": str,
    "revision": int,
    "tool": set(CASES),
    "person": str,
    "note": str,
    "files": [str],
    "summary": {"headline": str, "reasons": [str], "measurements": _TEXTS, "versions": _TEXTS},
    "created_by": str,
    "saved_by": str,
    "saved_at": str,
    "reviewed_by": OrNull(str),  # copied from the chart when the tables were migrated
}


def require(stored: Any, layout: Any, what: str) -> None:
    """Raises unless the value is laid out so. `what` names it in the message."""
    match layout:
        case OrNull():
            if stored is not None:
                require(stored, layout.layout, what)
        case ByName() if isinstance(stored, dict):
            for value in stored.values():
                require(value, layout.layout, what)
        case dict() if isinstance(stored, dict):
            require_keys(stored, what, *layout)
            for key, value in stored.items():
                require(value, layout[key], key)
        case list() if isinstance(stored, list):
            for value in stored:
                require(value, layout[0], what)
        case tuple() if isinstance(stored, list) and len(stored) == len(layout):
            for value, own in zip(stored, layout, strict=True):
                require(value, own, what)
        case set() if isinstance(stored, str) and stored in layout:
            pass
        case type() | UnionType() if isinstance(stored, layout):
            pass
        case _:
            raise Unreadable(f"its {what} is of the wrong kind")
