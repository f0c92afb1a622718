"""Search a whole slide for its most active 2 mm², and send that for review."""

import contextlib
import functools
from collections.abc import Generator
from dataclasses import replace

import streamlit as st

from ...core.errors import EchoslideError
from ...core.histology.case import HistologyCase
from ...core.histology.counting.hot_spots import HotSpot
from ...core.histology.detect import Survey, cut_field
from ...core.histology.detection.blocks import Block
from ...core.histology.field import Detections, um_per_px
from ...core.histology.slides import workers
from ...core.histology.slides.job import Job
from ...core.histology.slides.spots import invasive_first
from ...core.imaging.io.slides import Slide
from ...core.imaging.modality import is_stained
from ...core.imaging.scan import Scale
from ...core.records import surveys
from ...core.records.open_case import OpenCase
from ...core.records.store import Store
from ...core.reports.report import counted
from ...core.settings import settings
from ..histology import microscope
from ..server import records, uploads
from ..server.access import user, visitor
from ..viewer import seeds
from ..viewer.component import Event
from ..workbench import actions, layout, links, scale
from ..workbench.text import errors_shown, plain
from ..workbench.workspace import Workspace, workspace
from . import opener, view
from .view import SPOTS, OpenSlide

_OWN = "Your spot"
_POLL_SECONDS = 1.5
_STEPS = {
    "Open": "A breast H&E slide, scanned at 20x or 40x.",
    "Search": "All of its tissue, or a region of your choice, is searched for the 2 mm² with most mitoses.",
    "Review": "That square goes to Histopathology, for your review, the score and the report.",
}


def page() -> None:
    space = workspace()
    with st.container(), errors_shown():
        if slide := opener.chosen(space.slide.id if space.slide else ""):
            open_slide(slide)
            st.rerun()
    if space.slide is None:
        layout.steps(_STEPS)
        return
    running = bool(space.slide.job and space.slide.job.running)
    st.fragment(_workbench, run_every=_POLL_SECONDS if running else None)(space, running)


def open_slide(slide: Slide) -> None:
    """With the scale and the region that it last had, and whatever was found with those."""
    space, opened = workspace(), OpenSlide(slide, slide.scale)
    if region := surveys.last_region(records.store(), slide):
        corners = () if region.box == slide.box else seeds.corners([region.box])
        opened = OpenSlide(slide.scaled(region.scale), slide.scale, corners)
        with contextlib.suppress(EchoslideError):  # it must still open, so that she can change them
            if (job := _job(region)).share_done:
                opened = replace(opened, job=job)
    _close(space)
    space.slide = opened


def _job(region: Slide) -> Job:
    job = Job(Survey(region))
    surveys.recall(records.store(), job.survey)
    return job


def _close(space: Workspace) -> None:
    if space.slide and space.slide.job:
        space.slide.job.cancel()
    space.slide = None


def _workbench(space: Workspace, was_running: bool) -> None:
    """A fragment, so it carries out its own widgets' actions."""
    owner = visitor()
    if owner.user:
        actions.carry_out()
    opened = space.slide
    if not owner.user or opened is None or was_running != bool(opened.job and opened.job.running):
        st.rerun()
    try:
        opened.slide.require_unchanged()
    except EchoslideError as error:
        if opened.job:
            opened.job.cancel()
        st.error(plain(str(error)), icon=":material/error:")
        return
    if opened.job and opened.job.share_done == 1 and opened.spots is None:
        best = invasive_first(opened.region, opened.job.detections().search().best(len(SPOTS)))
        invasive = frozenset(spot for spot, looks_it in best.items() if looks_it)
        space.slide = opened = replace(opened, spots=dict(zip(SPOTS, best, strict=False)), invasive=invasive)
    left, right = layout.bench(filmstrip=False)
    with right:
        with errors_shown():
            _findings(space, opened)
        if opened.slide.path in uploads.uploaded(owner).values() and st.button("Remove this upload from the server"):
            _close(space)
            uploads.remove(owner)
            st.rerun()
    with left, errors_shown():
        view.show(space.slide or opened, functools.partial(_apply, space))
    actions.show_refusals()


def _findings(space: Workspace, opened: OpenSlide) -> None:
    _scale(space, opened)
    if not opened.slide.scale:
        return
    if opened.job:
        _progress(space, opened, opened.job)
        return
    doubted = not _looks_stained(opened.region)
    if doubted:
        st.warning("This does not look like an H&E section. The detector knows no other stain.")
    what = "the region" if len(opened.corners) == 2 else "the slide"
    if st.button(f"It is H&E: analyse {what}" if doubted else f"Analyse {what}", type="primary"):
        analyse(space)
        st.rerun()


