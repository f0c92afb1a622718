"""A page's case, kept through reruns and page switches, with undo and a log of its corrections."""

import copy
import secrets
from collections import deque
from dataclasses import replace
from typing import Any, Generic, TypeVar

import streamlit as st

from ...core.records.cases import Listing
from ...core.records.users import now
from ...core.reports.report import Chart, Correction, changes
from ...core.reports.tools import AnyCase, report_of
from ..server.access import user
from . import desk

Case = TypeVar("Case")


class Work(Generic[Case]):
    def __init__(self, name: str, case: Case, chart: Chart | None = None, listing: Listing | None = None) -> None:
        self.name, self.case, self.chart, self.listing = name, case, chart or Chart(), listing
        self.saved_chart = self.chart
        self.identity = self._round = secrets.token_hex(4)
        self.tool: str | None = None  # what a click on the picture does
        self._earlier: deque[tuple[Case, tuple[Correction, ...]]] = deque(maxlen=50)
        self._replaced: Work[Case] | None = None

    @staticmethod
    def of(name: str, empty: Case) -> "Work[Case]":
        return desk.kept(name, lambda: Work(name, empty))

    def __copy__(self) -> "Work[Case]":
        twin = Work(self.name, self.case)
        vars(twin).update(vars(self), _earlier=self._earlier.copy())
        return twin

    @property
    def can_undo(self) -> bool:
        return bool(self._earlier or self._replaced)

    @property
    def unsaved(self) -> bool:
        """Every correction is logged in the chart, so the chart tells."""
        return self.chart != self.saved_chart

    def key(self, widget: str) -> str:
        """A widget's key. It changes when the case changes under the widget, which then takes the case's value."""
        return f"{self.name}-{widget}-{self._round}"

    def change(self, case: Case) -> None:
        if case is self.case:
            return
        self._earlier.append((self.case, self.chart.corrections))
        logged = isinstance(case, AnyCase) and isinstance(self.case, AnyCase)
        if logged and (made := changes(report_of(self.case), report_of(case))):  # type: ignore[arg-type]
            self._corrected((*self.chart.corrections, Correction(now(), user().name, "; ".join(made))))
        self.case = case

    def _corrected(self, corrections: tuple[Correction, ...]) -> None:
        """Nobody has reviewed findings that have changed since."""
        if corrections != self.chart.corrections:
            self.chart = replace(self.chart, corrections=corrections, reviewed_by=None)

    def edit(self, **changes: Any) -> None:
        self.change(replace(self.case, **changes))  # type: ignore[type-var]

    def follow(self, **values: Any) -> None:
        """Take in what widgets show, and draw the page again if that is news."""
        if any(getattr(self.case, name) != value for name, value in values.items()):
            self.edit(**values)
            st.rerun()

    def refresh(self, case: Case) -> None:
        """A change after which the page's widgets start afresh."""
        self.change(case)
        self.tool, self._round = None, secrets.token_hex(4)

    def open(self, case: Case) -> None:
        self.become(Work(self.name, case))

    def become(self, other: "Work[Case]") -> None:
        """Put another case in this one's place. Undo brings this one back."""
        replaced = copy.copy(self)
        replaced._replaced = None
        vars(self).update(vars(copy.copy(other)), _replaced=replaced, _round=secrets.token_hex(4))

    def undo(self) -> None:
        if self._earlier:
            self.case, corrections = self._earlier.pop()
            self._corrected(corrections)
        elif self._replaced:
            vars(self).update(vars(copy.copy(self._replaced)))
        self._round = secrets.token_hex(4)


def tool_choice(work: Work[Any], tools: list[str], first: str | None = None) -> str:
    """The tool stays chosen through an undo and a page switch."""
    default = work.tool or first or tools[0]
    work.tool = st.segmented_control(
        "Tool", tools, default=default, required=True, key=work.key("tool"), label_visibility="collapsed"
    )
    return work.tool
