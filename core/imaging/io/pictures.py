"""PNG, JPEG, BMP, WebP and HEIC."""

import io
import warnings

import cv2
import numpy as np
from PIL import Image, ImageOps

from ..scan import Scale, Scan
from . import limits

warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)  # `limits` has the say

_FORMATS = ("PNG", "JPEG", "BMP", "WEBP")
_STRIP_PX = 65_000
# Programs write 72 to 2400 dpi as a placeholder. Only a microscope's resolution is finer than this.
LEAST_MEASURED_DPI = 10_000


def read_heic(name: str, content: bytes) -> Scan:
    import pi_heif  # slow to import, and few files need it

    pi_heif.register_heif_opener()
    return read_picture(name, content, ("HEIF",))


def read_picture(name: str, content: bytes, formats: tuple[str, ...] = _FORMATS) -> Scan:
    try:
        image = Image.open(io.BytesIO(content), formats=formats)
    except Image.DecompressionBombError:
        raise limits.too_many_pixels() from None
    with image:
        limits.check_size(*image.size)
        across, down = image.info.get("dpi", (0, 0))
        scale = measured_scale((25.4 / across, 25.4 / down), "the file's resolution tag") if across and down else None
        if image.mode in ("RGB", "RGBA") and any(";16" in str(tile.args) for tile in image.tile[:1]):
            # Pillow keeps only the top byte of deep colour, and so a camera's 12 bits would be all but black.
            deep = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_COLOR_RGB | cv2.IMREAD_ANYDEPTH)
            return Scan(name, eight_bit(np.asarray(deep)), scale)
        ImageOps.exif_transpose(image, in_place=True)
        return Scan(name, _rgb(image), scale)


def measured_scale(mm_per_px: tuple[float, float], source: str) -> Scale | None:
    """None where the pixel size is coarse enough to be a placeholder."""
    return Scale(mm_per_px, source) if all(0 < side <= 25.4 / LEAST_MEASURED_DPI for side in mm_per_px) else None


def _rgb(image: Image.Image) -> np.ndarray:
    if image.mode.startswith("I"):
        return as_rgb(eight_bit(np.asarray(image)))
    if image.has_transparency_data:
        return flatten(image)
    return _copied(image)


def _copied(image: Image.Image) -> np.ndarray:
    """A strip at a time, since Pillow's own way to an array makes two more copies of the whole picture."""
    pixels, rows = np.empty((image.height, image.width, 3), np.uint8), max(_STRIP_PX // image.width, 1)
    for top in range(0, image.height, rows):
        strip = image.crop((0, top, image.width, min(top + rows, image.height)))
        pixels[top : top + rows] = np.asarray(strip if strip.mode == "RGB" else strip.convert("RGB"))
    return pixels


def flatten(image: Image.Image, background: str | None = None) -> np.ndarray:
    """Transparent areas hold no data. They go white round a bright picture (glass) and black round a dark one."""
    layer = image if image.mode == "RGBA" else image.convert("RGBA")
    if layer.getchannel("A").getextrema()[0] == 255:
        return _copied(layer)
    if background is None:
        sample = np.asarray(layer)[::4, ::4]
        opaque = sample[sample[..., 3] > 127, :3]
        background = "white" if opaque.size and opaque.mean() > 127 else "black"
    return _copied(Image.alpha_composite(Image.new("RGBA", layer.size, background), layer))


def eight_bit(values: np.ndarray) -> np.ndarray:
    """These formats do not say how many of their bits are used: take the least usual depth that holds the values."""
    top = np.nanmax(values)
    white = next((white for white in (1, 255, 4095, 65535) if top <= white), top)
    return to_bytes(values / np.float32(white))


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
