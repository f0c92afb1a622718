import csv
import io
import json
import shutil
import subprocess
import zipfile
from dataclasses import replace
from pathlib import Path

import highdicom
import numpy as np
import pydicom
import pypdf
import pytest
from PIL import Image

from echoslide.core.errors import EchoslideError
from echoslide.core.imaging import geometry
from echoslide.core.ovary.case import VIEWS
from echoslide.core.reports.export import export, formats
from echoslide.core.reports.report import Chart
from echoslide.core.reports.tools import report_of
from echoslide.core.samples import demo
from echoslide.core.training.datasets import fields

from .. import examples
from ..imaging.test_reading import dicom, region


def pdf_pages(case, chart, named=True):
    return [
        page.extract_text()
        for page in pypdf.PdfReader(io.BytesIO(export(report_of(case), chart, "pdf", named).content)).pages
    ]


@pytest.mark.parametrize("make", examples.EACH)
def test_the_pdf_holds_what_a_chart_needs(make):
    (text,) = pdf_pages(make(), Chart("Zoë", '#panic("x") *as typed* $1 <b>', "first"))
    summary = report_of(make()).summary
    for part in (
        summary.headline,
        "Zoë",
        '#panic("x") *as typed* $1 <b>',
        "Reviewed by first",
        "per pixel, from",
        "Simulated",
        *summary.versions.values(),
    ):
        assert part in text


def test_the_fullest_case_fits_two_pages():
    case = examples.ovary()
    assert (
        len(pdf_pages(replace(case, pictures=dict.fromkeys(VIEWS, case.picture)), Chart("x" * 120, "word " * 120))) <= 2
    )


@pytest.mark.parametrize("name", ["王芳", "Ольга", "ไทย", "\U0010fffd"])
def test_a_name_in_any_script_is_printed_or_refused_and_never_boxes(name):
    try:
        assert name in pdf_pages(examples.thyroid(), Chart(name))[0]
    except EchoslideError as error:
        assert "install one for that script" in str(error)


@pytest.mark.parametrize("make", examples.EACH)
def test_identifiers_appear_only_when_asked_for(make):
    report, chart = report_of(make()), Chart("=Roe()/../x")
    for kind in formats(report):
        file = export(report, chart, kind)
        assert not any(name in file.name.encode() + file.content for name in (b"Roe()", b"Doe "))
    assert "Roe" not in pdf_pages(make(), chart, named=False)[0]
    named = export(report, chart, "csv", named=True)
    assert "Roe" not in named.name
    assert next(csv.DictReader(io.StringIO(named.content.decode("utf-8-sig"))))["person"] == "'=Roe()/../x"


def test_hidden_text_is_black_and_the_mask_numbers_the_findings():
    report, chart = report_of(examples.ovary()), Chart(hidden=((100, 90, 130, 110),))
    overlay, mask = (
        np.asarray(Image.open(io.BytesIO(export(report, chart, kind).content))) for kind in ("overlay", "mask")
    )
    assert np.median(overlay[90:110, 100:130]) == 0 < np.median(report.views[0].scan.pixels[90:110, 100:130])
    for number, follicle in enumerate(examples.ovary().picture.section.follicles, 1):
        assert (mask == number).sum() == pytest.approx(geometry.area(follicle.outline), rel=0.2)


def test_geojson_is_in_the_slides_own_pixels():
    case = examples.histology()
    on_slide = replace(case.field, scan=replace(case.field.scan, on_slide=(1000, 2000, 2)))
    first = json.loads(export(report_of(case.with_field(on_slide)), Chart(), "geojson").content)["features"][0]
    (ring,) = first["geometry"]["coordinates"]
    assert (ring[0], first["properties"]["classification"]["name"]) == (ring[-1], "mitotic")
    assert ring[0] == pytest.approx((case.field.figures[0].outline[0] + 0.5) * 2 + (1000, 2000), abs=0.01)


@pytest.mark.parametrize("boxes_file", ["boxes.csv", "coco.json"])
def test_a_reviewed_case_comes_back_as_training_data(tmp_path, boxes_file):
    case = examples.histology()
    with zipfile.ZipFile(io.BytesIO(export(report_of(case), Chart(), "training").content)) as archive:
        archive.extractall(
            tmp_path, [name for name in archive.namelist() if name.endswith((".png", "manifest.csv", boxes_file))]
        )
    (field,) = fields.load(tmp_path, "train")
    assert (field.um_per_px, len(field.lookalikes)) == (0.25, 1)
    assert field.mitoses[0] == pytest.approx(case.field.figures[0].centre, abs=10)
    assert "training" not in formats(report_of(case.with_field(case.field.decided(0, None))))


@pytest.mark.parametrize("named", [True, False])
def test_a_structured_report_joins_the_study(run, tmp_path, named):
    tags = {"StudyInstanceUID": "1.2.3", "SeriesInstanceUID": "1.2.3.4", "PatientID": "007", "PatientName": "王^芳"}
    scan = dicom(
        demo.ovary_scan("x", 4).pixels[..., 0],
        SpecificCharacterSet="ISO_IR 192",
        SequenceOfUltrasoundRegions=[region(0.0115, 0.0115)],
        **tags,
    )
    (tmp_path / "IM1").write_bytes(scan)
    (answer,) = run(
        "pcos", tmp_path / "IM1", "--export", tmp_path, "--formats", "sr", *["--identifiers"] * named, "--json"
    )[1]
    path = Path(answer["exports"][0])
    report = highdicom.sr.srread(path)
    assert (report.StudyInstanceUID, report.PatientID, str(report.PatientName)) == (
        "1.2.3",
        "007" * named,
        "王^芳" * named,
    )
    assert pydicom.dcmread(path).ContentTemplateSequence[0].TemplateIdentifier == "1500"
    sizes = [group.get_measurements()[0].value for group in report.content.get_planar_roi_measurement_groups()]
    assert sizes[:4] == pytest.approx([follicle["diameter_mm"] for follicle in answer["follicles"]], abs=0.01)
    if not shutil.which("dciodvfy"):
        pytest.skip("dicom3tools is not installed.")
    verdict = subprocess.run(["dciodvfy", path], capture_output=True, text=True).stderr
    assert ("ComprehensiveSR" in verdict, "Error" in verdict) == (True, False), verdict
