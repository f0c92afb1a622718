"""The three kinds of case."""

import weakref
from collections.abc import Callable
from typing import Any

from ...histology.case import HistologyCase
from ...ovary.case import Case as OvaryCase
from ...thyroid.case import ThyroidCase
from ..report import Report, Tool
from . import histology, ovary, thyroid

AnyCase = OvaryCase | HistologyCase | ThyroidCase

CASES: dict[Tool, type[AnyCase]] = {"pcos": OvaryCase, "histopathology": HistologyCase, "thyroid": ThyroidCase}
_REPORTS: dict[type, Callable[[Any], Report]] = {
    OvaryCase: ovary.report,
    HistologyCase: histology.report,
    ThyroidCase: thyroid.report,
}
_made: weakref.WeakKeyDictionary[AnyCase, Report] = weakref.WeakKeyDictionary()


def report_of(case: AnyCase) -> Report:
    if case not in _made:
        _made[case] = _REPORTS[type(case)](case)
    return _made[case]
