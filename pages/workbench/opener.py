"""Uploads and samples."""

import functools
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from ...core.errors import EchoslideError
from ...core.imaging.io.sources import Source, from_paths, from_upload
from ...core.imaging.read import FORMATS
from ...core.imaging.scan import Scan
from ...core.settings import settings
from ..server.access import DEMO_UPLOAD_MB, policy
from . import layout
from .text import plain

_Result = TypeVar("_Result")
_DEMO_FILES = 10
WANTED_SAMPLE = "wanted sample"  # set by the tour


def uploaded(key: str, label: str, many: bool = False) -> list[Source]:
    """The files just dropped in, given once. The uploader is then replaced, and Streamlit's copy freed."""
    turn = st.session_state.get(f"{key} uploads", 0)
    dropped = st.session_state.get(f"{key}-upload-{turn}")
    if dropped:
        st.session_state[f"{key} uploads"] = turn = turn + 1
    st.file_uploader(
        label,
        accept_multiple_files=many,
        key=f"{key}-upload-{turn}",
        help=FORMATS + ", or a ZIP of them" * many,
        max_upload_size=DEMO_UPLOAD_MB if policy().demo else None,
    )
    files = (dropped if many else [dropped]) if dropped else []
    if files and (context := get_script_run_ctx()):
        for file in files:
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]
    sources = [source for file in files for source in from_upload(file.name, file.getvalue())]
    if policy().demo and len(sources) > _DEMO_FILES:
        st.error(f"The demo takes up to {_DEMO_FILES} images at a time.", icon=":material/error:")
        return []
    return sources


def opener(key: str, label: str, samples: Mapping[str, Callable[[str], Scan]], many: bool = False) -> list[Source]:
    """An uploader beside the samples. Gives what the user has just chosen."""
    offered = {name: Source(name, functools.partial(make, name)) for name, make in samples.items()} | _host_samples()
    with layout.opener_row():
        chosen = uploaded(key, label, many)
        picked = st.menu_button(
            "Try a sample", list(offered), format_func=plain, key=f"{key}-sample", icon=":material/science:"
        )
    picked = st.session_state.pop(WANTED_SAMPLE, picked)
    return [offered[picked]] if picked else chosen


@functools.cache
def _host_samples() -> dict[str, Source]:
    folder = settings().samples
    sources = from_paths([str(folder)]) if folder else ()
    return {str(Path(source.name).relative_to(folder or "")): source for source in sources}


def read_each(sources: list[Source], job: Callable[[Scan], _Result]) -> list[_Result]:
    """Run a job on each source, with progress. One that fails gets its message, and the rest go on."""
    results = []
    notes = st.container()
    bar = notes.empty()
    for done, source in enumerate(sources):
        bar.progress(done / len(sources), plain(f"Reading {source.name}"))
        try:
            results.append(job(source.read()))
        except EchoslideError as error:
            notes.error(plain(f"{source.name}: {error}"), icon=":material/error:")
    bar.empty()
    return results


def single(sources: list[Source]) -> list[Source]:
    if len(sources) > 1:
        st.error("That ZIP holds several images. Unpack it and choose one.", icon=":material/error:")
        return []
    return sources
