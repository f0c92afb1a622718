"""Small corrected cases of each kind, from the simulators."""

import functools
from dataclasses import replace

import cv2
import numpy as np

from echoslide.core.contour.fit import Seed, as_hints
from echoslide.core.histology.case import HistologyCase
from echoslide.core.imaging.scan import Scale, Scan
from echoslide.core.ovary.case import Case as OvaryCase
from echoslide.core.ovary.case import Picture, Typed
from echoslide.core.ovary.morphology import History
from echoslide.core.samples import demo
from echoslide.core.samples.tissue import simulate_tissue
from echoslide.core.thyroid.case import ThyroidCase


@functools.cache
def ovary():
    pixels = cv2.resize(demo.ovary_scan("x", 14).pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    picture = Picture.read(Scan("Doe ovary.png", pixels, Scale.square(0.23, "a typed value"), simulated=True))
    case = OvaryCase(typed=(Typed(None, (30, 20, 25)), Typed()), patient=History(irregular_cycles=True))
    return case.with_picture(picture).with_section(picture.section.toggled(picture.section.follicles[0].centre))


@functools.cache
def histology():
    pixels = simulate_tissue(np.random.default_rng(5), 2, (400, 440)).pixels
    scan = Scan("Doe field.png", pixels, Scale.square(0.00025, "a typed value"), simulated=True)
    return HistologyCase().added(scan).decided(True).decided(False)


@functools.cache
def thyroid():
    scan, clicks = demo.neck_scan("Doe neck.png", 7000, 0)
    first, *rest = as_hints(clicks)
    return replace(ThyroidCase(scan, side="left"), seeds=(Seed(first.hint, (first.at[0] + 5, first.at[1])), *rest))


EACH = (ovary, histology, thyroid)
