import io
import subprocess
import sys
from pathlib import Path

import imagecodecs
import numpy as np
import pydicom
import pytest
from pydicom import uid
from pydicom.encaps import encapsulate

from echoslide.core.errors import EchoslideError
from echoslide.core.imaging.io.pictures import as_rgb
from echoslide.core.imaging.read import read_bytes

from .test_reading import GREY, WIDE, clip, dicom

COLOUR = np.dstack([GREY, 255 - GREY // 2, np.full_like(GREY, 40)])


def shown(content):
    return read_bytes("x", content).pixels.astype(int)


def test_pixel_spacing_gives_the_rows_first():
    scale = read_bytes("x", dicom(PixelSpacing=[0.3, 0.1])).scale
    one_column_across, one_row_down = scale.in_mm(np.eye(2))
    assert (one_column_across.tolist(), one_row_down.tolist()) == ([0.1, 0], [0, 0.3])


def with_palette(indices, colours, first=0):
    """`colours` is (entries, 3), of 8 or 16 bits."""
    tags = {}
    for name, channel in zip(("Red", "Green", "Blue"), colours.T, strict=True):
        tags[f"{name}PaletteColorLookupTableDescriptor"] = [len(colours), first, 8 * colours.itemsize]
        tags[f"{name}PaletteColorLookupTableData"] = channel.tobytes()
    return dicom(indices, "PALETTE COLOR", 8 * indices.itemsize, **tags)


PALETTE = np.random.default_rng(0).integers(0, 256, (256, 3), np.uint8)
PALETTES = {
    "8-bit colours": PALETTE,
    "16-bit colours": PALETTE.astype(np.uint16) << 8 | 0x80,
    "8-bit colours in 16-bit entries": PALETTE.astype(np.uint16),
}


@pytest.mark.parametrize("kind", PALETTES)
def test_a_palette_gives_each_index_its_colour(kind):
    assert np.array_equal(shown(with_palette(GREY, PALETTES[kind])), PALETTE[GREY])


def test_a_palette_of_16_bit_indices_starts_where_it_says():
    assert np.array_equal(shown(with_palette(WIDE + 1000, PALETTES["16-bit colours"], first=1000)), PALETTE[GREY])


def test_a_black_frame_of_a_16_bit_palette_stays_black():
    colours = np.uint16([[200, 200, 200], [65535, 65535, 65535]])
    assert shown(with_palette(np.zeros_like(GREY), colours)).max() == 0


def test_a_window_is_black_below_and_white_above():
    content = dicom(WIDE, bits=12, WindowCenter=[60.5, 900], WindowWidth=[41, 10])
    assert np.abs(shown(content)[..., 0] - ((GREY - 40.0) / 40).clip(0, 1) * 255).max() <= 0.51


def test_a_sigmoid_window():
    content = dicom(WIDE, bits=12, WindowCenter=60, WindowWidth=80, VOILUTFunction="SIGMOID")
    assert np.abs(shown(content)[..., 0] - 255 / (1 + np.exp((60.0 - GREY) / 20))).max() <= 0.51


@pytest.mark.parametrize("tags", [{"WindowWidth": 0}, {"WindowWidth": 256, "VOILUTFunction": ""}])
def test_a_window_with_an_empty_part_changes_nothing(tags):
    assert np.array_equal(shown(dicom(WindowCenter=128, **tags)), as_rgb(GREY))


def test_a_window_given_as_a_table():
    table = pydicom.Dataset()
    table.add_new("LUTDescriptor", "US", [256, 500, 16])
    table.add_new("LUTData", "OW", (np.arange(256, dtype="<u2") * 257).tobytes())
    assert np.array_equal(shown(dicom(WIDE + 500, bits=12, VOILUTSequence=[table])), as_rgb(GREY))


def compressed(pixels, syntax, frame, photometric="MONOCHROME2", bits=8, **tags):
    dataset = pydicom.dcmread(io.BytesIO(dicom(pixels, "RGB" if pixels.ndim == 3 else photometric, bits)))
    dataset.file_meta.TransferSyntaxUID, dataset.PhotometricInterpretation = syntax, photometric
    dataset.add_new("PixelData", "OB", encapsulate([bytes(frame)]))
    dataset.update(tags)
    file = io.BytesIO()
    dataset.save_as(file)
    return file.getvalue()


def lossy(pixels, **options):
    return imagecodecs.jpeg8_encode(pixels, level=98, subsampling="444", **options)


def lossless(pixels, **options):
    return imagecodecs.jpeg8_encode(pixels, lossless=True, **options)


FORMS = {
    "baseline": (GREY, uid.JPEGBaseline8Bit, lossy(GREY)),
    "baseline in colour": (COLOUR, uid.JPEGBaseline8Bit, lossy(COLOUR), "YBR_FULL"),
    "12-bit": (WIDE * 16, uid.JPEGExtended12Bit, lossy(WIDE * 16, bitspersample=12), "MONOCHROME2", 12),
    "lossless": (GREY, uid.JPEGLosslessSV1, lossless(GREY)),
    "lossless in colour": (COLOUR, uid.JPEGLosslessSV1, lossless(COLOUR), "RGB"),
    "lossless 16-bit": (WIDE * 257, uid.JPEGLossless, lossless(WIDE * 257, bitspersample=16), "MONOCHROME2", 16),
    "JPEG-LS": (GREY, uid.JPEGLSLossless, imagecodecs.jpegls_encode(GREY)),
    "JPEG 2000": (GREY, uid.JPEG2000Lossless, imagecodecs.jpeg2k_encode(GREY, codecformat="j2k")),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_compression_gives_the_picture(form):
    expected = COLOUR if "colour" in form else as_rgb(GREY)
    assert np.abs(shown(compressed(*FORMS[form])) - expected).mean() < 1.5


@pytest.mark.parametrize("frame", [lossy(GREY)[:2000], lossy(GREY.T.copy())], ids=["half", "another size"])
def test_a_jpeg_that_is_not_the_whole_picture_is_refused(frame):
    with pytest.raises(EchoslideError, match="damaged or cut short"):
        shown(compressed(GREY, uid.JPEGBaseline8Bit, frame))


def test_damaged_jpegs_get_an_answer_each_and_never_abort_the_process(tmp_path):
    rng = np.random.default_rng(0)
    for form in ("baseline in colour", "12-bit", "lossless"):
        pixels, syntax, frame, *rest = FORMS[form]
        for place in range(2, 200):
            damaged = frame[:place] + rng.bytes(2) + frame[place + 2 :]
            (tmp_path / f"{form} {place}.dcm").write_bytes(compressed(pixels, syntax, damaged, *rest))
    command = [sys.executable, "-c", "from echoslide.core.cli.main import main; main()", "inspect", tmp_path, "--json"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert (done.returncode, len(done.stdout.splitlines())) == (1, 3 * 198), done.stderr[-500:]


def test_the_frequency_is_that_of_the_tissue_region():
    regions = [pydicom.Dataset(), pydicom.Dataset()]
    for region, (kind, kilohertz) in zip(regions, ((3, 5000), (1, 12000)), strict=True):
        region.RegionDataType, region.TransducerFrequency = kind, kilohertz
    assert read_bytes("x", dicom(SequenceOfUltrasoundRegions=regions)).settings == {"frequency": "12000"}


def without_jfif(jpeg):
    return jpeg[:2] + jpeg[20:]


HALVED = imagecodecs.jpeg8_encode(COLOUR, level=98, subsampling="422")
COLOURED = {
    "subsampled, called RGB": (uid.JPEGBaseline8Bit, HALVED, "RGB"),
    "subsampled with no JFIF, called RGB": (uid.JPEGBaseline8Bit, without_jfif(HALVED), "RGB"),
    "baseline": (uid.JPEGBaseline8Bit, HALVED, "YBR_FULL_422"),
    "JPEG-LS": (uid.JPEGLSLossless, imagecodecs.jpegls_encode(COLOUR), "RGB"),
    "JPEG 2000": (
        uid.JPEG2000Lossless,
        imagecodecs.jpeg2k_encode(COLOUR, codecformat="j2k", reversible=True),
        "YBR_RCT",
    ),
}


@pytest.mark.parametrize("planar", [0, 1])
@pytest.mark.parametrize("form", COLOURED)
def test_compressed_colour_is_right_whatever_the_header_says(form, planar):
    assert np.abs(shown(compressed(COLOUR, *COLOURED[form], PlanarConfiguration=planar)) - COLOUR).mean() < 2


def test_a_signed_image_runs_from_its_lowest_value():
    assert np.abs(shown(dicom((WIDE * 257 - 2**15).astype(np.int16), bits=16))[..., 0] - GREY).max() <= 1


@pytest.mark.parametrize(("implicit", "little"), [(True, True), (False, True), (False, False)])
def test_a_data_set_with_no_preamble_or_file_meta(implicit, little):
    dataset, file = pydicom.Dataset(pydicom.dcmread(io.BytesIO(dicom(PixelSpacing=[0.2, 0.2])))), io.BytesIO()
    dataset.preamble, dataset.file_meta = None, pydicom.dataset.FileMetaDataset()
    pydicom.dcmwrite(file, dataset, implicit_vr=implicit, little_endian=little, force_encoding=True)
    scan = read_bytes("x", file.getvalue())
    assert (np.array_equal(scan.grey, GREY), scan.scale.mm_per_px) == (True, (0.2, 0.2))


@pytest.mark.parametrize(
    ("syntax", "container", "codec"),
    [
        (uid.MPEG4HP41, "mp4", "libx264"),
        (uid.MPEG4HP41, "mpegts", "libx264"),
        (uid.MPEG4HP41, "h264", "libx264"),
        (uid.MPEG2MPML, "mpeg2video", "mpeg2video"),
        (uid.MPEG2MPML, "mpeg", "mpeg2video"),
    ],
)
def test_a_cine_that_holds_a_video(syntax, container, codec):
    video = clip([GREY, GREY // 2, 255 - GREY], container, codec)
    scan = read_bytes(
        "x", compressed(COLOUR, syntax, video, "YBR_PARTIAL_420", NumberOfFrames=3, PixelSpacing=[0.2, 0.2])
    )
    assert (scan.frame_count, scan.scale.mm_per_px) == (3, (0.2, 0.2))
    assert np.abs(scan.frame(2).grey - (255 - GREY.astype(int))).mean() < 5


def test_a_compression_that_is_not_read_is_named():
    with pytest.raises(EchoslideError, match=r"Multi-component.*Export it uncompressed"):
        shown(compressed(GREY, uid.JPEG2000MC, b"xx"))


def test_a_short_cine_and_a_bad_late_frame_each_fail_alone(run, tmp_path):
    def cine(*frames):
        return compressed(GREY, uid.JPEGBaseline8Bit, b"xx", PixelData=encapsulate(list(frames)), NumberOfFrames=3)

    good = lossy(GREY)
    files = {
        "a": cine(good, good),
        "b": dicom(np.array([GREY] * 2), NumberOfFrames=3),
        "c": cine(good, good, good[:900]),
    }
    for name, content in (files | {"d": dicom()}).items():
        (tmp_path / name).write_bytes(content)
    errors = [answer.get("error", "") for answer in run("pcos", *(tmp_path / name for name in "abcd"), "--json")[1]]
    assert ["only 2 of the 3 frames" in error for error in errors[:2]] == [True, True]
    assert (errors[2].startswith("Frame 3"), errors[3]) == (True, "")
