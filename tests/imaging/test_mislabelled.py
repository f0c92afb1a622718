"""Files whose header and pixels disagree, or that keep a fact in a less usual place."""

import io

import av
import imagecodecs
import numpy as np
import pydicom
import pytest
import tifffile
from pydicom import uid
from pydicom.encaps import encapsulate

from echoslide.core.errors import EchoslideError
from echoslide.core.imaging.io.pictures import as_rgb
from echoslide.core.imaging.read import read_bytes

from .. import examples
from .test_reading import GREY, clip, dicom, region

FIELD = examples.field_scan().pixels[:256, :384]
PLANES = FIELD.transpose(2, 0, 1)


def item(**tags):
    dataset = pydicom.Dataset()
    dataset.update(tags)
    return dataset


def compressed(frame, syntax, pixels, colours):
    dataset = pydicom.dcmread(io.BytesIO(dicom(pixels, "RGB" if pixels.ndim == 3 else colours)))
    dataset.PixelData, dataset.PhotometricInterpretation = encapsulate([frame]), colours
    dataset.file_meta.TransferSyntaxUID, dataset["PixelData"].VR = syntax, "OB"
    dataset.save_as(file := io.BytesIO())
    return file.getvalue()


def tiff(*pages):
    with tifffile.TiffWriter(file := io.BytesIO(), ome=any("ome" in options for _, options in pages) or None) as out:
        for pixels, options in pages:
            out.write(pixels, **{name: value for name, value in options.items() if name != "ome"})
    return file.getvalue()


def imagej(pixels, **options):
    tifffile.imwrite(file := io.BytesIO(), pixels, imagej=True, **options)
    return file.getvalue()


def error_of(content, truth):
    return np.abs(read_bytes("x", content).pixels.astype(int) - (truth if truth.ndim == 3 else as_rgb(truth))).mean()


def table(entries, first, bits):
    return [item(LUTDescriptor=[len(entries), first, bits], LUTData=entries.tobytes())]


