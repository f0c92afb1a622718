import csv
import io
import json
import shutil
import subprocess
import zipfile
from dataclasses import replace
from datetime import date
from pathlib import Path

import highdicom
import numpy as np
import pydicom
import pypdf
import pytest
from PIL import Image

from echoslide.core.errors import EchoslideError
from echoslide.core.histology.case import HistologyCase
from echoslide.core.histology.edits import SetThreshold
from echoslide.core.imaging import geometry
from echoslide.core.ovary.case import VIEWS, Case, Picture
from echoslide.core.reports.export import export, formats
from echoslide.core.reports.report import Chart
from echoslide.core.reports.tools import report_of
from echoslide.core.review.edits import Redact, SetExamDate, SetNote, SetPatient
from echoslide.core.review.patient import Patient
from echoslide.core.samples import demo

from .. import examples
from ..imaging.test_reading import dicom, region


def pdf_pages(case, chart, named=True):
    return [
        page.extract_text()
        for page in pypdf.PdfReader(io.BytesIO(export(report_of(case), chart, "pdf", named).content)).pages
    ]


@pytest.mark.parametrize("make", examples.EACH)
def test_the_pdf_holds_what_a_chart_needs(make):
    (text,) = pdf_pages(make(), Chart(Patient("Zoë"), '#panic("x") *as typed* $1 <b>', "first"))
    summary = report_of(make()).summary
    for part in (
        summary.headline,
        "Zoë",
        '#panic("x") *as typed* $1 <b>',
        "Signed by first",
        "per pixel, from",
        "Simulated",
        *summary.versions.values(),
    ):
        assert part in text


def test_the_fullest_case_fits_two_pages():
    case, picture = examples.ovary(), Picture.read(examples.ovary_scan())
    for view in VIEWS[1:]:
        case = case.with_picture(picture, view)
    assert len(pdf_pages(case, Chart(Patient("x" * 120), "word " * 120))) <= 2


@pytest.mark.parametrize("name", ["王芳", "Ольга", "ไทย", "\U0010fffd"])
def test_a_name_in_any_script_is_printed_or_refused_and_never_boxes(name):
    try:
        assert name in pdf_pages(examples.thyroid(), Chart(Patient(name)))[0]
    except EchoslideError as error:
        assert "install one for that script" in str(error)


@pytest.mark.parametrize("make", examples.EACH)
def test_identifiers_appear_only_when_asked_for(make):
    report, chart = report_of(make()), Chart(Patient("=Roe()/../x"))
    for kind in formats(report):
        file = export(report, chart, kind)
        assert not any(name in file.name.encode() + file.content for name in (b"Roe()", b"Doe "))
    assert "Roe" not in pdf_pages(make(), chart, named=False)[0]
    named = export(report, chart, "csv", named=True)
    assert "Roe" not in named.name
    assert next(csv.DictReader(io.StringIO(named.content.decode("utf-8-sig"))))["person"] == "'=Roe()/../x"


def test_hidden_text_is_black_and_the_mask_numbers_the_findings():
    report, chart = report_of(examples.ovary().decided(Redact(1, (100, 90, 130, 110), True))), Chart()
    overlay, mask = (
        np.asarray(Image.open(io.BytesIO(export(report, chart, kind).content))) for kind in ("overlay", "mask")
    )
    assert np.median(overlay[90:110, 100:130]) == 0 < np.median(report.views[0].scan.pixels[90:110, 100:130])
    for number, follicle in enumerate(examples.ovary().sections[1].follicles, 1):
        assert (mask == number).sum() == pytest.approx(geometry.area(follicle.outline), rel=0.2)


def test_geojson_is_in_the_slides_own_pixels():
    case = HistologyCase().added(replace(examples.field_scan(), on_slide=(1000, 2000, 2)))
    first = json.loads(export(report_of(case), Chart(), "geojson").content)["features"][0]
    (ring,) = first["geometry"]["coordinates"]
    assert (ring[0], first["properties"]["classification"]["name"]) == (ring[-1], "mitotic")
    assert ring[0] == pytest.approx((case.fields[1].figures[0].outline[0] + 0.5) * 2 + (1000, 2000), abs=0.01)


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
    options = ["--identifiers"] if named else []
    (answer,) = run("pcos", tmp_path / "IM1", "--export", tmp_path, "--formats", "sr", *options, "--json")[1]
    path = Path(answer["exports"][0])
    report = highdicom.sr.srread(path)
    assert report.StudyInstanceUID == "1.2.3"
    assert (report.PatientID, str(report.PatientName)) == (("007", "王^芳") if named else ("", ""))
    assert pydicom.dcmread(path).ContentTemplateSequence[0].TemplateIdentifier == "1500"
    sizes = [group.get_measurements()[0].value for group in report.content.get_planar_roi_measurement_groups()]
    assert sizes[:4] == pytest.approx([follicle["diameter_mm"] for follicle in answer["follicles"]], abs=0.01)
    if not shutil.which("dciodvfy"):
        pytest.skip("dicom3tools is not installed.")
    verdict = subprocess.run(["dciodvfy", path], capture_output=True, text=True).stderr
    assert ("ComprehensiveSR" in verdict, "Error" in verdict) == (True, False), verdict


def exported(case, kind, named=False):
    return export(report_of(case), Chart.of(case), kind, named).content


def test_a_structured_report_is_not_filed_under_someone_else():
    uids = ("StudyInstanceUID", "SeriesInstanceUID", "SOPInstanceUID", "SOPClassUID")
    header = dict.fromkeys(uids, "1.2.3") | {"PatientID": "1"}
    case = Case().added(Picture.read(replace(examples.ovary_scan(), dicom=header))).decided(SetPatient(Patient(id="2")))
    with pytest.raises(EchoslideError, match="not this case's patient"):
        exported(case, "sr")


