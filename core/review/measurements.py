"""What a case measured, as values. Sentences are made from them last."""

from dataclasses import dataclass

from ..imaging.scan import Scale


@dataclass(frozen=True)
class Measurement:
    subject: str  # a picture, an ovary or a lobe; empty for the whole case
    code: str
    value: bool | int | float | str
    unit: str = ""  # in UCUM; empty for a count, a score or a choice


def known(subject: str, unit: str = "", **values: bool | int | float | str | None) -> list[Measurement]:
    """One measurement for each value that is not None, with its keyword as the code."""
    return [Measurement(subject, code, value, unit) for code, value in values.items() if value is not None]


def of_scale(subject: str, scale: Scale | None) -> list[Measurement]:
    if scale is None:
        return []
    width_mm, height_mm = scale.mm_per_px
    return known(subject, "um", pixel_width=1000 * width_mm, pixel_height=1000 * height_mm)
