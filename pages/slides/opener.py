"""Where a slide comes from: the server's folder, an upload, or the simulator."""

import atexit
import functools
import shutil
import tempfile
from pathlib import Path

import streamlit as st

from ...core.imaging.io.slides import Slide
from ...core.imaging.io.sources import slides_in
from ...core.records import audit
from ...core.settings import settings
from ..server import records, uploads
from ..server.access import user, visitor
from ..server.policy import policy
from ..viewer import component

_SAMPLE = "Simulated slide"
_PICK = "Or open one"


@st.cache_resource(show_spinner="Simulating a slide")
def _simulated_file() -> Path:
    from ...core.samples.section import write_slide

    folder = tempfile.mkdtemp()
    atexit.register(functools.partial(shutil.rmtree, folder, ignore_errors=True))
    write_slide(path := Path(folder, "simulated.tiff"))
    return path


def simulated() -> Slide:
    return Slide.open(_simulated_file(), _SAMPLE, simulated=True)


@st.cache_resource(ttl=30, show_spinner=False)
def _in_folder() -> dict[str, Path]:
    folder = settings().slides
    return slides_in(folder) if folder else {}


def chosen(opened: str) -> Slide | None:
    """The slide that the user has just picked or uploaded. `opened` stands for the one that is open."""
    offered, name = {}, None
    with st.container(horizontal=True, vertical_alignment="center"):
        if not policy().demo:
            arrived = component.load("upload")(key="slide-upload", data=opened, on_done_change=lambda: None).done
            own = {f"{name} (uploaded)": path for name, path in uploads.uploaded(visitor()).items()}
            offered = own | _in_folder()
            if offered:
                st.selectbox(
                    _PICK, list(offered), None, key="slide-name", on_change=_picked, placeholder=_PICK,
                    label_visibility="collapsed", width=260,
                )  # fmt: skip
            name = next(iter(own), None) if arrived else st.session_state.pop("picked slide", None)
        sample = st.button("Try a sample", icon=":material/science:")
    if sample:
        return simulated()
    if name not in offered:
        return None
    slide = Slide.open(offered[name], name)
    audit.note(records.store(), user(), "opened a slide", what=records.store().key.tag(name)[:12])
    return slide


def _picked() -> None:
    st.session_state["picked slide"], st.session_state["slide-name"] = st.session_state["slide-name"], None
