"""Uploads and samples, which start cases or join one."""

import functools
import io
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import streamlit as st

from ...core.errors import EchoslideError
from ...core.imaging.io.sources import Source, from_paths, from_upload
from ...core.imaging.read import FORMATS
from ...core.imaging.scan import Scan
from ...core.records.intake import add_scans
from ...core.records.open_case import OpenCase
from ...core.reports.tools import TOOLS
from ...core.review.study import ToolName
from ...core.settings import settings
from ..server import records
from ..server.access import user
from ..server.internals import free_upload
from ..server.policy import DEMO_UPLOAD_MB, policy
from . import actions
from .bench import Bench
from .text import plain
from .workspace import workspace

Samples = Mapping[str, Callable[[str], Scan]]
_DEMO_FILES = 10


def starter(tool: ToolName, each_its_own: bool) -> Callable[[Sequence[Source]], None]:
    """An action that opens new cases: one of all the sources, or one of each.

    They are on screen before anything has been read, so that what is typed meanwhile goes to them.
    """
    space, store, owner = workspace(), records.store(), user()

    def start(sources: Sequence[Source]) -> None:
        groups = [[source] for source in sources] if each_its_own else [list(sources)]
        benches = space.open(tool, [OpenCase(store, owner, TOOLS[tool].case()) for _ in groups])
        for bench, group in zip(benches, groups, strict=True):
            bench.name = group[0].name
            add_scans(bench.opened, bench.worker, group, bench.doubts, opening=True)

    return start


def add_to(bench: Bench[Any], sources: Sequence[Source]) -> None:
    bench.show_next_added = True
    add_scans(bench.opened, bench.worker, sources, bench.doubts)


def uploader(name: str, label: str, take: Callable[[Sequence[Source]], None], collapsed: bool = False) -> None:
    """Hands over the files that are dropped in, once. It is then replaced by an empty one."""
    rounds: dict[str, int] = st.session_state.setdefault("upload rounds", {})
    key = f"upload-{name}-{rounds.get(name, 0)}"

    def arrived(files: list[Any]) -> None:
        files = [file for file in files or () if isinstance(file, io.BytesIO)]  # the others were freed, so taken
        if not files:
            return
        rounds[name] = rounds.get(name, 0) + 1
        sources = [source for file in files for source in from_upload(file.name, file.getvalue())]
        for file in files:
            free_upload(file.file_id)
        if policy().demo and len(sources) > _DEMO_FILES:
            raise EchoslideError(f"The demo takes up to {_DEMO_FILES} images at a time.")
        take(sources)

    st.file_uploader(
        label,
        accept_multiple_files=True,
        key=key,
        help=None if collapsed else f"{FORMATS}, or a ZIP of them",
        on_change=actions.on_value(key, arrived),
        max_upload_size=DEMO_UPLOAD_MB if policy().demo else None,
        label_visibility="collapsed" if collapsed else "visible",
    )


def sample(samples: Samples, name: str) -> Source:
    return Source(name, functools.partial(samples[name], name))


def sample_menu(name: str, samples: Samples, take: Callable[[Sequence[Source]], None]) -> None:
    offered, key = {title: sample(samples, title) for title in samples} | _host_samples(), f"{name}-sample"
    picked = actions.on_pick(key, lambda title: take([offered[title]]))
    st.menu_button(
        "Try a sample", list(offered), format_func=plain, key=key, on_click=picked, icon=":material/science:"
    )


@functools.cache
def _host_samples() -> dict[str, Source]:
    if not (folder := settings().samples):
        return {}
    return {str(Path(source.name).relative_to(folder)): source for source in from_paths([str(folder)])}
