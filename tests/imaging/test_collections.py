"""Folders, archives and discs, and files that are only part of a slide."""

import io
import zipfile

import numpy as np
import pydicom
import pytest
from pydicom import uid

from echoslide.core.errors import EchoslideError
from echoslide.core.imaging.io.sources import from_paths, from_upload, one_for_each_slide
from echoslide.core.imaging.read import read_bytes

from .test_reading import GREY, IMAGE, clip, dicom, packed

JPEG = packed(IMAGE, "JPEG")


def zipped(files, method=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", method) as archive:
        for name, member in files.items():
            archive.writestr(name, member)
    return content.getvalue()


@pytest.fixture(params=["folder", "zip"])
def listed(request, tmp_path):
    def sources(files):
        if request.param == "zip":
            return {source.name.removeprefix("x/"): source for source in from_upload("x", zipped(files))}
        zipfile.ZipFile(io.BytesIO(zipped(files))).extractall(tmp_path / "x")
        return {each.name.removeprefix(f"{tmp_path}/x/"): each for each in from_paths([str(tmp_path / "x")])}

    return sources


@pytest.mark.parametrize(
    "extras",
    [
        {"DICOMDIR": dicom(None, SOPClassUID=uid.MediaStorageDirectoryStorage), "thumbs/1.jpg": JPEG},
        {"IHE_PDI/IMAGES/1.JPG": JPEG},
        {"Viewer/show.exe": b"MZ", "Viewer/icons/zoom.png": JPEG, "Viewer/qt.pak": b"x"},
        {"index.html": b"<p>", "logo.jpg": JPEG},
        {"WEB/html/index.htm": b"<p>", "WEB/thumbs/1.jpg": JPEG, "Viewer/bin/v.exe": b"MZ", "Viewer/art/a.png": JPEG},
        {"Show.app/Contents/Info.plist": b"<x>", "Show.app/Contents/Resources/icon.png": JPEG},
    ],
)
def test_a_disc_gives_only_its_scans(listed, extras):
    assert list(listed({"DICOM/1": dicom(), **extras})) == ["DICOM/1"]


def test_pictures_that_are_not_on_a_disc_are_kept(listed):
    files = {"disc/DICOM/1": dicom(), "disc/AUTORUN.INF": b"x", "disc/logo.jpg": JPEG, "own.jpg": JPEG}
    assert list(listed(files)) == ["disc/DICOM/1", "own.jpg"]


def test_a_report_beside_dicom_hides_no_clip_or_picture_of_full_size(listed):
    large = packed(IMAGE.resize((640, 480)), "JPEG")
    files = {"a.log": dicom(), "other/clip.mp4": clip([GREY] * 2), "other/left.jpg": large, "report.html": b"<p>"}
    assert list(listed(files)) == ["a.log", "other/clip.mp4", "other/left.jpg"]


def test_a_zip_on_a_disc_gives_its_dicom_and_not_a_viewers_pictures(tmp_path):
    files = {"DICOMDIR": b"", "1": dicom(), "art.zip": zipped({"splash.jpg": JPEG})}
    for name, content in (files | {"more.zip": zipped({"2": dicom(StudyInstanceUID="1.2")})}).items():
        (tmp_path / name).write_bytes(content)
    assert [source.name for source in from_paths([str(tmp_path)])] == [f"{tmp_path}/1", f"{tmp_path}/more.zip/2"]


def test_a_web_page_beside_plain_pictures_hides_none(listed):
    assert list(listed({"index.html": b"<p>", "own.jpg": JPEG})) == ["own.jpg"]


def test_volumes_and_files_with_no_preamble_are_not_passed_over(listed):
    files = {"bare": dicom()[132:], "volume": dicom(np.array([GREY] * 2), SOPClassUID=uid.EnhancedUSVolumeStorage)}
    assert [source.read().frame_count for source in listed(files).values()] == [1, 2]


def level(series, width, kind="VOLUME"):
    tags = {"SeriesInstanceUID": series, "TotalPixelMatrixColumns": width, "ImageType": ["DERIVED", "PRIMARY", kind]}
    return dicom(SOPClassUID=uid.VLWholeSlideMicroscopyImageStorage, **tags)


LEVELS = {"a": level("1.1", 500), "b": level("1.1", 2000), "c": level("1.1", 3000, "LABEL"), "d": level("1.2", 90)}


def test_a_dicom_slide_is_listed_once_by_its_finest_level(listed):
    assert list(listed(LEVELS)) == ["b", "d"]


def test_a_dicom_slides_files_chosen_together_are_one_slide(tmp_path):
    uploads = [source for name, content in LEVELS.items() for source in from_upload(name, content)]
    assert [source.name for source in one_for_each_slide(uploads)] == ["b", "d"]
    for name in "ab":
        (tmp_path / name).write_bytes(LEVELS[name])
    with pytest.raises(EchoslideError, match="same slide as"):
        from_paths([str(tmp_path / name) for name in "ab"])[0].read()


@pytest.mark.parametrize(("name", "preview"), [("slide.mrxs", JPEG), ("slide.VSI", packed(IMAGE, "TIFF"))])
def test_a_slides_index_is_never_a_field(listed, name, preview):
    with pytest.raises(EchoslideError, match=r"only the index.*folder"):
        listed({name: preview})[name].read()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zipped({"a.jpg": JPEG}, zipfile.ZIP_LZMA), "compression is LZMA.*Unpack"),
        (b"7z\xbc\xaf\x27\x1c" + bytes(40), "Unpack it first"),
        (b"%PDF-1.7", "This is a PDF"),
        (b"ZISRAWFILE" + bytes(40), "CZI.*OME-TIFF"),
    ],
)
def test_a_sound_file_that_is_not_read_is_not_called_damaged(content, cause):
    with pytest.raises(EchoslideError, match=cause) as refusal:
        from_upload("x", content)[0].read()
    assert "damaged" not in str(refusal.value)


