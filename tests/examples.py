"""Small corrected cases of each kind, from the simulators. None has a patient, and each picture is number 1."""

import functools
import json
from dataclasses import replace

import av
import cv2
import numpy as np

from echoslide.core.contour.fit import Seed, as_hints
from echoslide.core.histology.case import HistologyCase
from echoslide.core.imaging.io.pictures import as_rgb, png
from echoslide.core.imaging.scan import Scale, Scan
from echoslide.core.ovary.case import OVARIES, Case, Picture
from echoslide.core.ovary.edits import DIAMETERS, AnswerHistory, SetDiameter
from echoslide.core.records.documents import from_document, stills_of, to_document
from echoslide.core.records.packed import Packed
from echoslide.core.review.pictures import Original
from echoslide.core.samples import demo
from echoslide.core.samples.neck import Neck, simulate_neck
from echoslide.core.samples.ovary import Scanner
from echoslide.core.samples.sweep import Solid
from echoslide.core.samples.tissue import simulate_tissue
from echoslide.core.thyroid.case import ThyroidCase
from echoslide.core.thyroid.edits import SetSide

BY = "first"  # who made the corrections


@functools.cache
def ovary_scan(follicles=14):
    pixels = cv2.resize(demo.ovary_scan("x", follicles).pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return Scan("Doe ovary.png", pixels, Scale.square(0.23, "a typed value"), simulated=True)


@functools.cache
def small_sweep():
    """Nine frames of the middle of an ovary."""
    solid = Solid(np.random.default_rng(3), 9, Scanner((1, 0.6), looks=4), 176)
    frames = [as_rgb(plane.grey) for plane in solid.swept(9, (-0.3, 0.3))]
    scale = Scale.square(solid.mm_per_px, "a typed value")
    return Scan("Doe sweep.mp4", frames[0], scale, simulated=True, frame_count=9, frames=lambda n: iter(frames[n:]))


@functools.cache
def field_scan(seed=5):
    pixels = simulate_tissue(np.random.default_rng(seed), 2, (400, 440)).pixels
    return Scan("Doe field.png", pixels, Scale.square(0.00025, "a typed value"), simulated=True)


@functools.cache
def ovary():
    """With its largest follicle removed, three diameters typed and one question answered."""
    case = Case().added(Picture.read(ovary_scan()), opening=True)
    case = case.decided(*case.follicle_clicked(case.pictures[1], case.sections[1].follicles[0].centre), by=BY)
    for diameter, mm in zip(DIAMETERS, (30.0, 20.0, 25.0), strict=True):
        case = case.decided(SetDiameter(OVARIES[0], diameter, mm), by=BY)
    return case.decided(AnswerHistory("irregular_cycles", True), by=BY)


@functools.cache
def histology():
    """With its first figure accepted and its second rejected."""
    case = HistologyCase().added(field_scan(), opening=True)
    for figure, accepted in zip(case.fields[1].figures, (True, False), strict=False):
        case = case.decided(case.judge(case.pictures[1], figure.centre, accepted), by=BY)
    return case


@functools.cache
def own_neck(person, visit=0):
    """Each person is scanned at a zoom and a gain of their own, since the simulated glands alone are much alike."""
    neck, zoom, gain = simulate_neck(7000 + person, visit), 1.15 ** (person * 2 % 5 - 2), 0.8 ** (person % 3)
    grey = cv2.convertScaleAbs(cv2.resize(neck.grey, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC), alpha=gain)
    return Neck(grey, (neck.lobe + 0.5) * zoom - 0.5)


@functools.cache
def thyroid():
    """A left lobe, outlined with six clicks of which one was dragged."""
    scan, clicks = demo.neck_scan("Doe neck.png", 7000, 0)
    first, *rest = as_hints(clicks)
    dragged = Seed(first.hint, (first.at[0] + 5, first.at[1]))
    case = ThyroidCase().added(scan, opening=True)
    return case.decided(case.pictures[1].set_seeds([dragged, *rest]), by=BY).decided(SetSide(1, "left"), by=BY)


EACH = (ovary, histology, thyroid)


def split_clip(frames, scale=None):
    """A clip of a split screen. Each frame is given as its left and its right pane."""
    screens = [np.hstack(panes) for panes in frames]
    return Scan(
        "Doe clip.mp4",
        screens[0],
        scale,
        simulated=True,
        frame_count=len(screens),
        frames=lambda first: iter(screens[first:]),
    )


def reopened(case):
    """Through the stored document, with nothing shared with the case that was saved."""
    pixels = {digest: Packed(png(still.pixels), digest) for digest, still in stills_of(case).items()}
    return from_document(json.loads(json.dumps(to_document(case))), pixels.get)


def write_clip(path, scan):
    with av.open(path, "w") as movie:
        stream = movie.add_stream("libx264", 20, options={"crf": "14"})
        stream.height, stream.width = scan.height, scan.width
        for pixels in scan.frames(0):
            movie.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        movie.mux(stream.encode())
    return path


def real(case):
    """As if its pictures were a patient's."""
    scans = {number: replace(own.scan, simulated=False) for number, own in case.originals.items()}
    return replace(case, originals={number: Original(scan, {0: scan}) for number, scan in scans.items()})
