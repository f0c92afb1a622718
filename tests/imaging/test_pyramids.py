"""Pyramids that OpenSlide does not see, and JPEG tiles whose header disagrees with their TIFF."""

import io

import imagecodecs
import numpy as np
import openslide
import pytest
import tifffile

from echoslide.core.errors import EchoslideError
from echoslide.core.imaging.io import limits
from echoslide.core.imaging.io.slides import Slide
from echoslide.core.imaging.io.sources import slides_in
from echoslide.core.imaging.read import read_bytes, read_file
from echoslide.core.imaging.scan import shrunk
from echoslide.core.samples import demo

FIELD = np.ascontiguousarray(demo.field_scan("", 5).pixels[:500, :700])
TILE = (128, 128)
SIZES = {"PhysicalSizeX": 250, "PhysicalSizeY": 250, "PhysicalSizeXUnit": "nm", "PhysicalSizeYUnit": "nm"}


def ome(path, change=lambda pixels: pixels, axes="YXS", about=None, **options):
    with tifffile.TiffWriter(path, ome=True) as file:
        file.write(change(FIELD), tile=TILE, subifds=1, metadata={"axes": axes, **SIZES, **(about or {})}, **options)
        file.write(change(shrunk(FIELD, 4)), tile=TILE, subfiletype=1, **options)


def like_an_svs(path):
    with tifffile.TiffWriter(path) as file:
        file.write(FIELD, tile=TILE, description="Another maker\n700x500|MPP = 0,25", metadata=None)
        file.write(shrunk(FIELD, 2), metadata=None)  # its thumbnail
        file.write(shrunk(FIELD, 4), tile=TILE, metadata=None)
        file.write(np.zeros((50, 70, 3), np.uint8), tile=TILE, description="label", metadata=None)


def planes(pixels):
    return pixels.transpose(2, 0, 1)


PYRAMIDS = {
    "ome": lambda path: ome(path, compression="zlib"),
    "ome, jpeg": lambda path: ome(path, compression="jpeg", compressionargs={"level": 98}),
    "ome, jpeg 2000": lambda path: ome(path, compression="jpeg2000"),
    "ome, webp": lambda path: ome(path, compression="webp"),
    "ome, 12 bits": lambda path: ome(path, lambda pixels: pixels * np.uint16(16), photometric="rgb"),
    "ome, planes": lambda path: ome(path, planes, "SYX", photometric="rgb", planarconfig="separate"),
    "ome, a page a colour": lambda path: ome(
        path,
        lambda pixels: planes(pixels)[::-1],
        "CYX",
        {"Channel": {"Name": ["Blue", "Green", "Red"]}},
        photometric="minisblack",
    ),
    "like an svs": like_an_svs,
}


@pytest.mark.parametrize("form", PYRAMIDS)
def test_a_pyramid_opens_as_a_slide_at_each_level(tmp_path, form):
    PYRAMIDS[form](path := tmp_path / "slide.tif")
    slide = Slide.open(slides_in(tmp_path)["slide.tif"])
    assert slide.scale.mm_per_px == pytest.approx((0.00025, 0.00025))
    for found, expected in (
        (slide.read((100, 90, 650, 400)), FIELD[90:400, 100:650]),
        (slide.read((0, 0, 700, 500), 10), shrunk(FIELD, 10)),
        (read_bytes("x", path.read_bytes()).pixels, FIELD),
    ):
        assert np.abs(found - expected.astype(int)).mean() < 3


def test_a_slide_too_large_for_a_field_is_sent_to_where_it_opens(tmp_path, monkeypatch):
    ome(path := tmp_path / "slide.tif")
    monkeypatch.setattr(limits, "PIXELS", 100_000)
    with pytest.raises(EchoslideError, match="Whole slides"):
        read_file(path)
    assert Slide.open(path).width == 700


