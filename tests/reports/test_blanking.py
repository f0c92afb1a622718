"""Without identifiers, what a scanner writes round the echoes does not go out."""

import io

import cv2
import numpy as np
import pypdf
import pytest
from PIL import Image

from echoslide.core.imaging import geometry
from echoslide.core.imaging.read import read_bytes
from echoslide.core.imaging.scan import Scan
from echoslide.core.ovary.case import Case, Picture
from echoslide.core.reports.export import export
from echoslide.core.reports.report import Chart
from echoslide.core.reports.tools import report_of
from echoslide.core.samples import demo
from echoslide.core.thyroid.case import ThyroidCase

from .. import examples
from ..imaging.test_reading import dicom, region

TOP = 70
WRITTEN = (np.s_[:56], np.s_[TOP : TOP + 22, :90], np.s_[-40:])  # a banner, the fan's corner, and a footer


def screen(banner):
    pixels = np.pad(demo.ovary_scan("x", 14).pixels, ((TOP, 50), (0, 0), (0, 0)))
    pixels[:56] = banner
    for place, size in (((8, 24), 0.8), ((8, 48), 0.8), ((2, TOP + 16), 0.45), ((8, len(pixels) - 12), 0.8)):
        text = "DOE, J" if size < 0.5 else "DOE, JANE   1990-02-28   ID 007"
        cv2.putText(pixels, text, place, cv2.FONT_HERSHEY_SIMPLEX, size, (255, 255, 255), 2)
    return pixels


def overlay(case, named):
    return np.asarray(Image.open(io.BytesIO(export(report_of(case), Chart(), "overlay", named).content)))


@pytest.mark.parametrize("banner", [(0, 0, 0), (70, 80, 120)])
def test_text_round_the_echoes_is_blanked_and_the_ovary_is_whole(banner):
    case = Case().with_picture(Picture.read(Scan("x", screen(banner))))
    blanked, whole = overlay(case, False), overlay(case, True)
    assert [(blanked[part].max(), whole[part].max()) for part in WRITTEN] == [(0, 255)] * 3
    ovary = geometry.fill(case.sections[1].outline, whole.shape)
    assert np.array_equal(blanked[ovary], whole[ovary])
    assert np.count_nonzero(blanked[TOP + 30 : -50]) > 0.97 * np.count_nonzero(whole[TOP + 30 : -50])


def test_the_pdf_holds_the_blanked_picture_and_claims_no_more():
    case = Case().with_picture(Picture.read(Scan("x", screen((0, 0, 0)))))
    (page,) = pypdf.PdfReader(io.BytesIO(export(report_of(case), Chart(), "pdf").content)).pages
    picture = np.asarray(page.images[0].image)
    assert picture[: len(picture) // 13].max() < 10
    assert "all round the echoes is blanked" in page.extract_text()
    (page,) = pypdf.PdfReader(io.BytesIO(export(report_of(examples.histology()), Chart(), "pdf").content)).pages
    assert "Any text within the pictures" in page.extract_text()


def test_nothing_outside_a_scanners_region_goes_out_however_speckled():
    grey = np.random.default_rng(0).integers(40, 200, (300, 400), np.uint8)
    declared = region(right=349)
    declared.update({"RegionLocationMinX0": 50, "RegionLocationMinY0": 60, "RegionLocationMaxY1": 279})
    case = ThyroidCase().added(read_bytes("x", dicom(grey, SequenceOfUltrasoundRegions=[declared])))
    rows, columns = np.nonzero(overlay(case, False)[..., 0])
    assert (columns.min(), rows.min(), columns.max(), rows.max()) == pytest.approx((50, 60, 349, 279), abs=1)
    assert min(columns.min() - 50, rows.min() - 60, 349 - columns.max(), 279 - rows.max()) >= 0
