import contextlib
import io
import struct
import zipfile
import zlib
from pathlib import Path

import av
import cv2
import numpy as np
import pydicom
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from echoslide.core.errors import EchoslideError
from echoslide.core.imaging.io import limits
from echoslide.core.imaging.io.pictures import as_rgb
from echoslide.core.imaging.io.sources import from_paths, from_upload
from echoslide.core.imaging.read import read_bytes, read_file
from echoslide.core.samples.neck import simulate_neck

GREY = np.ascontiguousarray(simulate_neck(1, 0).grey[100:196, 120:248])
IMAGE = Image.fromarray(GREY)


def packed(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def dicom(pixels=GREY, photometric="MONOCHROME2", bits=8, **tags):
    dataset = pydicom.Dataset()
    dataset.SOPClassUID, dataset.SOPInstanceUID = pydicom.uid.UltrasoundImageStorage, pydicom.uid.generate_uid()
    dataset.ensure_file_meta()
    dataset.file_meta.TransferSyntaxUID = pydicom.uid.ExplicitVRLittleEndian
    if pixels is not None:
        dataset.set_pixel_data(pixels, photometric, bits)
    dataset.update(tags)
    file = io.BytesIO()
    dataset.save_as(file, enforce_file_format=True, implicit_vr=False)
    return file.getvalue()


def region(x=0.01, y=0.02, right=0, kind=1):
    item = pydicom.Dataset()
    item.update({"RegionSpatialFormat": 1, "RegionDataType": kind, "RegionLocationMaxX1": right})
    item.update({"PhysicalUnitsXDirection": 3, "PhysicalUnitsYDirection": 3, "PhysicalDeltaX": x, "PhysicalDeltaY": y})
    return item


def clip(frames, container="mp4", codec="mpeg4", title=""):
    file = io.BytesIO()
    with av.open(file, "w", container) as out:
        out.metadata["title"] = title
        stream = out.add_stream(codec, 25, width=frames[0].shape[1], height=frames[0].shape[0], bit_rate=10**8)
        for frame in [*(av.VideoFrame.from_ndarray(as_rgb(grey), format="rgb24") for grey in frames), None]:
            out.mux(stream.encode(frame))
    return file.getvalue()


def turned():
    exif = Image.Exif()
    exif[0x0112] = 6
    return packed(IMAGE.rotate(90, expand=True), "PNG", exif=exif)


WIDE = GREY.astype(np.uint16)
LOSSLESS = {
    "grey": lambda: packed(IMAGE, "PNG"),
    "alpha": lambda: packed(IMAGE.convert("RGBA"), "PNG"),
    "palette": lambda: packed(IMAGE.convert("P"), "PNG"),
    "turned": turned,
    "gif": lambda: packed(IMAGE, "GIF"),
    "jpeg 2000": lambda: packed(IMAGE, "JPEG2000"),
    "dicom with no preamble": lambda: dicom()[128:],
    "bmp": lambda: packed(IMAGE, "BMP"),
    "webp": lambda: packed(IMAGE, "WEBP", lossless=True),
    "cmyk": lambda: packed(IMAGE.convert("CMYK"), "TIFF"),
    "sixteen": lambda: packed(Image.fromarray(WIDE * 257), "PNG"),
    "twelve": lambda: packed(Image.fromarray(WIDE * 16), "TIFF"),
    "twelve in colour": lambda: cv2.imencode(".tiff", as_rgb(WIDE * 16))[1].tobytes(),
    "sixteen in colour": lambda: cv2.imencode(".png", as_rgb(WIDE * 257))[1].tobytes(),
    "dicom": dicom,
    "dicom rgb": lambda: dicom(as_rgb(GREY), "RGB"),
    "dicom inverted": lambda: dicom(255 - GREY, "MONOCHROME1"),
    "dicom twelve": lambda: dicom(WIDE * 16, bits=12),
    "dicom window": lambda: dicom(
        WIDE * 2, bits=16, RescaleSlope=2, RescaleIntercept=-100, WindowCenter=410.5, WindowWidth=1021
    ),
}


@pytest.mark.parametrize("form", LOSSLESS)
def test_every_form_gives_the_same_pixels_under_any_name(form):
    assert np.abs(read_bytes("São João.txt", LOSSLESS[form]()).pixels - as_rgb(GREY).astype(int)).max() <= 1


def test_a_jpeg_comes_close():
    assert np.abs(read_bytes("x", packed(IMAGE.convert("RGB"), "JPEG", quality=95)).grey - GREY.astype(int)).mean() < 3


def test_a_heic_comes_close():
    """The file was drawn from this formula. It is kept because the decoder cannot encode."""
    y, x = np.mgrid[:48, :64]
    drawn = np.dstack([4 * x, 5 * y, np.full_like(x, 60)])
    assert np.abs(read_file(Path(__file__).with_name("ramps.heic")).pixels - drawn).mean() < 3


def test_a_dim_scan_is_not_stretched():
    assert np.array_equal(read_bytes("x", dicom(GREY // 3)).grey, GREY // 3)


@pytest.mark.parametrize(
    ("regions", "expected"),
    [
        ([region()], (0.1, 0.2)),
        ([region(), region(9, 9, kind=13)], (0.1, 0.2)),
        ([region(right=600)], None),
        ([region(), region(x=0.03)], None),
        ([region(x=0.0)], None),
    ],
)
def test_an_ultrasound_scale_is_used_only_when_it_can_be_trusted(regions, expected):
    scale = read_bytes("x", dicom(SequenceOfUltrasoundRegions=regions)).scale
    assert (scale and scale.mm_per_px) == (expected and pytest.approx(expected))


def test_a_placeholder_resolution_is_not_a_scale():
    assert read_bytes("x", packed(IMAGE, "TIFF", dpi=(72, 72))).scale is None
    assert read_bytes("x", packed(IMAGE, "TIFF", dpi=(101600, 101600))).scale.mm_per_px == pytest.approx((0.00025,) * 2)


@pytest.mark.parametrize("pack", [lambda frames: dicom(np.array(frames)), clip, lambda frames: clip(frames, "avi")])
def test_each_frame_of_a_clip_can_be_read(pack):
    scan = read_bytes("x", pack([GREY, GREY // 2, 255 - GREY]))
    assert scan.frame_count == 3
    assert np.abs(scan.frame(2).grey - (255 - GREY.astype(int))).mean() < 4


@pytest.mark.parametrize(("container", "codec"), [("avi", "mpeg4"), ("matroska", "mpeg4"), ("asf", "wmv2")])
def test_a_clips_title_may_be_in_any_encoding(container, codec):
    content = clip([GREY] * 2, container, codec, "@@@@").replace(b"@@@@", "Bäßé".encode("latin-1"))
    assert read_bytes("x", content).frame_count == 2


def huge_png():
    whole = packed(IMAGE, "PNG")
    header = b"IHDR" + struct.pack(">II", 12_000, 12_000) + whole[24:29]
    return whole[:12] + header + struct.pack(">I", zlib.crc32(header)) + whole[33:]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: b"", "empty"),
        (lambda: b"Dear colleague", "not an image"),
        (lambda: packed(IMAGE, "PNG")[:3000], "cut short"),
        (lambda: packed(IMAGE, "JPEG")[:1500], "cut short"),
        (lambda: dicom()[:5000], "cut short"),
        (lambda: dicom(None), "no image"),
        (lambda: dicom(NumberOfFrames=10**6), "frames"),
        (huge_png, "million pixels"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(content, cause):
    with pytest.raises(EchoslideError, match=cause):
        read_bytes("x", content())


def test_a_missing_file_is_named_as_such(tmp_path):
    with pytest.raises(EchoslideError, match="No such file"):
        read_file(tmp_path / "gone.png")


@pytest.mark.filterwarnings("ignore")
@given(st.sampled_from(sorted(LOSSLESS)), st.integers(0, 700), st.binary(min_size=1, max_size=6))
def test_damage_gives_a_picture_or_a_message(form, place, noise):
    whole = LOSSLESS[form]()
    with contextlib.suppress(EchoslideError):
        pixels = read_bytes("x", whole[:place] + noise + whole[place + len(noise) :]).pixels
        assert (pixels.dtype, pixels.shape[2:]) == (np.uint8, (3,))


def study():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("IMAGES/IM1", dicom())
        archive.writestr("IMAGES/SR1", dicom(None, SOPClassUID=pydicom.uid.BasicTextSRStorage))
        archive.writestr("__MACOSX/._IM1", b"x")
        archive.writestr("README.TXT", b"x")
    return file


def test_a_study_gives_only_its_images(tmp_path):
    zipfile.ZipFile(study()).extractall(tmp_path)
    for sources in (from_upload("study.zip", study().getvalue()), from_paths([str(tmp_path)])):
        assert [source.read().name for source in sources] == ["IM1"]


def test_an_oversized_archive_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "ARCHIVE_BYTES", 1000)
    with pytest.raises(EchoslideError, match="over the limit"):
        from_upload("study.zip", study().getvalue())[0].read()


def test_each_pane_of_a_split_screen_has_its_own_scale_and_keeps_its_place():
    left, right = region(0.01, 0.01, 69), region(0.02, 0.02)
    right.RegionLocationMinX0 = 70
    scan = read_bytes("x", dicom(SequenceOfUltrasoundRegions=[right, left]))
    pane = scan.pane("right")
    assert (scan.scale, scan.pane("left").scale.mm_per_px, pane.scale.mm_per_px) == (None, (0.1, 0.1), (0.2, 0.2))
    assert np.array_equal(pane.pixels[..., 0], GREY * (np.arange(128) >= 70))