def with_tiles(path, encode, tag, description=None):
    """Two levels whose tiles are packed by `encode`, under the colour tag `tag`."""
    with tifffile.TiffWriter(path) as file:
        for step in (1, 2):
            level = shrunk(FIELD[:256, :512], step)
            tiles = (encode(tile) for row in np.vsplit(level, len(level) // 128) for tile in np.hsplit(row, 4 // step))
            layout = {"shape": level.shape, "dtype": "uint8", "tile": TILE, "compression": "zlib", "metadata": None}
            file.write(tiles, description=description, subfiletype=step - 1, **layout)
    with tifffile.TiffFile(path, mode="r+b") as file:
        for page in file.pages:
            page.tags["Compression"].overwrite(7)
            page.tags["PhotometricInterpretation"].overwrite(tag)
    return path


def jpeg(tile, stored="YCbCr", subsampling="444"):
    return imagecodecs.jpeg8_encode(np.ascontiguousarray(tile), 98, outcolorspace=stored, subsampling=subsampling)


def mislabelled(tile):
    """Its samples are RGB, but it has the JFIF segment, which says YCbCr."""
    return imagecodecs.jpeg8_encode(np.ascontiguousarray(tile), 98, colorspace="YCbCr", subsampling="444")


@pytest.mark.parametrize(("encode", "tag"), [(mislabelled, 2), (lambda tile: jpeg(tile, "RGB"), 2), (jpeg, 6)])
def test_an_svs_has_openslides_pixels_whatever_its_tiles_say(tmp_path, encode, tag):
    path = with_tiles(tmp_path / "slide.svs", encode, tag, "Aperio Image Library\n512x256|MPP = 0.25")
    with openslide.OpenSlide(path) as slide:
        assert np.array_equal(read_file(path).pixels, slide.read_region((0, 0), 0, (512, 256)).convert("RGB"))
    assert np.abs(read_file(path).pixels - FIELD[:256, :512].astype(int)).mean() < 3


def test_subsampled_tiles_are_ycbcr_whatever_the_tag_says(tmp_path):
    path = with_tiles(tmp_path / "slide.tif", lambda tile: jpeg(tile, subsampling="420"), 2)
    one_level = bytearray(path.read_bytes())
    with tifffile.TiffFile(path) as file:
        end = file.pages.first.offset + 2 + 12 * len(file.pages.first.tags)
    one_level[end : end + 4] = bytes(4)
    for scan in (read_file(path), read_bytes("x", bytes(one_level))):
        assert np.abs(scan.pixels - FIELD[:256, :512].astype(int)).mean() < 3


@pytest.mark.parametrize("form", ["svs", "ome", "ome, jpeg"])
@pytest.mark.parametrize("tag", ["TileByteCounts", "TileOffsets"])
def test_a_missing_tile_is_glass(tmp_path, form, tag):
    path = tmp_path / "slide.tif"
    with_tiles(path, jpeg, 6, "Aperio Image Library\n512x256|MPP = 0.25") if form == "svs" else PYRAMIDS[form](path)
    with tifffile.TiffFile(path, mode="r+b") as file:
        first, _, *rest = (listed := file.pages.first.tags[tag]).value
        listed.overwrite((first, 0, *rest))
    pixels = read_file(path).pixels
    assert (pixels[:128, 128:256].min(), pixels[:128, :128].min() < 200) == (255, True)


@pytest.mark.parametrize(
    ("size", "scaled"), [("9000x7000 [10,20 700x500] (256x256)", True), ("9000x7000 [0,0 2800x2000] -> 700x500", False)]
)
def test_an_aperio_extract_has_the_slides_scale_unless_it_was_scaled_down(size, scaled):
    tifffile.imwrite(file := io.BytesIO(), FIELD, description=f"Aperio Image Library\n{size}|MPP = 0.5", metadata=None)
    scan = read_bytes("x", file.getvalue())
    assert (scan.scale and scan.scale.mm_per_px, bool(scan.distrusted)) == (
        ((0.0005,) * 2, False) if scaled else (None, True)
    )
