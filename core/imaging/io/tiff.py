"""TIFF pictures, with OME and ImageJ metadata. Of a stack, the first picture is read."""

import io
import math
from xml.etree import ElementTree

import numpy as np
import tifffile
from PIL import ExifTags, Image, ImageOps
from tifffile import COMPRESSION, PHOTOMETRIC

from ...errors import EchoslideError
from ..scan import Scan
from . import jpeg_markers, limits, tiff_scales
from .pictures import as_rgb, eight_bit, flatten, stretched

_FIRST_SIDEWAYS_ORIENTATION = 5
_COLOURS = ["red", "green", "blue"]


def read_tiff(name: str, content: bytes) -> Scan:
    # The file's `series` would open any other files that its OME metadata names, so only `pages` is used.
    with tifffile.TiffFile(io.BytesIO(content)) as file:
        ome = ome_pixels(file)
        pages = planes(file, ome)
        page = pages[0]
        bytes_a_pixel = len(pages) * page.nbytes // max(page.imagewidth * page.imagelength, 1)
        limits.check_size(page.imagewidth, page.imagelength, bytes_a_pixel=bytes_a_pixel)
        samples = _samples(page) if len(pages) == 1 else np.dstack([_samples(each) for each in pages])
        pixels = as_colours(samples, pages, ome)
        stated, orientation = tiff_scales.stated(file, ome), page.tags.valueof("Orientation", 1)
    if orientation != 1:
        image = Image.fromarray(pixels)
        image.getexif()[ExifTags.Base.Orientation] = orientation
        pixels = np.array(ImageOps.exif_transpose(image))
    if orientation >= _FIRST_SIDEWAYS_ORIENTATION:
        stated = stated.sideways()
    return Scan(name, np.ascontiguousarray(pixels), **vars(stated))


def ome_pixels(file: tifffile.TiffFile) -> dict[str, str]:
    """The attributes of the first image's Pixels element, and its channels' names. Empty for any other TIFF."""
    found = ElementTree.fromstring(file.ome_metadata).find(".//{*}Pixels") if file.ome_metadata else None
    if found is None:
        return {}
    return found.attrib | {"Channels": " ".join(each.get("Name", "") for each in found.iterfind("{*}Channel"))}


def planes(file: tifffile.TiffFile, ome: dict[str, str]) -> list[tifffile.TiffPage]:
    """The first page or, where three channels are each kept as a grey page, those of red, green and blue."""
    imagej = file.imagej_metadata or {}
    names = (ome.get("Channels") or " ".join(imagej.get("Labels", ()))).lower().split()
    named = sorted(names) == sorted(_COLOURS)
    channels = ome.get("SizeC") or (3 if named else imagej.get("channels", 1))
    if int(channels) != 3 or file.pages.first.samplesperpixel != 1:
        return [file.pages.first]
    faster_axes = ome.get("DimensionOrder", "XYC").removeprefix("XY").partition("C")[0]
    step = math.prod(int(ome[f"Size{axis}"]) for axis in faster_axes)
    return [file.pages[channel * step].aspage() for channel in (map(names.index, _COLOURS) if named else range(3))]


def prepare(page: tifffile.TiffPage) -> None:
    """Before it is decoded: is that possible, and is its colour space what its tag says?"""
    if page.compression not in tifffile.TIFF.DECOMPRESSORS:
        method = getattr(page.compression, "name", page.compression)
        raise EchoslideError(f"This TIFF's compression, {method}, is not one that Echoslide reads. Save it with LZW.")
    if math.prod(page.chunks) * page.bitspersample // 8 > limits.DECODED_BYTES:
        raise limits.too_many_pixels()
    if page.compression == COMPRESSION.JPEG and page.photometric == PHOTOMETRIC.RGB:
        page.parent.filehandle.seek(max(page.dataoffsets))
        if jpeg_markers.is_subsampled(page.parent.filehandle.read(4096)):
            page.photometric = PHOTOMETRIC.YCBCR


def _samples(page: tifffile.TiffPage) -> np.ndarray:
    """(height, width, samples), whether they are stored together or plane by plane."""
    prepare(page)
    end = max(offset + length for offset, length in zip(page.dataoffsets, page.databytecounts, strict=True))
    if page.compression != COMPRESSION.NONE and end > page.parent.filehandle.size:
        raise ValueError("its last pixels are missing")  # some decoders would make them up
    first_slice = page.asarray(squeeze=False)[:, 0]  # (planes, height, width, samples in each)
    return np.moveaxis(first_slice, 0, 2).reshape(page.imagelength, page.imagewidth, -1)


def as_colours(
    samples: np.ndarray,
    pages: list[tifffile.TiffPage],
    ome: dict[str, str],
    top: int | None = None,
    background: str | None = None,
) -> np.ndarray:
    """8-bit RGB from (height, width, samples). `top` is the greatest value, where these are a part of the picture."""
    page = pages[0]

    def eight(values: np.ndarray) -> np.ndarray:
        return _bytes(values, page, ome, top)

    colours = samples[..., : samples.shape[2] - len(page.extrasamples)]
    match PHOTOMETRIC.RGB if len(pages) == 3 else page.photometric:
        case PHOTOMETRIC.MINISBLACK if samples.shape[2] == 3 and ome:  # three channels in one page
            return eight(samples)
        case PHOTOMETRIC.MINISBLACK:
            pixels = as_rgb(eight(colours[..., 0]))
        case PHOTOMETRIC.MINISWHITE:
            pixels = as_rgb(255 - eight(colours[..., 0]))
        case PHOTOMETRIC.PALETTE if page.colormap is not None:
            pixels = (page.colormap.T >> 8).astype(np.uint8)[colours[..., 0].astype(np.uint16)]
        case PHOTOMETRIC.RGB:
            pixels = eight(colours[..., :3])
        case PHOTOMETRIC.YCBCR if page.compression in (COMPRESSION.JPEG, COMPRESSION.OJPEG):
            pixels = eight(colours)  # the JPEG decoder has made them RGB
        case PHOTOMETRIC.YCBCR | PHOTOMETRIC.SEPARATED:
            mode = "YCbCr" if page.photometric == PHOTOMETRIC.YCBCR else "CMYK"
            pixels = np.array(Image.frombytes(mode, samples.shape[1::-1], eight(colours).tobytes()).convert("RGB"))
        case _:
            raise EchoslideError("This TIFF's colour space is not one that Echoslide reads. Save it as RGB or grey.")
    if pixels.shape[2] != 3:
        raise ValueError("its colours do not match its samples")
    if page.extrasamples and page.extrasamples[0] != tifffile.EXTRASAMPLE.UNSPECIFIED:
        opacity = _bytes(samples[..., colours.shape[2]], page, ome, None)
        return flatten(Image.fromarray(np.dstack([pixels, opacity])), background)
    return pixels


def _bytes(samples: np.ndarray, page: tifffile.TiffPage, ome: dict[str, str], top: int | None) -> np.ndarray:
    """Samples of any depth as 8 bits. Where a file does not say how many of 16 or 32 are used, its values do."""
    bits = page.bitspersample
    if bits == 8:
        return samples.astype(np.uint8, copy=False)
    if bits > 8 and samples.dtype.kind == "u":
        top = int(samples.max()) if top is None else top
        stated_top = int(np.max(page.tags.valueof("MaxSampleValue", 0)))
        stated_bits = stated_top.bit_length() or int(ome.get("SignificantBits", bits))
        if top < 2 ** min(bits, stated_bits):
            bits = min(bits, stated_bits)
    return eight_bit(samples, top) if bits >= 16 else stretched(samples, 2**bits - 1)
