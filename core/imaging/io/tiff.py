"""TIFF pictures, with OME and ImageJ metadata. Of a stack, the first picture is read."""

import io
import math

import numpy as np
import tifffile
from PIL import Image
from tifffile import COMPRESSION, PHOTOMETRIC

from ...errors import EchoslideError
from ..modality import is_stained
from ..scan import Scan
from . import codestreams, limits, tiff_pages, tiff_scales
from .pictures import as_rgb, eight_bit, flatten, stretched

_FIRST_SIDEWAYS_ORIENTATION = 5
_MIRRORED_AXES = {2: (1,), 3: (0, 1), 4: (0,), 6: (1,), 7: (0, 1), 8: (0,)}  # once any turn on its side is made
_WITH_OWN_SIZE = (7, 33003, 33004, 33005, 34712, 34892)  # JPEG and JPEG 2000


def read_tiff(name: str, content: bytes) -> Scan:
    # The file's `series` would open any other files that its OME metadata names, so only `pages` is used.
    with tifffile.TiffFile(io.BytesIO(content)) as file:
        ome = tiff_pages.ome_pixels(file)
        pages = tiff_pages.planes(file, ome)
        pixels = _picture(pages, ome)
        if len(pages) == 1 and not ome and (three := tiff_pages.three_alike(file)):
            pixels = colours if is_stained(colours := _picture(three, ome)) else pixels
        stated, orientation = tiff_scales.stated(pages[0], ome), pages[0].tags.valueof("Orientation", 1)
    if orientation >= _FIRST_SIDEWAYS_ORIENTATION:
        pixels, stated = pixels.swapaxes(0, 1), stated.sideways()
    return Scan(name, np.ascontiguousarray(np.flip(pixels, _MIRRORED_AXES.get(orientation, ()))), **vars(stated))


def _picture(pages: list[tifffile.TiffPage], ome: dict[str, str]) -> np.ndarray:
    page = pages[0]
    bytes_a_pixel = len(pages) * page.nbytes // max(page.imagewidth * page.imagelength, 1)
    copies = 3 if page.extrasamples else 1  # to lay it on its background
    limits.check_size(page.imagewidth, page.imagelength, bytes_a_pixel=copies * bytes_a_pixel)
    return as_colours(_samples(page) if len(pages) == 1 else np.dstack([_samples(each) for each in pages]), pages, ome)


def prepare(page: tifffile.TiffPage) -> None:
    """Before it is decoded: is that possible, and is its colour space what its tag says?"""
    if page.compression not in tifffile.TIFF.DECOMPRESSORS:
        method = getattr(page.compression, "name", page.compression)
        raise EchoslideError(f"This TIFF's compression, {method}, is not one that Echoslide reads. Save it with LZW.")
    if math.prod(page.chunks) * page.bitspersample // 8 > limits.DECODED_BYTES:
        raise limits.too_many_pixels()
    if page.compression == COMPRESSION.JPEG and page.planarconfig == tifffile.PLANARCONFIG.SEPARATE:
        page.is_jfif = True  # or tifffile tells the decoder that each grey plane is RGB
    elif page.compression == COMPRESSION.JPEG and page.photometric == PHOTOMETRIC.RGB:
        page.parent.filehandle.seek(max(page.dataoffsets))
        if codestreams.is_subsampled(page.parent.filehandle.read(4096)):
            page.photometric = PHOTOMETRIC.YCBCR
    if page.compression == COMPRESSION.APERIO_JP2000_YCBC and "YUV" in page.parent.pages.first.description:
        page.photometric, page.subsampling = PHOTOMETRIC.YCBCR, (1, 1)


def require_as_tagged(packed: bytes, page: tifffile.TiffPage) -> None:
    """Of a tile or a strip, before it is decoded."""
    if page.compression in _WITH_OWN_SIZE:
        codestreams.require_within(packed, page.tilewidth or page.imagewidth, page.tilelength or page.imagelength + 16)


def _samples(page: tifffile.TiffPage) -> np.ndarray:
    """(height, width, samples), whether they are stored together or plane by plane."""
    prepare(page)
    end = max(offset + length for offset, length in zip(page.dataoffsets, page.databytecounts, strict=True))
    if page.compression != COMPRESSION.NONE and end > page.parent.filehandle.size:
        raise ValueError("its last pixels are missing")  # some decoders would make them up
    if page.compression in _WITH_OWN_SIZE:
        for offset, length in zip(page.dataoffsets, page.databytecounts, strict=True):
            page.parent.filehandle.seek(offset)
            require_as_tagged(page.parent.filehandle.read(length), page)
    if page.photometric in (PHOTOMETRIC.RGB, PHOTOMETRIC.YCBCR) and page.bitspersample == 8:
        page.nodata = 255  # a tile that was left out is glass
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
