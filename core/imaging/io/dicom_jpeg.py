"""A pydicom decoding plugin for JPEG, lossy or lossless and of 8 to 16 bits, by libjpeg-turbo through imagecodecs.

Of pydicom's own plugins, Pillow reads neither lossless nor 12-bit JPEG, pylibjpeg's decoder is GPL, and GDCM
aborts the whole process at some damaged frames.
"""

import numpy as np
from pydicom.pixels import get_decoder
from pydicom.pixels.decoders.base import DecodeRunner
from pydicom.uid import JPEGTransferSyntaxes

from .codestreams import is_subsampled

PLUGIN = "echoslide"
_END_OF_IMAGE = b"\xff\xd9"
# pydicom asks each plugin's module for this table and for `is_available`.
DECODER_DEPENDENCIES = dict.fromkeys(JPEGTransferSyntaxes, ("imagecodecs",))


def is_available(uid: str) -> bool:
    return uid in DECODER_DEPENDENCIES


def decode_frame(frame: bytes, runner: DecodeRunner) -> bytes:
    """The samples as they are stored. pydicom turns YCbCr into RGB."""
    from imagecodecs import jpeg8_decode  # only compressed files need it

    if _END_OF_IMAGE not in frame:  # the decoder would fill the rest with grey
        raise ValueError("the JPEG has no end")
    unconverted = "RGB" if runner.samples_per_pixel == 3 else "GRAYSCALE"
    # Given the array, the decoder refuses a frame that claims another size than the header's, which was checked.
    samples = np.empty((runner.rows, runner.columns, runner.samples_per_pixel), f"u{runner.bits_allocated // 8}")
    jpeg8_decode(frame, colorspace=unconverted, outcolorspace=unconverted, out=samples.squeeze())
    runner.set_option("planar_configuration", 0)
    if is_subsampled(frame):
        runner.set_option("photometric_interpretation", "YBR_FULL")
    return samples.tobytes()


for syntax in JPEGTransferSyntaxes:
    get_decoder(syntax).add_plugin(PLUGIN, (__name__, "decode_frame"))
