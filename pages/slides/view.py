"""An open slide, and its picture with the marks, spots and density map."""

from dataclasses import dataclass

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
from ..viewer import component as viewer
from ..viewer import seeds
from ..workbench.work import Work

_BEFORE = "Analyse all of the tissue, or first click two opposite corners of a region."
_AFTER = "Zoom in to see each mitosis. Click anywhere to place a spot of your own there."
_BUSY, _GREY = (255, 150, 0, 0), (90, 90, 90, 170)
SPOTS = ("Spot 1", "Spot 2", "Spot 3")


@dataclass(frozen=True, eq=False)
class Opened:
    slide: Slide
    corners: tuple[Seed, ...] = ()
    job: Job | None = None
    spots: dict[str, HotSpot] | None = None  # once the job is done
    chosen: str = SPOTS[0]

    @property
    def region(self) -> Slide:
        boxes = seeds.boxes(self.corners)
        return self.slide.within(boxes[0]) if boxes else self.slide


def show(work: Work[Opened | None], opened: Opened) -> None:
    corner = np.array(opened.region.box[:2])
    shapes = [Shape(frame(opened.region.box), "ruler")] * (len(opened.corners) == 2)
    if not opened.job:
        viewer.viewer(work, opened.slide, shapes, _BEFORE, handles=seeds.handles(opened.corners))
        return
    for name, spot in (opened.spots or {}).items():
        shapes.append(Shape(frame(spot.box) + corner, "spot" if name == opened.chosen else "lookalike", name))
    found = opened.job.detections()
    wash = _wash(opened, found) if opened.spots is not None else None
    hint = f"{_AFTER} The orange tint deepens where they are dense, and flat grey was not assessed."
    viewer.viewer(work, opened.slide, shapes, hint, dots=centres(found.mitoses()) + corner, wash=wash)


def _wash(opened: Opened, found: Detections) -> np.ndarray:
    """The density map and what was left out, as RGBA over the whole slide."""
    density, left_out = density_map(found.tissue, centres(found.mitoses())), found.tissue.cells == NOT_ASSESSED
    layer = np.full((*density.shape, 4), _BUSY, np.uint8)
    layer[..., 3] = 150 * density / max(density.max(), 8)
    layer[cv2.resize(left_out.view(np.uint8), density.shape[::-1], interpolation=cv2.INTER_NEAREST) > 0] = _GREY
    zoom = 600 / max(opened.slide.width, opened.slide.height)
    step = zoom * np.array([opened.region.width, opened.region.height]) / density.shape[::-1]
    matrix = np.column_stack([np.diag(step), zoom * np.array(opened.region.box[:2]) + step / 2 - 0.5])
    return cv2.warpAffine(layer, matrix, (round(zoom * opened.slide.width), round(zoom * opened.slide.height)))
