"""TIFF pictures, with OME and ImageJ metadata. Of a stack, the first picture is read."""

import io
import math
from xml.etree import ElementTree

import numpy as np
import tifffile
from PIL import ExifTags, Image, ImageOps
from tifffile import COMPRESSION, PHOTOMETRIC, RESUNIT

from ...errors import EchoslideError
from ..scan import Scale, Scan
from . import limits
from .pictures import as_rgb, eight_bit, flatten, measured_scale, to_bytes

_MOST_SAMPLES = 4 * limits.PIXELS
_FIRST_SIDEWAYS_ORIENTATION = 5
_MM_PER_TAG_UNIT = {RESUNIT.INCH: 25.4, RESUNIT.CENTIMETER: 10, RESUNIT.MILLIMETER: 1, RESUNIT.MICROMETER: 1e-3}
# ImageJ's inches and centimetres are left out: it copies those from a placeholder resolution.
_MM_PER_NAMED_UNIT = {"mm": 1, "nm": 1e-6} | dict.fromkeys(("µm", "um", "micron", "microns", "\\u00B5m"), 1e-3)


def read_tiff(name: str, content: bytes) -> Scan:
    # The file's `series` would open any other files that its OME metadata names, so only `pages` is used.
    with tifffile.TiffFile(io.BytesIO(content)) as file:
        page, ome = file.pages.first, _ome_pixels(file)
        limits.check_size(page.imagewidth, page.imagelength)
        planes = _colour_planes(file, ome)
        if planes:
            samples = np.dstack([_samples(plane) for plane in planes])
            pixels = _bytes(samples, page, ome)
        else:
            pixels = _rgb(page, ome)
        scale, orientation = _scale(file, ome), page.tags.valueof("Orientation", 1)
    if orientation != 1:
        image = Image.fromarray(pixels)
        image.getexif()[ExifTags.Base.Orientation] = orientation
        pixels = np.array(ImageOps.exif_transpose(image))
    if scale and orientation >= _FIRST_SIDEWAYS_ORIENTATION:
        scale = Scale(scale.mm_per_px[::-1], scale.source)
    return Scan(name, np.ascontiguousarray(pixels), scale)


def _ome_pixels(file: tifffile.TiffFile) -> dict[str, str]:
    """The attributes of the first image's Pixels element. Empty for any other TIFF."""
    found = ElementTree.fromstring(file.ome_metadata).find(".//{*}Pixels") if file.ome_metadata else None
    return {} if found is None else found.attrib


def _colour_planes(file: tifffile.TiffFile, ome: dict[str, str]) -> list[tifffile.TiffPage]:
    """The pages of red, green and blue, where three channels are each kept as a grey page."""
    channels = ome.get("SizeC") or (file.imagej_metadata or {}).get("channels", 1)
    if int(channels) != 3 or file.pages.first.samplesperpixel != 1:
        return []
    faster_axes = ome.get("DimensionOrder", "XYC").removeprefix("XY").partition("C")[0]
    step = math.prod(int(ome[f"Size{axis}"]) for axis in faster_axes)
    return [file.pages[channel * step].aspage() for channel in range(3)]


def _samples(page: tifffile.TiffPage) -> np.ndarray:
    """(height, width, samples), whether they are stored together or plane by plane."""
    if page.size > _MOST_SAMPLES:
        raise limits.too_many_pixels()
    end = max(offset + length for offset, length in zip(page.dataoffsets, page.databytecounts, strict=True))
    if page.compression != COMPRESSION.NONE and end > page.parent.filehandle.size:
        raise ValueError("its last pixels are missing")  # some decoders would make them up
    first_slice = page.asarray(squeeze=False)[:, 0]  # (planes, height, width, samples in each)
    return np.moveaxis(first_slice, 0, 2).reshape(page.imagelength, page.imagewidth, -1)


def _bytes(samples: np.ndarray, page: tifffile.TiffPage, ome: dict[str, str]) -> np.ndarray:
    """Samples of any depth as 8 bits. Where a file does not say how many of 16 or 32 are used, its values do."""
    bits = page.bitspersample
    if bits == 8:
        return samples.astype(np.uint8, copy=False)
    if bits > 8 and samples.dtype.kind == "u":
        stated_top = int(np.max(page.tags.valueof("MaxSampleValue", 0)))
        stated_bits = stated_top.bit_length() or int(ome.get("SignificantBits", bits))
        if samples.max() < 2 ** min(bits, stated_bits):
            bits = min(bits, stated_bits)
    return eight_bit(samples) if bits >= 16 else to_bytes(samples / np.float32(2**bits - 1))


def _rgb(page: tifffile.TiffPage, ome: dict[str, str]) -> np.ndarray:
    samples = _samples(page)
    colours = samples[..., : samples.shape[2] - len(page.extrasamples)]
    match page.photometric:
        case PHOTOMETRIC.MINISBLACK:
            pixels = as_rgb(_bytes(colours[..., 0], page, ome))
        case PHOTOMETRIC.MINISWHITE:
            pixels = as_rgb(255 - _bytes(colours[..., 0], page, ome))
        case PHOTOMETRIC.PALETTE if page.colormap is not None:
            pixels = (page.colormap.T >> 8).astype(np.uint8).take(colours[..., 0], axis=0)
        case PHOTOMETRIC.RGB:
            pixels = _bytes(colours[..., :3], page, ome)
        case PHOTOMETRIC.YCBCR if page.compression in (COMPRESSION.JPEG, COMPRESSION.OJPEG):
            pixels = _bytes(colours, page, ome)  # the JPEG decoder has made them RGB
        case PHOTOMETRIC.YCBCR | PHOTOMETRIC.SEPARATED:
            mode = "YCbCr" if page.photometric == PHOTOMETRIC.YCBCR else "CMYK"
            image = Image.frombytes(mode, (page.imagewidth, page.imagelength), _bytes(colours, page, ome).tobytes())
            pixels = np.array(image.convert("RGB"))
        case _:
            raise EchoslideError("This TIFF's colour space is not one that Echoslide reads. Save it as RGB or grey.")
    if pixels.shape[2] != 3:
        raise ValueError("its colours do not match its samples")
    if page.extrasamples and page.extrasamples[0] != tifffile.EXTRASAMPLE.UNSPECIFIED:
        opacity = _bytes(samples[..., colours.shape[2]], page, ome)
        return flatten(Image.fromarray(np.dstack([pixels, opacity])))
    return pixels


def _scale(file: tifffile.TiffFile, ome: dict[str, str]) -> Scale | None:
    if "PhysicalSizeX" in ome and "PhysicalSizeY" in ome:
        x, y = (
            float(ome[f"PhysicalSize{axis}"]) * _MM_PER_NAMED_UNIT.get(ome.get(f"PhysicalSize{axis}Unit", "µm"), 0)
            for axis in "XY"
        )
        return measured_scale((x, y), "the file's OME metadata")
    page = file.pages.first
    across, down = page.resolution  # pixels a unit
    if "XResolution" not in page.tags or min(across, down) <= 0:
        return None
    if unit_mm := _MM_PER_NAMED_UNIT.get((file.imagej_metadata or {}).get("unit", "")):
        return Scale((unit_mm / across, unit_mm / down), "the file's ImageJ calibration")
    unit_mm = _MM_PER_TAG_UNIT.get(RESUNIT(page.resolutionunit), 0)
    return measured_scale((unit_mm / across, unit_mm / down), "the file's resolution tag")