def pictures_in_zip(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        names = sorted(name for name in archive.namelist() if name.endswith(".png"))
        return [np.asarray(Image.open(io.BytesIO(archive.read(name)))) for name in names]


def test_a_redaction_belongs_to_one_picture():
    case = examples.ovary().with_picture(Picture.read(examples.ovary_scan(4)), VIEWS[2])
    before = pictures_in_zip(exported(case, "overlay"))
    first, second = pictures_in_zip(exported(case.decided(Redact(1, (100, 90, 130, 110), True)), "overlay"))
    assert np.median(first[90:110, 100:130]) == 0 < np.median(before[0][90:110, 100:130])
    assert np.array_equal(second, before[1])


def test_uncovering_one_box_leaves_the_others_as_they_were():
    boxes = [(10, 10, 50, 20), (60, 30, 90, 50), (100, 90, 130, 110)]
    case = examples.histology().decided(*(Redact(1, box, True) for box in boxes)).decided(Redact(1, boxes[0], False))
    black = (report_of(case).views[0].visible() == 0).all(axis=2)
    assert [black[top:bottom, left:right].mean() for left, top, right, bottom in boxes] == [0, 1, 1]
    assert black.sum() == 2 * 30 * 20


def test_a_box_that_starts_outside_the_picture_hides_the_part_inside():
    case = examples.histology().decided(Redact(1, (-5, -5, 30, 20), True))
    assert not report_of(case).views[0].visible()[:20, :30].any()


def hiding_the_mitosis(case):
    x, y = case.fields[1].figures[0].centre.astype(int).tolist()
    return case.decided(Redact(1, (x - 30, y - 30, x + 30, y + 30), True)), (x, y)


def test_a_redaction_reaches_the_close_ups_in_the_pdf():
    def middle_of_close_up(case):
        (page,) = pypdf.PdfReader(io.BytesIO(exported(case, "pdf"))).pages
        (close_up,) = (np.asarray(image.image) for image in page.images if image.image.size == (140, 140))
        return close_up[45:95, 45:95]

    hidden, _ = hiding_the_mitosis(examples.histology())
    assert middle_of_close_up(hidden).max() < 10 < 100 < middle_of_close_up(examples.histology()).max()


def test_a_redaction_reaches_the_training_set():
    hidden, (x, y) = hiding_the_mitosis(examples.real(examples.histology()))
    expected = examples.field_scan().pixels.copy()
    expected[y - 30 : y + 30, x - 30 : x + 30] = 0
    (picture,) = pictures_in_zip(exported(hidden, "training"))
    assert np.array_equal(picture, expected)


@pytest.mark.parametrize("make", examples.EACH)
def test_the_log_holds_no_name_date_or_earlier_note_unless_asked(make):
    case = make()
    for edit in (
        SetPatient(Patient("Mistaken, Mary", "M-4471", date(1971, 3, 9))),
        SetExamDate(date(2019, 6, 17)),
        SetNote("Seen with her sister Agnes."),
        SetPatient(Patient("Roe, Ruth")),
        SetNote("Rescan in spring."),
    ):
        case = case.decided(edit, by="second")
    case = case.undone("second").redone("second")
    private = ["Mistaken", "M-4471", "1971-03-09", "2019-06-17", "Agnes", "Roe, Ruth"]
    texts = [exported(case, kind).decode() for kind in ("json", "csv", "geojson")]
    texts += pdf_pages(case, Chart.of(case), named=False)
    assert [word for word in private if word in "".join(texts)] == []
    plain, named = (json.loads(exported(case, "json", named))["corrections"] for named in (False, True))
    assert [row["change"] for row in plain[-4:-2]] == ["Set the patient", "Wrote the note"]
    assert [word for word in private if word not in json.dumps(named)] == []


@pytest.mark.parametrize("make", examples.EACH)
@pytest.mark.parametrize(
    ("edit", "logged"), [(SetNote("Rescan."), "Wrote the note"), (SetPatient(Patient("Roe")), "Set the patient")]
)
def test_a_colleagues_change_unsigns_the_pdf_and_is_logged(make, edit, logged):
    def text(case):
        return " ".join(pdf_pages(case, Chart.of(case)))

    signed = examples.reopened(make().signed("first"))
    changed = signed.decided(edit, by="second")
    assert "Signed by first" in text(signed)
    assert "Signed by" not in text(changed)
    assert "No person has signed this report." in text(changed)
    last = json.loads(exported(changed, "json"))["corrections"][-1]
    assert (last["by"], last["change"]) == ("second", logged)


def test_only_a_picture_that_was_corrected_has_a_row_for_before():
    def rows_before(case):
        return [name for name in report_of(case).summary.measurements if "before correction" in name]

    untouched = Case().with_picture(Picture.read(examples.ovary_scan()))
    assert rows_before(examples.reopened(untouched)) == []
    assert "before correction" not in pdf_pages(examples.reopened(untouched), Chart())[0]
    two = examples.ovary().with_picture(Picture.read(examples.ovary_scan(4)), VIEWS[2])
    assert rows_before(examples.reopened(two)) == ["First ovary: before correction"]


def test_a_threshold_of_zero_is_drawn_and_reported_as_it_is_counted():
    field = HistologyCase().added(examples.field_scan()).fields[1]
    weak = replace(field, figures=tuple(replace(figure, score=0.2) for figure in field.figures))
    report = report_of(HistologyCase.of(weak).decided(SetThreshold("fast", 0.0)))
    assert report.summary.measurements["Threshold"] == "0.00"
    assert report.summary.measurements["Mitoses"] == "0 accepted; 2 likely candidates not yet decided"
    assert sum(shape.style == "mitotic" for shape in report.views[0].shapes) == 2
