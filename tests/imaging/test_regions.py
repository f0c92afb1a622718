"""The scale of a measurement on a screen of several panes, and on pixels that are not square."""

import io
from fractions import Fraction

import av
import numpy as np
import pydicom
import pytest
from PIL import Image

import echoslide
from echoslide.core.contour.fit import as_hints
from echoslide.core.imaging import geometry
from echoslide.core.imaging.io.pictures import as_rgb
from echoslide.core.imaging.read import read_bytes
from echoslide.core.imaging.scan import Scale
from echoslide.core.reports.tools import report_of
from echoslide.core.samples import demo
from echoslide.core.samples.neck import simulate_neck
from echoslide.core.thyroid.case import ThyroidCase
from echoslide.core.thyroid.edits import MeasureIsthmus

from ..examples import reopened
from .test_reading import GREY, IMAGE, dicom, packed, region


def pane(left, top, right, bottom, mm):
    item = region(mm / 10, mm / 10, right - 1)
    item.update({"RegionLocationMinX0": left, "RegionLocationMinY0": top, "RegionLocationMaxY1": bottom - 1})
    return item


def screen(*panes):
    return read_bytes("x", dicom(np.zeros((300, 400), np.uint8), SequenceOfUltrasoundRegions=list(panes)))


QUARTERS = [
    pane(x, y, x + 200, y + 150, mm) for x, y, mm in ((0, 0, 0.1), (200, 0, 0.2), (0, 150, 0.3), (200, 150, 0.4))
]
INSET = [pane(0, 0, 400, 300, 0.1), pane(280, 10, 390, 110, 0.5)]
THREE = [pane(x, 0, x + 130, 300, mm) for x, mm in ((0, 0.1), (130, 0.2), (260, 0.3))]


@pytest.mark.parametrize(
    ("panes", "centre", "mm"),
    [
        (QUARTERS, (300, 220), 0.4),
        (QUARTERS, (100, 220), 0.3),
        (QUARTERS, (100, 122), 0.1),  # its edge just crosses into the next
        (QUARTERS, (100, 150), None),
        (INSET, (335, 60), 0.5),
        (INSET[::-1], (335, 60), 0.5),
        (INSET, (100, 200), 0.1),
        (THREE, (195, 100), 0.2),
        (THREE, (325, 100), 0.3),
        ([INSET[0], pane(280, 10, 390, 110, 0)], (335, 60), None),
    ],
)
def test_a_measurement_takes_the_scale_of_the_region_under_it(panes, centre, mm):
    scan, outline = screen(*panes), geometry.ellipse(centre, (30, 30))
    for shown in (scan, scan.pane("left" if centre[0] < scan.divide else "right")):
        scale = shown.under(outline).scale
        assert (scale and scale.mm_per_px) == (mm and pytest.approx((mm, mm)))


def test_each_outline_of_a_case_has_its_own_regions_scale():
    neck = simulate_neck(1, 0)
    height, width = neck.grey.shape
    panes = [pane(0, 0, width, height, 0.2), pane(0, height, width, 2 * height, 0.1)]
    scan = read_bytes("x", dicom(np.vstack([neck.grey] * 2), SequenceOfUltrasoundRegions=panes))
    case = ThyroidCase.of(scan, as_hints(geometry.resample(neck.lobe, 6) + (0, height)))
    case = reopened(case.decided(MeasureIsthmus(1, 0, None, np.array([[330.0, 90], [330, 110]]))))
    assert case.lobes[1].size.area == pytest.approx(geometry.area(neck.lobe) * 0.1**2, rel=0.1)
    assert (case.gland.isthmus.mm, report_of(case).summary.measurements["Scale"][:4]) == (pytest.approx(4), "0.1 ")


def test_follicles_in_a_lower_pane_have_its_scale(tmp_path):
    ovary = demo.ovary_scan("", 14).grey
    height, width = ovary.shape
    panes = [pane(0, 0, width, 60, 0.3), pane(0, 60, width, height, 0.115)]
    (tmp_path / "x.dcm").write_bytes(dicom(ovary, SequenceOfUltrasoundRegions=panes))
    assert echoslide.pcos(tmp_path / "x.dcm").to_frame().equals(echoslide.pcos(ovary, 0.115).to_frame())


def wide_clip(container, codec):
    file = io.BytesIO()
    with av.open(file, "w", container) as out:
        stream = out.add_stream(codec, 25, width=GREY.shape[1], height=GREY.shape[0])
        stream.codec_context.sample_aspect_ratio = Fraction(4, 3)
        for frame in (av.VideoFrame.from_ndarray(as_rgb(GREY), format="rgb24"), None):
            out.mux(stream.encode(frame))
    return file.getvalue()


def turned_jpeg():
    exif = Image.Exif()
    exif[0x0112] = 6
    return packed(IMAGE, "JPEG", dpi=(96, 72), exif=exif)


WIDE = {
    "mp4": lambda: wide_clip("mp4", "libx264"),
    "avi": lambda: wide_clip("avi", "mpeg4"),
    "dicom's ratio": lambda: dicom(PixelAspectRatio=[3, 4]),
    "dicom's own scale": lambda: dicom(PixelSpacing=[0.3, 0.4], PixelAspectRatio=[1, 1]),
    "png": lambda: packed(IMAGE, "PNG", dpi=(300, 400)),
    "tiff": lambda: packed(IMAGE, "TIFF", dpi=(72, 96)),
    "turned jpeg": turned_jpeg,
}


@pytest.mark.parametrize("form", WIDE)
def test_a_typed_scale_is_the_height_of_a_pixel_that_is_not_square(form):
    scale = read_bytes("x", WIDE[form]()).scaled(Scale.square(0.15, "a typed value")).scale
    assert scale.mm_per_px == pytest.approx((0.2, 0.15), rel=1e-3)


def test_an_enhanced_volume_has_its_spacing():
    measures, group = pydicom.Dataset(), pydicom.Dataset()
    measures.PixelSpacing, group.PixelMeasuresSequence = [0.2, 0.3], [measures]
    for groups in ("SharedFunctionalGroupsSequence", "PerFrameFunctionalGroupsSequence"):
        assert read_bytes("x", dicom(SequenceOfUltrasoundRegions=[], **{groups: [group]})).scale.mm_per_px == (0.3, 0.2)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: dicom(SequenceOfUltrasoundRegions=[region(right=600)]), "overruns"),
        (lambda: dicom(PixelSpacing=[1, 1]), "placeholder"),
        (lambda: dicom(PixelSpacing=["1e300", "1e300"]), "placeholder"),
        (lambda: packed(IMAGE, "TIFF", dpi=(300, 300)), "300 dpi"),
    ],
)
def test_a_scale_that_is_not_trusted_is_explained(run, tmp_path, content, cause):
    (tmp_path / "x").write_bytes(content())
    (answer,) = run("inspect", tmp_path / "x", "--json")[1]
    assert (answer["mm_per_px"], cause in answer["scale_distrusted"]) == (None, True)