def test_a_zip_is_opened_once_however_many_files_it_holds(monkeypatch, tmp_path):
    (path := tmp_path / "many.zip").write_bytes(zipped({f"{number}.jpg": JPEG for number in range(20)}))
    opened, real = [], zipfile.ZipFile
    monkeypatch.setattr(zipfile, "ZipFile", lambda file: opened.append(file) or real(file))
    for source in (*from_paths([str(path)]), *from_upload("x", path.read_bytes())):
        source.read()
    assert len(opened) == 2


def test_a_name_that_no_file_can_have_fails_alone(run, saved, tmp_path):
    good, clicks = saved(GREY), "20,20 100,20 60,80"
    rows = [f'{name},"{clicks}"' for name in ("a\0b.png", "x" * 5000, good)]
    (tmp_path / "cases.csv").write_text("\n".join(["file,clicks", *rows]))
    for command in (("contour", "--cases", tmp_path / "cases.csv"), ("inspect", "a\0b", "x" * 5000, good)):
        assert ["error" in answer for answer in run(*command, "--json")[1]] == [True, True, False]


@pytest.mark.parametrize("scale", ["1e300", "1e-300", "nan", "inf"])
def test_an_impossible_scale_is_a_wrong_call(run, saved, scale):
    assert run("pcos", saved(GREY), "--mm-per-px", scale)[0] == 2


def test_a_deflated_file_is_read_and_grouped_by_its_study():
    dataset, file = pydicom.dcmread(io.BytesIO(dicom(StudyInstanceUID="1.2", PatientID="7"))), io.BytesIO()
    dataset.file_meta.TransferSyntaxUID = uid.DeflatedExplicitVRLittleEndian
    dataset.save_as(file)
    assert from_upload("x", file.getvalue())[0].study == ("1.2", "7")
    assert np.array_equal(read_bytes("x", file.getvalue()).grey, GREY)