def analyse(space: Workspace) -> None:
    """The open slide, or its chosen region. What is done already is not done again."""
    assert space.slide
    opened = replace(space.slide, slide=replace(space.slide.slide, stained=True))
    job = _job(opened.region)
    surveys.remember(records.store(), opened.slide, opened.region)
    space.slide = replace(opened, job=job)
    if job.share_done < 1:
        _start(job)


@functools.lru_cache(8)
def _looks_stained(region: Slide) -> bool:
    return is_stained(region.overview().pixels)


def _scale(space: Workspace, opened: OpenSlide) -> None:
    take = functools.partial(_set_scale, space, records.store(), opened.id)
    if opened.slide.scale:
        scale.describe(opened.slide, "µm")
    else:
        st.info(plain(f"This slide has no scale, and the count needs one. {opened.slide.distrusted}"))
    with st.expander("Change the scale") if opened.slide.scale else st.container():
        if opened.job:
            st.caption("The slide must then be analysed again.")
        microscope.presets(None, take)
        scale.ask(opened, 0, None, "µm", take)
        if opened.own_scale and opened.own_scale != opened.slide.scale:
            st.button("Use the slide's own scale", on_click=actions.on_press(take, opened.own_scale))


def _set_scale(space: Workspace, store: Store, drawn_for: str, given: Scale) -> None:
    """Whatever was found at the old scale goes. The region stays."""
    opened = space.slide
    if opened is None or opened.id != drawn_for:
        return
    um_per_px(given)  # raises unless mitoses can be counted at it
    surveys.remember(store, opened.slide, opened.region.scaled(given))
    _close(space)
    space.slide = OpenSlide(opened.slide.scaled(given), opened.own_scale, opened.corners)


def _apply(space: Workspace, event: Event) -> None:
    opened = space.slide
    if opened is None or event.on != opened.id or event.kind not in ("add", "move", "delete"):
        return
    if opened.job is None:
        space.slide = replace(opened, corners=scale.ruled(opened.corners, event))
    elif opened.spots and (spot := opened.job.detections().search().round(event.point - opened.region.box[:2])):
        space.slide = replace(opened, spots={**opened.spots, _OWN: spot}, chosen=_OWN)


def _start(job: Job) -> None:
    job.start(functools.partial(_run, records.store(), job.survey))


def _run(store: Store, survey: Survey) -> Generator[Block, None, None]:
    """On the job's thread, so that a cluster which does not answer holds up no page, and fails as the job does."""
    address = settings().scheduler
    executor = workers.cluster(address) if address and not survey.picture.simulated else workers.background()
    return surveys.run(store, survey, executor)


def _progress(space: Workspace, opened: OpenSlide, job: Job) -> None:
    found = job.detections()
    with st.container(horizontal=True):
        st.metric("Mitoses, unreviewed", len(found.mitoses()), width="content")
        st.metric("Tissue, mm²", f"{found.tissue.area_mm2:.1f}", width="content")
        st.metric("Blurred or inked, mm²", f"{found.tissue.not_assessed_mm2:.1f}", width="content")
    if job.running:
        left = job.seconds_left
        st.progress(job.share_done, f"{job.share_done:.0%} done" + (f", about {left:.0f} s left" if left else ""))
        st.button("Cancel", on_click=job.cancel)
        st.caption("It goes on while you use the other pages.")
        return
    if job.error:
        st.error(plain(job.error), icon=":material/error:")
    if opened.spots is not None:
        _spots(space, opened, found, opened.spots)
    elif st.button(f"Resume from {job.share_done:.0%}", type="primary"):
        _start(job)
        st.rerun()
    if st.button("Choose another region"):
        space.slide = OpenSlide(opened.slide, opened.own_scale)
        st.rerun()


def _caption(spot: HotSpot, invasive: bool) -> str:
    mitoses = f"{counted(spot.count, 'mitosis', 'mitoses')}, unreviewed"
    return f"{mitoses}. It looks invasive, by an experimental score" if invasive else mitoses


def _spots(space: Workspace, opened: OpenSlide, found: Detections, spots: dict[str, HotSpot]) -> None:
    where = (0, 0, opened.region.width, opened.region.height)
    if spots:
        names, captions = list(spots), [_caption(spot, spot in opened.invasive) for spot in spots.values()]
        label = "The busiest place may not be invasive tumour. Which 2 mm² should be counted?"
        chosen = st.radio(
            label, names, names.index(opened.chosen), captions=captions, key=f"{opened.id}-{opened.chosen}"
        )
        if chosen != opened.chosen:
            space.slide = replace(opened, chosen=chosen)
            st.rerun()
        where = spots[chosen].box
    else:
        st.info("There is under 2 mm² of tissue to assess, so there will be a count but no score.")
    if st.button("Review it", type="primary"):
        store, owner = records.store(), user()
        with st.spinner("Reading the spot"):
            space.open(
                "histopathology", [OpenCase(store, owner, HistologyCase.of(cut_field(opened.region, found, where)))]
            )
        links.go("histopathology")
