"""An open slide, and its picture with the marks, spots and density map."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field

import cv2
import numpy as np

from ...core.contour.fit import Seed
from ...core.histology.counting.hot_spots import HotSpot, density_map
from ...core.histology.detection.figures import centres
from ...core.histology.detection.tissue import NOT_ASSESSED
from ...core.histology.field import Detections
from ...core.histology.slides.job import Job
from ...core.imaging.geometry.shapes import Shape, frame
from ...core.imaging.io.slides import Slide
from ...core.imaging.scan import Scale
from ..viewer import component, seeds
from ..viewer.component import Controls, Event, Scene

_BEFORE = "Analyse all of the tissue, or first click two opposite corners of a region."
_AFTER = (
    "Zoom in to see each mitosis. Click anywhere to place a spot of your own there. "
    "The orange tint deepens where they are dense, and flat grey was not assessed."
)
_BUSY, _GREY = (255, 150, 0, 0), (90, 90, 90, 170)
SPOTS = ("Spot 1", "Spot 2", "Spot 3")


@dataclass(frozen=True, eq=False)
class OpenSlide:
    slide: Slide  # at the scale that holds
    own_scale: Scale | None  # its file's
    corners: tuple[Seed, ...] = ()
    job: Job | None = None
    spots: dict[str, HotSpot] | None = None  # once the job is done
    invasive: frozenset[HotSpot] = frozenset()  # those of them that look it
    chosen: str = SPOTS[0]
    id: str = field(default_factory=lambda: secrets.token_hex(4))

    @property
    def region(self) -> Slide:
        boxes = seeds.boxes(self.corners)
        return self.slide.within(boxes[0]) if boxes else self.slide


def show(opened: OpenSlide, apply: Callable[[Event], None]) -> None:
    corner = np.array(opened.region.box[:2])
    shapes = [Shape(frame(opened.region.box), "ruler")] if len(opened.corners) == 2 else []
    if opened.job is None:
        scene, hint = Scene(shapes, handles=seeds.handles(opened.corners)), _BEFORE
    else:
        for name, spot in (opened.spots or {}).items():
            shapes.append(Shape(frame(spot.box) + corner, "spot" if name == opened.chosen else "lookalike", name))
        found = opened.job.detections()
        wash = _wash(opened, found) if opened.spots is not None else None
        scene, hint = Scene(shapes, dots=centres(found.mitoses()) + corner, wash=wash), _AFTER
    controls = Controls(opened.id, {"Choose": hint}, "Choose")
    component.viewer("slides", opened.slide, opened.slide.scale, scene, controls, apply)


def _wash(opened: OpenSlide, found: Detections) -> np.ndarray:
    """The density map and what was left out, as RGBA over the whole slide."""
    density, left_out = density_map(found.tissue, centres(found.mitoses())), found.tissue.cells == NOT_ASSESSED
    layer = np.full((*density.shape, 4), _BUSY, np.uint8)
    layer[..., 3] = 150 * density / max(density.max(), 8)
    layer[cv2.resize(left_out.view(np.uint8), density.shape[::-1], interpolation=cv2.INTER_NEAREST) > 0] = _GREY
    zoom = 600 / max(opened.slide.width, opened.slide.height)
    step = zoom * np.array([opened.region.width, opened.region.height]) / density.shape[::-1]
    matrix = np.column_stack([np.diag(step), zoom * np.array(opened.region.box[:2]) + step / 2 - 0.5])
    return cv2.warpAffine(layer, matrix, (round(zoom * opened.slide.width), round(zoom * opened.slide.height)))
