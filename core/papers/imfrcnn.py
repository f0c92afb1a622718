"""IMFRCNN on part of a field, beside the fast detector."""

import itertools
from dataclasses import replace

import numpy as np

from ..errors import EchoslideError
from ..histology.case import HistologyCase
from ..histology.detect import detect
from ..histology.detection import imfrcnn
from ..histology.detection.blocks import Detector
from ..histology.field import Field
from ..imaging.geometry.shapes import Shape, Style, box
from ..imaging.scan import Scan
from ..reports.report import counted
from ..reports.tools.histology import shapes
from ..review.pictures import CasePicture
from .walkthrough import Answer, Walkthrough, drawn

_PART_UM = (240, 170)  # it takes some ten seconds for each mm²


def walkthrough(case: HistologyCase, picture: CasePicture) -> Walkthrough:
    if (field := case.fields.get(picture.number)) is None:
        raise EchoslideError("This field needs a scale that is not in doubt. Settle it under Histopathology.")
    scan = _busiest_part(field)
    rows = imfrcnn.proposals(scan.pixels, field.um_per_px)
    step = imfrcnn.STEP * imfrcnn.UM_PER_PX / field.um_per_px
    corners = np.array(list(itertools.product(np.arange(0, scan.width, step), np.arange(0, scan.height, step))))
    classes = rows[:, imfrcnn.CLASSES].argmax(axis=1)
    kept, styles = rows[classes != imfrcnn.BACKGROUND], classes[classes != imfrcnn.BACKGROUND]
    judged = [
        _boxed(np.append(row[imfrcnn.CENTRE], row[imfrcnn.SIZE]), "mitotic" if kind == imfrcnn.MITOTIC else "lookalike")
        for row, kind in zip(kept, styles, strict=True)
    ]
    stages = {
        "Tiles, each with a margin": drawn(scan, [Shape(box(corner, corner + step), "window") for corner in corners]),
        "Proposals that may hold a figure": drawn(scan, [_boxed(row[imfrcnn.REGION], "nodule") for row in rows]),
        "Classes and better boxes; green is mitotic": drawn(scan, judged),
        "Masks": drawn(scan, [Shape(imfrcnn.mask_outline(row), "outline") for row in kept]),
    }
    return Walkthrough(stages, _answer(scan, "imfrcnn"), _answer(scan, "fast"))


def _busiest_part(field: Field) -> Scan:
    """Round one of its likeliest figures."""
    scan = field.scan
    size = np.minimum(np.divide(_PART_UM, field.um_per_px).astype(int), (scan.width, scan.height))
    places = np.array([figure.centre for figure in field.mitoses() or field.figures[:1]] or [size / 2])
    beside = (np.abs(places[:, None] - places) < 0.8 * size / 2).all(axis=2)
    middle = places[beside[beside.sum(axis=1).argmax()]].mean(axis=0)
    left, top = np.clip(middle - size / 2, 0, (scan.width, scan.height) - size).astype(int)
    return replace(scan, pixels=scan.pixels[top : top + size[1], left : left + size[0]].copy(), stained=True)


def _boxed(centre_and_size: np.ndarray, style: Style) -> Shape:
    centre, size = centre_and_size.reshape(2, 2)
    return Shape(box(centre - size / 2, centre + size / 2), style)


def _answer(scan: Scan, detector: Detector) -> Answer:
    found = detect(scan, detector)
    mitoses, others = len(found.mitoses()), len(found.figures) - len(found.mitoses())
    marked = f"{counted(mitoses, 'mitosis', 'mitoses')} in green" if mitoses else "no mitosis is marked"
    width, height = np.array([scan.width, scan.height]) * found.um_per_px
    words = f"In this part of the field, {width:.0f} by {height:.0f} µm: {marked}."
    if others:
        words += f" Dashed: {counted(others, 'less likely candidate')}."
    return Answer(drawn(scan, shapes(found, None)), words)
