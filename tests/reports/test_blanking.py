"""Without identifiers, what a scanner writes round the echoes does not go out."""

import io
from dataclasses import replace

import cv2
import numpy as np
import pypdf
import pytest
from PIL import Image
from streamlit.testing.v1 import AppTest

from echoslide.core.imaging import geometry
from echoslide.core.imaging.echo_area import echo_area
from echoslide.core.imaging.read import read_bytes, read_file
from echoslide.core.imaging.scan import Scan
from echoslide.core.ovary.case import Case, Picture
from echoslide.core.reports.export import export
from echoslide.core.reports.report import Chart
from echoslide.core.reports.tools import report_of
from echoslide.core.samples import demo
from echoslide.core.thyroid.case import ThyroidCase
from echoslide.pages.viewer import pictures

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


def speckle(height, width):
    """Simulated: grains a few pixels wide, where a camera's noise changes with every pixel."""
    grains = np.random.default_rng(0).rayleigh(60, (height // 6, width // 6))
    return np.clip(cv2.resize(grains, (width, height), interpolation=cv2.INTER_CUBIC), 0, 255)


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
    pixels = screen((0, 0, 0))
    pixels[:56, :, ::2] = 0  # the banner's text is now green, as nothing else is
    report = report_of(Case().with_picture(Picture.read(Scan("x", pixels))))
    report = replace(report, views=[replace(view, shapes=[]) for view in report.views])

    def text_pixels(named):
        (page,) = pypdf.PdfReader(io.BytesIO(export(report, Chart(), "pdf", named).content)).pages
        red, green, _ = np.asarray(page.images[0].image, int).T
        return page, (green - red > 100).sum()

    (page, unnamed), (_, named) = text_pixels(False), text_pixels(True)
    assert unnamed == 0 < named
    assert "is automatic and can miss text" in " ".join(page.extract_text().split())
    (page,) = pypdf.PdfReader(io.BytesIO(export(report_of(examples.histology()), Chart(), "pdf").content)).pages
    assert "Any text within the pictures" in page.extract_text()


def test_nothing_outside_a_scanners_region_goes_out_however_speckled():
    grey = speckle(300, 400).astype(np.uint8)
    declared = region(right=349)
    declared.update({"RegionLocationMinX0": 50, "RegionLocationMinY0": 60, "RegionLocationMaxY1": 279})
    case = ThyroidCase().added(read_bytes("x", dicom(grey, SequenceOfUltrasoundRegions=[declared])))
    rows, columns = np.nonzero(overlay(case, False)[..., 0])
    assert (columns.min(), rows.min(), columns.max(), rows.max()) == pytest.approx((50, 60, 349, 279), abs=1)
    assert min(columns.min() - 50, rows.min() - 60, 349 - columns.max(), 279 - rows.max()) >= 0


def as_jpeg(pixels, quality=80):
    file = io.BytesIO()
    Image.fromarray(np.clip(pixels, 0, 255).astype(np.uint8)).save(file, "JPEG", quality=quality)
    return read_bytes("x.jpg", file.getvalue())


def simulated_screen(kind, side):
    """A scan with a banner that touches its echoes, and masks of the lettering and of the echoes' middle."""
    rng = np.random.default_rng(1)
    grey, ink, middle = speckle(480, 640), np.zeros((480, 640), np.uint8), np.zeros((480, 640), np.uint8)
    middle[120:440, 200:600] = 255
    banner = grey[:, :150] if side else grey[:70]
    banner[:] = 220 if kind == "dark text" else 70
    if kind == "gradient":
        banner[:] = np.linspace(130, 20, banner.shape[1]) if side else np.linspace(130, 20, len(banner))[:, None]
    if kind == "noisy":
        banner += rng.normal(0, 6, banner.shape)
    lines = (
        ("DOE, JANE", "ID 4471902", "1988-03-02") if side else ("DOE, JANE  ID 4471902  1988-03-02", "ST MARY 14:22")
    )
    for row, line in enumerate(lines):
        cv2.putText(ink, line, (12, 28 + 24 * row), cv2.FONT_HERSHEY_SIMPLEX, 0.6, 255, 2)
    grey[ink > 127] = 20 if kind == "dark text" else 255
    if kind == "photograph":
        grey = 0.85 * cv2.GaussianBlur(grey, (0, 0), 1) + np.linspace(8, 45, 640) + rng.normal(0, 3, grey.shape)
    if kind == "small":
        grey, ink, middle = (cv2.resize(each, (320, 240), interpolation=cv2.INTER_AREA) for each in (grey, ink, middle))
    return as_jpeg(grey, 70), ink > 127, middle > 127


@pytest.mark.parametrize("side", [False, True], ids=["top", "side"])
@pytest.mark.parametrize("kind", ["flat", "gradient", "noisy", "dark text", "photograph", "small"])
def test_a_simulated_banner_is_not_taken_for_echoes(kind, side):
    scan, lettering, middle = simulated_screen(kind, side)
    kept = echo_area(scan)
    assert not kept[lettering].any()
    assert kept[middle].all()


@pytest.mark.parametrize("wall_px", [40, 120])
def test_a_simulated_bladder_and_the_wall_above_it_are_kept(wall_px):
    grey, tissue = np.zeros((480, 640)), speckle(480, 640)
    for part in (np.s_[40 : 40 + wall_px, 220:420], np.s_[260:460, 80:560]):
        grey[part] = tissue[part]
    assert echo_area(as_jpeg(grey))[52:445, 250:390].all()


def test_a_real_banner_saved_as_jpeg_is_blanked(real_data):
    kept = echo_area(as_jpeg(read_file(real_data / "formats/dicom/OBXXXX1A.dcm").pixels))
    assert kept.any()
    assert not kept[:56].any()


@pytest.mark.parametrize(
    ("file", "x_share", "y_share"),
    [
        ("ovary/web_frames/images/f04554.jpg", 0.5, 0.12),
        ("ovary/mmotu/images/1124.jpg", 0.4, 0.1),
        ("formats/dicom/gdcm-US-ALOKA-16.dcm", 0.75, 0.17),
    ],
)
def test_real_tissue_above_fluid_is_kept(real_data, file, x_share, y_share):
    scan = read_file(real_data / file)
    assert echo_area(scan)[round(y_share * scan.height), round(x_share * scan.width)]


@pytest.mark.parametrize(("named", "previews"), [(False, 6), (True, 4)])
def test_every_blanked_picture_is_previewed(monkeypatch, named, previews):
    def page(report):
        from echoslide.pages.workbench import exports

        exports._preview(report)

    shown = []
    monkeypatch.setattr(pictures, "show", lambda pixels, caption: shown.append(caption))
    report = report_of(ThyroidCase().added(as_jpeg(speckle(240, 320))))
    report = replace(report, views=report.views * 6).for_export(named)
    app = AppTest.from_function(page, args=(report,), default_timeout=30).run()
    assert not app.exception
    assert len(shown) == previews
    assert ["2 more, not shown here" in caption.value for caption in app.caption] == ([True] if named else [])


def test_a_grey_bar_at_the_edge_does_not_bring_a_simulated_fans_corner_in():
    grey = speckle(480, 640).astype(np.uint8)
    cv2.fillConvexPoly(grey, np.array([(0, 0), (330, 0), (0, 100)]), 0)
    grey[:110, :8] = np.linspace(255, 10, 110)[:, None]
    cv2.putText(grey, "DOE, JANE", (30, 30), cv2.FONT_HERSHEY_SIMPLEX, 0.6, 255, 2)
    assert not echo_area(as_jpeg(grey))[10:36, 30:135].any()
