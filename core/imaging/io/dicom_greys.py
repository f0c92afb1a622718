"""From a DICOM image's stored values to what a viewer shows: rescale, window or table, and inversion, once each."""

import numpy as np
import pydicom
from pydicom.pixels import apply_color_lut, apply_modality_lut, apply_windowing

from .pictures import to_bytes

_WINDOW = ("WindowCenter", "WindowWidth", "VOILUTFunction", "VOILUTSequence", "RescaleSlope", "RescaleIntercept")


def displayed(stored: np.ndarray, dataset: pydicom.Dataset) -> np.ndarray:
    """8 bits for each value or, from a palette, three times 8."""
    if dataset.PhotometricInterpretation == "PALETTE COLOR":
        colours = apply_color_lut(stored, dataset)[..., :3]
        # Some scanners put 8-bit colours in 16-bit entries.
        return colours.astype(np.uint8) if colours.max() < 256 else (colours >> 8).astype(np.uint8)
    if dataset.get("SamplesPerPixel", 1) > 1:
        return to_bytes(stored / (2**dataset.BitsStored - 1))
    _lift_window(dataset)
    shares = _windowed(stored, dataset)
    inverse = dataset.PhotometricInterpretation == "MONOCHROME1" or dataset.get("PresentationLUTShape") == "INVERSE"
    return to_bytes(1 - shares if inverse else shares)


def in_functional_groups(dataset: pydicom.Dataset, sequence: str) -> list[pydicom.Dataset]:
    """Where an enhanced image keeps what another has at the top: shared, or else for each frame."""
    groups = [*dataset.get("SharedFunctionalGroupsSequence", ()), *dataset.get("PerFrameFunctionalGroupsSequence", ())]
    return [item for group in groups for item in group.get(sequence, ())]


def _lift_window(dataset: pydicom.Dataset) -> None:
    """The first frame's serves for all, so that grey levels can be compared through a clip."""
    for sequence in ("FrameVOILUTSequence", "PixelValueTransformationSequence"):
        for item in in_functional_groups(dataset, sequence)[:1]:
            for keyword in filter(item.__contains__, _WINDOW):
                dataset.add(item[keyword])


def _windowed(stored: np.ndarray, dataset: pydicom.Dataset) -> np.ndarray:
    """Grey from 0 to 1. With no window the whole stored range is shown, since grey level is evidence."""
    if dataset.get("WindowCenter") is not None and dataset.get("WindowWidth"):
        dataset.VOILUTFunction = dataset.get("VOILUTFunction") or "LINEAR"  # pydicom refuses an empty one
        black, white = apply_windowing(np.array([-np.inf, np.inf]), dataset)
        with np.errstate(over="ignore"):  # a sigmoid, far from its centre
            shown = apply_windowing(apply_modality_lut(stored, dataset), dataset)
        return (shown - black) / (white - black)
    if dataset.get("VOILUTSequence"):
        return _looked_up(apply_modality_lut(stored, dataset), dataset.VOILUTSequence[0], dataset)
    if dataset.get("ModalityLUTSequence"):
        return _looked_up(stored, dataset.ModalityLUTSequence[0], dataset)
    lowest = -(2 ** (dataset.BitsStored - 1)) if dataset.PixelRepresentation else 0
    return (stored.astype(np.float32) - lowest) / (2**dataset.BitsStored - 1)


def _looked_up(values: np.ndarray, table: pydicom.Dataset, dataset: pydicom.Dataset) -> np.ndarray:
    """From 0 to 1. pydicom's own step holds the indices into an 8-bit table in 8 bits, however long the table is."""
    count, first_mapped, bits = table.LUTDescriptor
    entries = table.LUTData
    if isinstance(entries, bytes):
        words = "<u2" if dataset.file_meta.TransferSyntaxUID.is_little_endian else ">u2"
        entries = np.frombuffer(entries, words if len(entries) >= 2 * (count or 2**16) else np.uint8)
    return np.asarray(np.take(entries, values.astype(int) - first_mapped, mode="clip") / (2**bits - 1))
