"""The report as it goes into the patient's record."""

import io
import subprocess
from datetime import datetime

import highdicom
import pypdf
import pytest
from pydicom import uid
from pydicom.sr.codedict import codes

from echoslide.core.contour.fit import as_hints
from echoslide.core.histology.case import HistologyCase
from echoslide.core.imaging.read import read_bytes
from echoslide.core.imaging.scan import Scale
from echoslide.core.ovary.case import OVARIES, Case, Picture
from echoslide.core.ovary.edits import DIAMETERS, SetDiameter, SetWholeCount
from echoslide.core.reports.export import export
from echoslide.core.reports.report import Chart
from echoslide.core.reports.tools import report_of
from echoslide.core.review.edits import SetNote
from echoslide.core.thyroid.case import ThyroidCase

from .. import examples
from ..imaging.test_reading import dicom
from ..pacs.nodes import HEADER, dataset, neck_file, ovary_file, require_program

CLINIC = "North Clinic\n1 Harbour Road"


def both_ovaries(**tags):
    """The left comes first, and has four follicles."""
    case = Case()
    for side, follicles in (("L", 4), ("R", 14)):
        case = case.added(Picture.read(read_bytes("IM", ovary_file(follicles, ImageLaterality=side, **tags))))
    sizes = [SetDiameter(OVARIES[1], name, mm) for name, mm in zip(DIAMETERS, (40, 25, 22), strict=True)]
    return case.decided(SetWholeCount(OVARIES[1], 23), SetWholeCount(OVARIES[0], 9), *sizes)


def one_lobe():
    content, clicks = neck_file(ImageLaterality="L")
    return ThyroidCase.of(read_bytes("IM", content), as_hints(clicks), plane="transverse")


def one_field():
    scan = read_bytes(
        "IM", dicom(examples.field_scan().pixels, "RGB", **HEADER, SOPClassUID=uid.VLMicroscopicImageStorage)
    )
    return HistologyCase().added(scan.scaled(Scale.square(0.00025, "a typed value")))


def exported(case, kind, named=True):
    return export(report_of(case), Chart.of(case, CLINIC), kind, named).content


def pdf_text(content):
    return " ".join(" ".join(page.extract_text() for page in pypdf.PdfReader(io.BytesIO(content)).pages).split())


@pytest.mark.parametrize("kind", ["pdf", "text"])
def test_a_report_reads_in_a_clinicians_order(kind):
    case = both_ovaries().decided(SetNote("Rescan in spring.")).signed("root", "Dr First")
    text = pdf_text(exported(case, "pdf")) if kind == "pdf" else exported(case, "text").decode()
    largest = f"{case.sections[2].sizes_mm[0]:.1f} (1)"
    parts = ["North Clinic", "Roe, Ruth", "R-17", "1992-05-18", "2026-03-10", "ACC-4471", "Impression"]
    parts += ["Polycystic ovarian morphology", "23, typed", largest, "Rescan in spring.", "Signed by Dr First, 20"]
    places = [text.index(part) for part in parts]
    assert (places, "root" in text) == (sorted(places), False)
    assert text.index("23, typed") < text.index("9, typed")  # the right is first


def test_pictures_are_numbered_as_on_screen_with_their_frames():
    assert "Picture 2: right ovary Scale" in pdf_text(exported(both_ovaries(), "pdf"))
    swept = Case().added(Picture.read(examples.small_sweep()))
    assert f"frame {swept.pictures[1].frame + 1} of 9" in pdf_text(exported(swept, "pdf"))


@pytest.mark.parametrize("kind", ["pdf", "text", "sr", "dicom-pdf"])
def test_without_identifiers_nothing_names_the_patient_or_the_visit(kind):
    content = exported(both_ovaries(ReferringPhysicianName="Moe^Max"), kind, named=False)
    pdf = content if kind == "pdf" else dataset(content).EncapsulatedDocument if kind == "dicom-pdf" else None
    text = (pdf_text(pdf) if pdf else "") + content.replace(pdf or b"\0\0\0", b"").decode("latin-1")
    private = ("Ruth", "R-17", "NORTH", "19920518", "1992-05", "20260310", "2026-03", "ACC-4471", "Moe", "Harbour")
    assert [part for part in private if part in text] == []


