"""The formats that Pillow reads, and steps that all readers share."""

import io
import warnings
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image, ImageOps

from ...errors import EchoslideError
from ..scan import Scale, Scan
from . import codestreams, limits

warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)  # `limits` has the say

_FORMATS = ("PNG", "JPEG", "BMP", "WEBP", "GIF", "AVIF", "JPEG2000")
_DECODERS_BYTES = {"JPEG2000": 16, "WEBP": 12, "AVIF": 12, "HEIF": 8}  # for each pixel, where they keep copies
_STRIP_PX = 65_000
# Programs write 72 to 2400 dpi as a placeholder. Only a microscope's resolution is finer than this.
_LEAST_MEASURED_DPI = 10_000


@dataclass(frozen=True)
class Stated:
    """What a file says of its pixels, by the names that a `Scan` has for it."""

    scale: Scale | None = None
    aspect: float = 1
    distrusted: str = ""

    def sideways(self) -> "Stated":
        scale = self.scale and Scale(self.scale.mm_per_px[::-1], self.scale.source)
        return Stated(scale, 1 / self.aspect, self.distrusted)


def read_heic(name: str, content: bytes) -> Scan:
    import pi_heif  # slow to import, and few files need it

    pi_heif.register_heif_opener()
    return read_picture(name, content, ("HEIF",))


def read_picture(name: str, content: bytes, formats: tuple[str, ...] = _FORMATS) -> Scan:
    if codestreams.is_jpeg(content) and (own := codestreams.claim(content)) and own.bits != 8:
        raise EchoslideError(f"This JPEG has {own.bits} bits, which Echoslide reads only in DICOM. Save it as TIFF.")
    try:
        image = Image.open(io.BytesIO(content), formats=formats)
    except Image.DecompressionBombError:
        raise limits.too_many_pixels() from None
    with image:
        deep = any(";16" in str(tile.args) for tile in image.tile[:1])
        limits.check_size(*image.size, bytes_a_pixel=6 if deep else _DECODERS_BYTES.get(image.format or "", 4))
        stated = _stated(image)
        if deep and image.mode in ("RGB", "RGBA"):
            # Pillow keeps only the top byte of deep colour, and so a camera's 12 bits would be all but black.
            values = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_COLOR_RGB | cv2.IMREAD_ANYDEPTH)
            return Scan(name, eight_bit(np.asarray(values)), **vars(stated))
        stored = image.size
        ImageOps.exif_transpose(image, in_place=True)
        return Scan(name, _rgb(image), **vars(stated if image.size == stored else stated.sideways()))


def _stated(image: Image.Image) -> Stated:
    across, down = image.info.get("dpi", (0, 0))
    if across > 0 and down > 0:
        return stated_by_resolution((25.4 / across, 25.4 / down), "resolution tag")
    across, down = image.info.get("aspect") or image.info.get("jfif_density") or (1, 1)  # with no unit
    return Stated(aspect=usual_aspect(down / across if across else 1))


def stated_by_resolution(mm_per_px: tuple[float, float], tag: str) -> Stated:
    """A pixel size that is coarse enough to be a placeholder gives only the pixels' shape."""
    x, y = map(float, mm_per_px)
    if Scale.is_possible((x, y)) and max(x, y) <= 25.4 / _LEAST_MEASURED_DPI:
        return Stated(Scale((x, y), f"the file's {tag}"), x / y)
    if min(x, y) <= 0:
        return Stated()
    why = f"Its {tag} gives {25.4 / x:.0f} dpi, as programs write for a screen or a printer."
    return Stated(None, usual_aspect(x / y), why)


def usual_aspect(aspect: float) -> float:
    """Beyond what any video standard has, it is a careless tag."""
    return aspect if 0.5 <= aspect <= 2 and abs(aspect - 1) > 0.01 else 1


def _rgb(image: Image.Image) -> np.ndarray:
    if image.mode.startswith("I"):
        return as_rgb(eight_bit(np.asarray(image)))
    if image.has_transparency_data:
        return flatten(image)
    return _copied(image)


def _copied(image: Image.Image, background: str | None = None) -> np.ndarray:
    """A strip at a time, since Pillow's own way to an array makes two more copies of the whole picture."""
    pixels, rows = np.empty((image.height, image.width, 3), np.uint8), _rows_a_strip(image.width)
    for top in range(0, image.height, rows):
        strip = image.crop((0, top, image.width, min(top + rows, image.height)))
        if background:
            strip = Image.alpha_composite(Image.new("RGBA", strip.size, background), strip)
        pixels[top : top + rows] = np.asarray(strip if strip.mode == "RGB" else strip.convert("RGB"))
    return pixels


def flatten(image: Image.Image, background: str | None = None) -> np.ndarray:
    """Transparent areas hold no data. They go white round a bright picture (glass) and black round a dark one."""
    layer = image if image.mode == "RGBA" else image.convert("RGBA")
    if layer.getchannel("A").getextrema()[0] == 255:
        return _copied(layer)
    if background is None:
        sample = np.asarray(layer.resize((64, 64), Image.Resampling.NEAREST))
        opaque = sample[sample[..., 3] > 127, :3]
        background = "white" if opaque.size and opaque.mean() > 127 else "black"
    return _copied(layer, background)


def eight_bit(values: np.ndarray, top: float | None = None) -> np.ndarray:
    """These formats do not say how many of their bits are used: take the least usual depth that holds the values.

    `top` is their greatest, where these are only a part of them. A microscope's field always holds some near-white, so
    colour may have any even depth. A grey scan may just be dark.
    """
    top = np.nanmax(values) if top is None else top
    whites = (1, 255, 1023, 4095, 16383, 65535) if values.ndim == 3 else (1, 255, 4095, 65535)
    return stretched(values, next((white for white in whites if top <= white), top))


def stretched(values: np.ndarray, white: float) -> np.ndarray:
    """To 8 bits, a few rows at a time, so that the whole is never held as floats."""
    shown, rows = np.empty(values.shape, np.uint8), _rows_a_strip(values.shape[1])
    for top in range(0, len(values), rows):
        shown[top : top + rows] = to_bytes(values[top : top + rows] / np.float32(white))
    return shown


def _rows_a_strip(width: int) -> int:
    return max(_STRIP_PX // width, 1)


def to_bytes(shares: np.ndarray) -> np.ndarray:
    return (np.nan_to_num(shares).clip(0, 1) * 255).round().astype(np.uint8)


def as_rgb(grey: np.ndarray) -> np.ndarray:
    return np.repeat(grey[..., None], 3, axis=2)


def png(pixels: np.ndarray) -> bytes:
    packed = io.BytesIO()
    Image.fromarray(pixels).save(packed, "PNG", compress_level=1)
    return packed.getvalue()


def jpeg(pixels: np.ndarray) -> bytes:
    packed = io.BytesIO()
    Image.fromarray(pixels).save(packed, "JPEG", quality=92, subsampling=0)
    return packed.getvalue()
