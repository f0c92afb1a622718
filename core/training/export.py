"""A trained network as a LiteRT file."""

import contextlib
import io

import keras
import numpy as np

from ..errors import EchoslideError
from .loop import Draw, Precision

_CALIBRATED_ON = 1000  # training examples, which set the range of 8-bit activations


def export(model: keras.Model, precision: Precision, draw: Draw | None = None) -> bytes:
    import tensorflow as tf

    if keras.backend.backend() != "tensorflow":
        raise EchoslideError("Training is done and saved. To export, run the same command on the TensorFlow backend.")
    with contextlib.redirect_stdout(io.StringIO()):
        converter = tf.lite.TFLiteConverter.from_keras_model(model)
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        converter.target_spec.supported_types = [tf.float16] if precision == "float16" else []
        if precision == "int8":
            assert draw
            rng = np.random.default_rng(0)
            converter.representative_dataset = lambda: ([np.stack([draw(rng)[0]])] for _ in range(_CALIBRATED_ON))
        return bytes(converter.convert())
