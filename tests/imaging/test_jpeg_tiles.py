import numpy as np
import openslide
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st

from echoslide.core.errors import EchoslideError
from echoslide.core.imaging.io.jpeg_tiles import JpegTiles
from echoslide.core.imaging.io.slides import Slide
from echoslide.core.imaging.scan import shrunk
from echoslide.core.samples import demo

WIDTH, HEIGHT = 700, 530
CODINGS = {
    "YCbCr, halved": {"subsampling": (2, 2)},
    "YCbCr": {"subsampling": (1, 1)},
    "RGB": {"compressionargs": {"outcolorspace": "rgb"}},
}


def written(path, **coding):
    pixels = demo.field_scan("", 5).pixels[:HEIGHT, :WIDTH]
    with tifffile.TiffWriter(path) as file:
        for step in (1, 4):
            file.write(shrunk(pixels, step), tile=(128, 240), compression="jpeg", subfiletype=int(step > 1), **coding)
    return path


@pytest.fixture(scope="module", params=CODINGS)
def path(request, tmp_path_factory):
    return written(tmp_path_factory.mktemp("tiles") / "slide.tiff", **CODINGS[request.param])


def span(limit):
    return st.lists(st.integers(0, limit), min_size=2, max_size=2, unique=True).map(sorted)


@given(span(WIDTH), span(HEIGHT))
def test_any_box_has_openslides_pixels(path, across, down):
    (left, right), (top, bottom) = across, down
    with openslide.OpenSlide(path) as slide:
        expected = slide.read_region((left, top), 0, (right - left, bottom - top)).convert("RGB")
    assert np.array_equal(JpegTiles.of(path, (WIDTH, HEIGHT)).read((left, top, right, bottom)), expected)


def test_damage_within_one_tile_is_an_error(tmp_path):
    path = written(tmp_path / "slide.tiff")
    offset, length = JpegTiles.of(path, (WIDTH, HEIGHT)).extents[1, 1]
    with path.open("r+b") as file:
        file.seek(offset + length // 2)
        file.write(bytes(length // 4))
    with pytest.raises(EchoslideError, match="damaged"):
        Slide.open(path).as_scan()


@pytest.mark.parametrize("box", [(0, 0, WIDTH, HEIGHT), (240, 120, 640, 520), (WIDTH - 1, HEIGHT - 1, WIDTH, HEIGHT)])
@pytest.mark.parametrize("shrink", [2, 4, 7])
def test_a_reduced_view_shows_the_same_place(path, box, shrink):
    slide = Slide.open(path)
    reduced, expected = slide.read(box, shrink), shrunk(slide.read(box), shrink)
    assert reduced.shape == expected.shape
    assert reduced.size == 3 or np.corrcoef(reduced[..., 0].ravel(), expected[..., 0].ravel())[0, 1] > 0.9
