"""Which of a slide's hot spots look like invasive tumour. The pathologist still confirms it."""

from ...errors import EchoslideError
from ...imaging.io.slides import Slide
from ..counting.hot_spots import HotSpot
from ..opinion import opinion

_SIDE_PX = 1200


def looks_invasive(slide: Slide, spot: HotSpot) -> bool:
    part = slide.within(spot.box)
    try:
        return opinion(part.as_scan(max(max(part.width, part.height) // _SIDE_PX, 1))).invasive_score > 0.5
    except EchoslideError:  # a strip of tissue too narrow to be scored
        return False


def invasive_first(slide: Slide, spots: list[HotSpot]) -> dict[HotSpot, bool]:
    """Each with whether it looks invasive. Among those alike, the order stays."""
    marked = [(spot, looks_invasive(slide, spot)) for spot in spots]
    return dict(sorted(marked, key=lambda pair: not pair[1]))
