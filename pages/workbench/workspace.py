"""What one browser tab has open."""

import secrets
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

import streamlit as st

from ...core.errors import EchoslideError
from ...core.imaging.io.sources import Source
from ...core.records.open_case import OpenCase, catch_up
from ...core.review.study import ToolName
from ..server.visitors import holdings
from .bench import Bench

if TYPE_CHECKING:
    from ..slides.view import OpenSlide

_TABS_A_BROWSER = 4


@dataclass(eq=False)
class Workspace:
    related: WeakSet["Workspace"] = field(default_factory=WeakSet)  # the tabs that may show the same cases
    benches: dict[ToolName, list[Bench[Any]]] = field(default_factory=dict)  # several are a batch
    places: dict[ToolName, int] = field(default_factory=dict)  # which of a batch is on screen
    maybe_one_patient: Sequence[Source] = ()  # the files of a batch, until she has said whether they are
    slide: "OpenSlide | None" = None
    tour_stop: int | None = None

    def __post_init__(self) -> None:
        self.related.add(self)

    def for_another_tab(self) -> "Workspace":
        benches = {tool: [bench.for_another_tab() for bench in own] for tool, own in self.benches.items()}
        return replace(self, benches=benches, places=dict(self.places))

    def batch(self, tool: ToolName) -> list[Bench[Any]]:
        """Without any case that has been discarded or erased."""
        catch_up(bench.opened for bench in self.benches.get(tool, []))
        self.benches[tool] = [bench for bench in self.benches.get(tool, []) if not bench.opened.closed]
        return self.benches[tool]

    def bench(self, tool: ToolName) -> Bench[Any] | None:
        batch = self.batch(tool)
        return batch[min(self.places.get(tool, 0), len(batch) - 1)] if batch else None

    def go_to(self, tool: ToolName, bench: Bench[Any]) -> None:
        if bench in self.batch(tool):
            self.places[tool] = self.benches[tool].index(bench)

    def open(self, tool: ToolName, cases: Sequence[OpenCase[Any]]) -> list[Bench[Any]]:
        """In place of what the tool has open, which is first made safe as drafts."""
        leaving = self.batch(tool)
        for bench in leaving:
            bench.opened.keep_draft()
            if error := bench.opened.draft_error:
                raise EchoslideError(f"The open case stays, since its draft could not be stored. {error}")
            if bench.doubts and bench.case.pictures:
                raise EchoslideError(
                    f"{bench.doubts[0].source.name} is waiting to join the open case. Answer that first."
                )
        worker = ThreadPoolExecutor(1, "reading")  # of their own, so that they do not wait for those that are left
        self.benches[tool], self.places[tool] = [Bench(opened, worker) for opened in cases], 0
        if tool == "pcos":
            self.maybe_one_patient = ()
        still_shown = {bench.opened for tab in list(self.related) for bench in tab.benches.get(tool, [])}
        for bench in leaving:
            if not bench.opened.case.worked_on and bench.opened not in still_shown:
                bench.opened.cancel()
        return self.benches[tool]


def open_workspace() -> None:
    """A reloaded or new tab starts with what the tab named in its address had, or else the one last used."""
    held = holdings()
    if "workspace" not in st.session_state:
        earlier = held.tabs.get(st.query_params.get("tab", "")) or next(reversed(held.tabs.values()), None)
        st.session_state["workspace"] = (secrets.token_hex(4), earlier.for_another_tab() if earlier else Workspace())
    token, own = st.session_state["workspace"]
    others = [(name, tab) for name, tab in held.tabs.items() if name != token][1 - _TABS_A_BROWSER :]
    held.tabs = dict([*others, (token, own)])
    if st.query_params.get("tab") != token:
        st.query_params["tab"] = token


def workspace() -> Workspace:
    own: Workspace = st.session_state["workspace"][1]
    return own