@pytest.mark.parametrize(
    ("pasted", "printed"),
    [
        ("\uf0b7\tOne\r\n\uf0a7\tTwo\x0b\uf0d8 Three", "• One • Two • Three"),
        ("FSH \uf0b3 10, 5 \uf06dg", "FSH ≥ 10, 5 "),
        ("odd \ue123 sign", "odd [symbol E123] sign"),
        ("seen \u2705 \U0001f600 today", " today"),
    ],
)
def test_nothing_that_is_pasted_from_a_word_processor_blocks_the_pdf(pasted, printed):
    assert printed in pdf_text(exported(examples.thyroid().decided(SetNote(pasted)), "pdf"))


def coded(case):
    """By the site's and the side's meaning, and then by code."""
    found = {}
    for group in highdicom.sr.srread(io.BytesIO(exported(case, "sr"))).content.get_image_measurement_groups():
        for site in group.finding_sites:
            numbers = {each.name.value: (each.value, each.unit.value) for each in group.get_measurements()}
            found[site.value.meaning, site.laterality and site.laterality.meaning] = numbers
    return found


def test_counts_sizes_and_volumes_are_coded_numbers_with_their_side():
    found = coded(both_ovaries())
    right, left = found["Ovary", "Right"], found["Ovary", "Left"]
    assert (right["11880-2"], left["11879-4"], left["SECTION_COUNT"]) == ((23, "1"), (9, "1"), (4, "1"))
    assert (right[codes.SCT.Volume.value], right[codes.SCT.Length.value]) == ((11.52, "ml"), (40, "mm"))
    width, _ = coded(case := one_lobe())["Lobe of thyroid", "Left"][codes.SCT.Width.value]
    assert width == pytest.approx(case.lobes[1].lengths["width"], abs=0.01)


def test_a_count_that_nobody_has_reviewed_is_coded_only_as_a_lower_bound():
    assert sorted(coded(one_field())["Breast", None]) == [codes.SCT.Area.value, "MIN_DENSITY", "MIN_MITOSES"]


def test_it_is_verified_once_signed_by_its_signer_and_at_that_time():
    draft, case = dataset(exported(both_ovaries(), "sr")), both_ovaries().signed("root", "Dr Zoë First")
    signed = dataset(exported(case, "sr"))
    (observer,) = signed.VerifyingObserverSequence
    assert (draft.VerificationFlag, draft.PreliminaryFlag) == ("UNVERIFIED", "PRELIMINARY")
    assert (signed.VerificationFlag, signed.PreliminaryFlag, signed.IssuerOfPatientID) == ("VERIFIED", "FINAL", "NORTH")
    assert (observer.VerifyingObserverName.family_name, observer.VerifyingOrganization) == (
        "Dr Zoë First",
        "North Clinic",
    )
    assert datetime.strptime(observer.VerificationDateTime, "%Y%m%d%H%M%S%z") == datetime.fromisoformat(
        case.signature.at
    )


CASES = {
    "ovaries": lambda: both_ovaries().decided(SetNote("One\ttwo\n\uf0b7 three")).signed("root", "Dr \\ First=" * 9),
    "one frame stated": lambda: both_ovaries(NumberOfFrames=1),
    "odd header": lambda: both_ovaries(PatientSex="U", PatientBirthDate="00000000", StudyTime="09:15:00"),
    "retired class": lambda: both_ovaries(SOPClassUID="1.2.840.10008.5.1.4.1.1.6"),
    "lobe": one_lobe,
    "field": one_field,
}


@pytest.mark.parametrize("name", CASES)
def test_the_validator_finds_no_error(name, tmp_path):
    case = CASES[name]()
    for kind, form in (("sr", "ComprehensiveSR"), ("dicom-pdf", "EncapsulatedPDF")):
        for named in (True, False):
            (tmp_path / "report").write_bytes(exported(case, kind, named))
            said = subprocess.run(
                [require_program("dciodvfy"), tmp_path / "report"], capture_output=True
            ).stderr.decode()
            assert (form in said, "Error" in said) == (True, False), said
