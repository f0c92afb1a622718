"""Uploads and samples, which start cases or join one."""

import functools
import io
import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import streamlit as st

from ...core.errors import EchoslideError
from ...core.imaging.io import limits
from ...core.imaging.io.sources import Source, by_study, from_paths, from_upload, one_for_each_slide
from ...core.imaging.scan import Scan
from ...core.records.intake import add_scans
from ...core.records.open_case import OpenCase
from ...core.reports.tools import TOOLS
from ...core.review.study import ToolName
from ...core.settings import settings
from ..server import budget, private, records
from ..server.access import user
from ..server.policy import DEMO_UPLOAD_MB, policy
from ..server.visitors import holdings
from ..viewer import component
from . import actions
from .bench import Bench
from .text import plain
from .workspace import workspace

Samples = Mapping[str, Callable[[str], Scan]]
_DEMO_FILES = 10
_MOST_OF_ONE_PATIENT = 12


def starter(tool: ToolName, each_its_own: bool) -> Callable[[Sequence[Source]], None]:
    """An action that opens new cases: one of all the sources, or one of each DICOM study and other file.

    They are on screen before anything has been read, so that what is typed meanwhile goes to them.
    """
    space, store, owner = workspace(), records.store(), user()

    def start(sources: Sequence[Source]) -> None:
        groups = by_study(sources) if each_its_own else [list(sources)]
        benches = space.open(tool, [OpenCase(store, owner, TOOLS[tool].case()) for _ in groups])
        if 1 < len(groups) <= _MOST_OF_ONE_PATIENT and not any(source.study for source in sources):
            space.maybe_one_patient = sources
        for bench, group in zip(benches, groups, strict=True):
            bench.name = group[0].name
            add_scans(bench.opened, bench.worker, group, bench.doubts, opening=True)

    return start


def add_to(bench: Bench[Any], sources: Sequence[Source]) -> None:
    bench.show_next_added = True
    add_scans(bench.opened, bench.worker, sources, bench.doubts)


def uploader(name: str, label: str, note: str, take: Callable[[Sequence[Source]], None], large: bool = True) -> None:
    """`take` is called as the files arrive, on another thread, wherever the user has gone meanwhile."""
    demo, held = policy().demo, holdings()

    def received(body: bytes) -> None:
        sources = one_for_each_slide(
            [source for file, content in _files(body) for source in from_upload(file, content)]
        )
        if demo and len(sources) > _DEMO_FILES:
            raise EchoslideError(f"The demo takes up to {_DEMO_FILES} images at a time.")
        take(budget.within(held, sources))

    most_bytes = DEMO_UPLOAD_MB * 2**20 if demo else limits.UPLOAD_BYTES
    address = private.receiving(f"upload {name}", received, most_bytes)
    data = {"label": label, "note": note, "large": large, "address": address, "mostBytes": most_bytes}
    component.load("files")(key=f"upload-{name}", data=data, on_arrived_change=lambda: None)


def _files(body: bytes) -> list[tuple[str, bytes]]:
    """Names and contents, as `files.js` packs them. A form's parser would put them in temporary files."""
    stream = io.BytesIO(body)
    try:
        files = [(str(name), stream.read(size)) for name, size in json.loads(stream.readline())]
    except (ValueError, TypeError):
        files = []
    if not files:
        raise EchoslideError("The upload was damaged on its way. Choose the files again.")
    return files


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