RAISED = GREY.astype(np.uint16) + 300
WINDOW = [item(FrameVOILUTSequence=[item(WindowCenter=428, WindowWidth=256)])]
GREYS = {
    "a long 8-bit table": (
        GREY.astype(np.uint16) * 16,
        {"VOILUTSequence": table(np.arange(4096, dtype="<u2") // 16, 0, 8)},
    ),
    "a table of bytes": (RAISED, {"VOILUTSequence": table(np.arange(256, dtype=np.uint8), 300, 8)}),
    "a modality table alone": (RAISED, {"ModalityLUTSequence": table(np.arange(256, dtype="<u2") * 257, 300, 16)}),
    "an inverse presentation": (4095 - GREY.astype(np.uint16) * 16, {"PresentationLUTShape": "INVERSE"}),
    "a window in a functional group": (RAISED, {"SharedFunctionalGroupsSequence": WINDOW}),
}


@pytest.mark.parametrize("name", GREYS)
def test_grey_levels_are_as_a_viewer_shows_them(name):
    stored, tags = GREYS[name]
    assert error_of(dicom(stored, bits=12, **tags), GREY) < 1


@pytest.mark.parametrize(
    ("frame", "syntax", "header_of", "colours", "truth"),
    [
        (imagecodecs.jpeg8_encode(FIELD, 95, subsampling="420"), uid.JPEGBaseline8Bit, FIELD, "YBR_PARTIAL_420", FIELD),
        (imagecodecs.jpeg8_encode(GREY, 95), uid.JPEGBaseline8Bit, as_rgb(GREY), "RGB", GREY),
        (imagecodecs.jpeg8_encode(as_rgb(GREY), 95), uid.JPEGBaseline8Bit, GREY, "MONOCHROME2", GREY),
        (imagecodecs.jpeg2k_encode(FIELD, codecformat="j2k", mct=True), uid.JPEG2000, FIELD, "YBR_FULL", FIELD),
    ],
    ids=["420", "grey called colour", "colour called grey", "own transform"],
)
def test_a_frames_own_colours_go_before_the_headers(frame, syntax, header_of, colours, truth):
    assert error_of(compressed(frame, syntax, header_of, colours), truth) < 4


@pytest.mark.parametrize(
    ("encode", "syntax"),
    [(imagecodecs.jpeg2k_encode, uid.JPEG2000Lossless), (imagecodecs.jpegls_encode, uid.JPEGLSLossless)],
)
def test_a_frame_that_is_larger_than_its_header_says_is_not_decoded(encode, syntax):
    with pytest.raises(EchoslideError, match="a frame of 900 x 800 where its header gives 128 x 96"):
        read_bytes("x", compressed(encode(np.zeros((800, 900), np.uint8)), syntax, GREY, "MONOCHROME2"))


def test_a_tile_that_is_larger_than_its_tag_says_is_not_decoded():
    tile = imagecodecs.jpeg8_encode(np.zeros((800, 900, 3), np.uint8))
    layout = {"shape": (64, 64, 3), "dtype": "u1", "tile": (64, 64), "compression": "jpeg"}
    with pytest.raises(EchoslideError, match="a frame of 900 x 800"):
        read_bytes("x", tiff((iter([tile]), layout)))


def test_a_header_of_countless_items_is_not_parsed():
    with pytest.raises(EchoslideError, match="limit of 200000 items"):
        read_bytes("x", dicom() + b"\xfe\xff\x00\xe0\0\0\0\0" * 200_001)


def test_nothing_outside_the_calibrated_region_has_its_scale():
    upper = region(0.02, 0.02)
    upper.RegionLocationMaxY1 = 47
    scan = read_bytes("x", dicom(SequenceOfUltrasoundRegions=[upper]))
    inside, below = (scan.under(np.array([[10, y], [90, y + 20]])) for y in (10, 60))
    assert (inside.scale.mm_per_px, below.scale) == ((0.2, 0.2), None)
    assert "outside the region" in below.distrusted


def test_a_colour_box_with_no_scale_has_that_of_its_tissue():
    box = region(0, 0, right=60, kind=2)
    assert read_bytes("x", dicom(SequenceOfUltrasoundRegions=[region(), box])).scale.mm_per_px == (0.1, 0.2)


def bgr(**channels):
    about = {"axes": "CYX", "Channel": channels}
    return tiff((PLANES[::-1], {"ome": True, "photometric": "minisblack", "metadata": about}))


ONE_COLOUR = [np.outer(np.arange(3) == colour, np.arange(256)).astype(np.uint8) for colour in (2, 1, 0)]
FIELDS = {
    "initials": lambda: bgr(Name=["B", "G", "R"]),
    "longer names": lambda: bgr(Name=["TL_Blue", "TL_Green", "TL_Red"]),
    "OME colours": lambda: bgr(Color=[0x0000FFFF, 0x00FF00FF, -0x00FFFF01]),
    "ImageJ tables": lambda: imagej(PLANES[::-1], metadata={"axes": "CYX", "LUTs": ONE_COLOUR}),
    "three bare pages": lambda: tiff(*((plane, {"metadata": None}) for plane in PLANES)),
    "a preview first": lambda: tiff((FIELD[::8, ::8], {"subfiletype": 1}), (FIELD, {})),
    "an OME macro first": lambda: tiff((FIELD[::8, ::8], {"ome": True}), (FIELD, {})),
    "14 bits, unstated": lambda: tiff((FIELD.astype(np.uint16) * 64, {"photometric": "rgb"})),
}


@pytest.mark.parametrize("name", FIELDS)
def test_a_field_is_found_among_a_tiffs_pages_in_its_true_colours(name):
    assert error_of(FIELDS[name](), FIELD) < 1


def test_planar_jpeg_with_no_jfif_marker():
    bare = (packed[:2] + packed[20:] for packed in (imagecodecs.jpeg8_encode(plane.copy(), 95) for plane in PLANES))
    layout = {"shape": PLANES.shape, "dtype": "u1", "tile": (256, 384), "photometric": "rgb", "planarconfig": 2}
    assert error_of(tiff((bare, layout | {"compression": "jpeg"})), FIELD) < 4


def test_three_grey_slices_are_not_taken_for_colours():
    assert error_of(tiff(*((np.roll(GREY, shift, 1), {"metadata": None}) for shift in range(3))), GREY) == 0


@pytest.mark.parametrize(
    ("unit", "a_unit", "um"), [("Microns", 4, 0.25), ("cm", 40_000, 0.25), ("um", 1, None), ("inch", 72, None)]
)
def test_an_imagej_calibration_is_read_in_any_unit_unless_it_is_a_placeholder(unit, a_unit, um):
    scan = read_bytes("x", imagej(FIELD, resolution=(a_unit, a_unit), metadata={"unit": unit}))
    assert (scan.scale and 1000 * scan.scale.mm_per_px[0]) == pytest.approx(um)
    assert ("placeholder" in scan.distrusted) == (um is None)


@pytest.mark.parametrize(("made_from", "trusted"), [("384x256", True), ("768x512", False)])
def test_a_tiled_aperio_extract_keeps_its_scale_only_at_full_size(made_from, trusted):
    about = f"Aperio Image Library\n9000x7000 [0,0 {made_from}] (128x128) RAW|MPP = 0.5"
    scan = read_bytes("x", tiff((FIELD, {"tile": (128, 128), "description": about, "metadata": None})))
    assert (scan.scale is not None, bool(scan.distrusted)) == (trusted, not trusted)


def test_a_transport_stream_is_a_clip():
    assert read_bytes("x", clip([GREY] * 3, "mpegts", "mpeg2video")).frame_count == 3


@pytest.mark.parametrize(("degrees", "mirrored", "shown"), [(0, True, GREY[:, ::-1]), (90, False, np.rot90(GREY))])
def test_a_clip_is_turned_and_mirrored_as_a_player_would(degrees, mirrored, shown):
    with av.open(file := io.BytesIO(), "w", "mp4") as out:
        stream = out.add_stream("libx264", 25, width=128, height=96, options={"crf": "5"})
        stream.set_display_rotation(degrees, hflip=mirrored)
        for frame in (av.VideoFrame.from_ndarray(as_rgb(GREY), format="rgb24"), None):
            out.mux(stream.encode(frame))
    assert error_of(file.getvalue(), shown) < 3
