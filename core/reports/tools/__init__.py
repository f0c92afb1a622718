"""The tools: one row each."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from ...histology.case import HistologyCase
from ...imaging.scan import Scan
from ...ovary.case import Case, Picture
from ...review.study import Study, ToolName
from ...thyroid.case import ThyroidCase
from ...thyroid.sweep import Opened
from ..change import Change
from ..report import Report
from . import histology, ovary, thyroid


@dataclass(frozen=True)
class Tool:
    title: str
    case: type[Any]
    read: Callable[[Scan], Any]  # the slow part of opening a scan, whose result the case's `added` takes
    report: Callable[[Any], Report]


TOOLS: dict[ToolName, Tool] = {
    "pcos": Tool("PCOS", Case, Picture.read, ovary.report),
    "histopathology": Tool("Histopathology", HistologyCase, lambda scan: scan, histology.report),
    "thyroid": Tool("Thyroid", ThyroidCase, Opened.read, thyroid.report),
}


def report_of(case: Study) -> Report:
    report = TOOLS[case.tool].report(case)
    change = Change.of(case.earlier, case.paired(report.parts)) if case.earlier else None
    return replace(report, change=change, signed=bool(case.signature))
