"""Search a whole slide for its most active 2 mm², and send that for review."""

import functools
from dataclasses import replace

import streamlit as st

from ...core.histology.case import HistologyCase
from ...core.histology.counting.hot_spots import HotSpot
from ...core.histology.detect import Survey, cut_field
from ...core.histology.field import Detections
from ...core.histology.slides import workers
from ...core.histology.slides.job import Job
from ...core.imaging.io.slides import Slide
from ...core.records import surveys
from ...core.settings import settings
from ..histology import microscope as histology_scale
from ..server import records, uploads
from ..server.access import visitor
from ..viewer import component as viewer
from ..viewer import seeds
from ..viewer.component import Event
from ..workbench import layout, links, scale
from ..workbench.text import counted, errors_shown, plain
from ..workbench.work import Work
from . import opener as slide_opener
from . import view as slide_view
from .view import SPOTS, Opened

_OWN = "Your spot"


def page() -> None:
    work: Work[Opened | None] = Work.of("slides", None)
    with st.container(), errors_shown():
        if slide := slide_opener.chosen(work.identity):
            _close(work)
            work.open(_as_left(slide))
            st.rerun()
    if work.case is None:
        layout.steps(
            Open="A breast H&E slide, scanned at 20x or 40x.",
            Search="All of its tissue, or a region of your choice, is searched for the 2 mm² with most mitoses.",
            Review="That square goes to Histopathology, for your review, the score and the report.",
        )
        return
    running = bool(work.case.job and work.case.job.running)
    st.fragment(_workbench, run_every=1.5 if running else None)(work, running)


def _as_left(slide: Slide) -> Opened:
    """With the analysis that was last begun on it, if there is one."""
    if not (region := surveys.last_region(records.store(), slide)):
        return Opened(slide)
    corners = () if region.box == slide.box else seeds.corners([region.box])
    return Opened(slide.scaled(region.scale), corners, _job(region))


def _job(region: Slide) -> Job:
    job = Job(Survey(region))
    surveys.recall(records.store(), job.survey)
    return job


def _close(work: Work[Opened | None]) -> None:
    if work.case and work.case.job:
        work.case.job.cancel()


def _workbench(work: Work[Opened | None], was_running: bool) -> None:
    job = work.case and work.case.job
    for event in viewer.events(work):
        work.change(work.case and _applied(work.case, event))
    opened = work.case
    if job and not (opened and opened.job is job):  # it was undone
        job.cancel()
    if opened is None or was_running != bool(opened.job and opened.job.running):
        st.rerun()
    if opened.job and opened.job.share_done == 1 and opened.spots is None:
        work.case = opened = replace(
            opened, spots=dict(zip(SPOTS, opened.job.detections().search().best(3), strict=False))
        )
    left, right = layout.bench()
    with right, errors_shown():
        scale.describe(opened.slide.scale, "µm")
        if not opened.slide.scale:
            st.info("This slide has no scale, and the count needs one.")
            if given := histology_scale.ask(None, None):
                work.follow(slide=opened.slide.scaled(given))
        elif opened.job:
            _progress(work, opened, opened.job)
        elif st.button(f"Analyse {'the region' if len(opened.corners) == 2 else 'the slide'}", type="primary"):
            work.edit(job=(job := _job(opened.region)))
            surveys.remember(records.store(), opened.slide, opened.region)
            _start(job)
        if opened.slide.path in uploads.uploaded(visitor()).values() and st.button(
            "Remove this upload from the server"
        ):
            _close(work)
            uploads.remove(visitor())
            work.case = None
            st.rerun()
    with left, errors_shown():
        slide_view.show(work, work.case or opened)


def _applied(opened: Opened, event: Event) -> Opened:
    if not opened.job:
        return replace(opened, corners=scale.ruled(opened.corners, event))
    spot = opened.spots and opened.job.detections().search().round(event.point - opened.region.box[:2])
    return replace(opened, spots={**(opened.spots or {}), _OWN: spot}, chosen=_OWN) if spot else opened


def _start(job: Job) -> None:
    address = settings().scheduler
    executor = workers.cluster(address) if address and not job.survey.picture.simulated else workers.background()
    job.start(functools.partial(surveys.run, records.store(), job.survey, executor))
    st.rerun()


def _progress(work: Work[Opened | None], opened: Opened, job: Job) -> None:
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
        _spots(work, opened, found, opened.spots)
    elif st.button(f"Resume from {job.share_done:.0%}", type="primary"):
        _start(job)
    if st.button("Choose another region"):
        work.change(Opened(opened.slide))
        st.rerun()


def _spots(work: Work[Opened | None], opened: Opened, found: Detections, spots: dict[str, HotSpot]) -> None:
    where = (0, 0, opened.region.width, opened.region.height)
    if spots:
        names, captions = list(spots), [f"{counted(s.count, 'mitosis', 'mitoses')}, unreviewed" for s in spots.values()]
        label = "The busiest place may not be invasive tumour. Which 2 mm² should be counted?"
        chosen = st.radio(label, names, names.index(opened.chosen), captions=captions, key=work.key(opened.chosen))
        work.follow(chosen=chosen)
        where = spots[chosen].box
    else:
        st.info("There is under 2 mm² of tissue to assess, so there will be a count but no score.")
    if st.button("Review it", type="primary"):
        with st.spinner("Reading the spot"):
            field = cut_field(opened.region, found, where)
        Work.of("histopathology", HistologyCase()).open(HistologyCase((field.scan,), (field,)))
        links.go("histopathology")
