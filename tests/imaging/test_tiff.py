import io

import numpy as np
import pytest
import tifffile
from PIL import Image

from echoslide.core.errors import EchoslideError
from echoslide.core.imaging.io.pictures import as_rgb
from echoslide.core.imaging.read import read_bytes

from .test_reading import GREY, WIDE, packed

COLOUR = np.dstack([GREY, 255 - GREY // 2, np.full_like(GREY, 40)])
PLANES = COLOUR.transpose(2, 0, 1)


def tiff(pixels, **options):
    file = io.BytesIO()
    tifffile.imwrite(file, pixels, **options)
    return file.getvalue()


def deep(pixels, bits):
    return (pixels / 255 * (2**bits - 1)).round().astype(np.uint16)


def grey_pages(pixels, axes, **options):
    return tiff(pixels, photometric="minisblack", metadata={"axes": axes}, **options)


FORMS = {
    "lzw": lambda: tiff(COLOUR, compression="lzw"),
    "big-endian tiles": lambda: tiff(deep(COLOUR, 16), tile=(32, 32), byteorder=">", bigtiff=True),
    "jpeg": lambda: tiff(COLOUR, compression="jpeg", compressionargs={"level": 99}, subsampling=(1, 1)),
    "jpeg 2000": lambda: tiff(COLOUR, compression="jpeg2000"),
    "ycbcr": lambda: packed(Image.fromarray(COLOUR).convert("YCbCr"), "TIFF"),
    "cmyk": lambda: packed(Image.fromarray(COLOUR).convert("CMYK"), "TIFF"),
    "palette": lambda: packed(Image.fromarray(COLOUR).quantize(), "TIFF"),
    "float": lambda: tiff(COLOUR / np.float32(255), photometric="rgb"),
    "16 bits by plane": lambda: tiff(deep(PLANES, 16), photometric="rgb", planarconfig="separate"),
    "14 bits by tag": lambda: tiff(deep(COLOUR, 14), extratags=[("MaxSampleValue", "H", 3, (16383,) * 3, True)]),
    "10 bits by OME": lambda: tiff(deep(COLOUR, 10), ome=True, metadata={"SignificantBits": 10}),
    "OME channels": lambda: grey_pages(PLANES, "CYX", ome=True),
    "OME channels of a stack": lambda: grey_pages(np.stack([PLANES, PLANES // 2], axis=1), "CZYX", ome=True),
    "ImageJ channels": lambda: grey_pages(PLANES, "CYX", imagej=True),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_layout_and_depth_gives_the_same_colours(form):
    assert np.abs(read_bytes("x", FORMS[form]()).pixels - COLOUR.astype(int)).mean() < 1.5


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (lambda: tiff(255 - GREY, photometric="miniswhite"), GREY),
        (lambda: tiff(WIDE // 3), GREY // 3),
        (lambda: packed(Image.fromarray(GREY > 60), "TIFF", compression="group4"), np.where(GREY > 60, 255, 0)),
        (lambda: grey_pages(np.stack([GREY, GREY // 2, GREY // 3]), "ZYX", ome=True), GREY),
    ],
    ids=["inverted", "dim", "one bit", "a stack of three"],
)
def test_grey_forms(content, expected):
    assert np.array_equal(read_bytes("x", content()).pixels, as_rgb(expected))


def test_transparent_parts_of_a_dark_picture_go_black():
    opacity = np.where(np.arange(128) < 64, 255, 0).astype(np.uint8) * np.ones_like(GREY)
    content = packed(Image.fromarray(np.dstack([as_rgb(GREY // 2), opacity])), "TIFF")
    assert np.array_equal(read_bytes("x", content).pixels, as_rgb(np.where(opacity, GREY // 2, 0)))


def test_a_turned_picture_is_set_upright_with_its_scale():
    stored = np.rot90(COLOUR)
    content = tiff(stored, extratags=[("Orientation", "H", 1, 6, True)], resolution=(4e4, 2e4), resolutionunit=3)
    scan = read_bytes("x", content)
    assert np.array_equal(scan.pixels, COLOUR)
    assert scan.scale.mm_per_px == pytest.approx((0.0005, 0.00025))


def ome(x, y, **more):
    return {"ome": True, "metadata": {"PhysicalSizeX": x, "PhysicalSizeY": y, **more}}


def imagej(unit, across, down):
    return {"imagej": True, "resolution": (across, down), "metadata": {"unit": unit}}


@pytest.mark.parametrize(
    ("options", "um_per_px"),
    [
        (ome(0.25, 0.5), (0.25, 0.5)),
        (ome(250, 500, PhysicalSizeXUnit="nm", PhysicalSizeYUnit="nm"), (0.25, 0.5)),
        (ome(352.78, 352.78), None),  # 72 dpi, converted
        (ome(1, 1, PhysicalSizeXUnit="pixel", PhysicalSizeYUnit="pixel"), None),
        (imagej("micron", 4, 2), (0.25, 0.5)),
        (imagej("\\u00B5m", 4, 2), (0.25, 0.5)),
        (imagej("mm", 10, 5), (100, 200)),
        (imagej("inch", 72, 72), None),
        ({"resolution": (4e4, 2e4), "resolutionunit": "CENTIMETER"}, (0.25, 0.5)),
        ({"resolution": (4e4, 2e4), "resolutionunit": "NONE"}, None),
        ({}, None),
    ],
)
def test_scales(options, um_per_px):
    scale = read_bytes("x", tiff(COLOUR, **options)).scale
    found = tuple(1000 * side for side in scale.mm_per_px) if scale else None
    assert found == (pytest.approx(um_per_px) if um_per_px else None)


@pytest.mark.parametrize("compression", [None, "lzw", "jpeg"])
def test_a_tiff_that_is_cut_short_is_refused(compression):
    whole = tiff(COLOUR, compression=compression)
    with pytest.raises(EchoslideError, match="cut short"):
        read_bytes("x", whole[: len(whole) * 3 // 4])


def test_a_grey_picture_that_claims_to_be_rgb_is_refused():
    file = io.BytesIO(tiff(GREY))
    with tifffile.TiffFile(file) as opened:
        opened.pages.first.tags["PhotometricInterpretation"].overwrite(tifffile.PHOTOMETRIC.RGB)
    with pytest.raises(EchoslideError, match="damaged"):
        read_bytes("x", file.getvalue())


def test_a_colour_space_that_is_not_read_is_named_as_the_cause():
    with pytest.raises(EchoslideError, match="colour space"):
        read_bytes("x", tiff(COLOUR, photometric="cielab"))
