"""Overlays and masks as pictures."""

import cv2
import numpy as np
from PIL import ImageColor

from ...imaging import geometry
from ...imaging.geometry.shapes import PENS, Shape
from ...imaging.scan import shrunk
from ..report import View

_SUBPIXEL_BITS = 4


def overlay(view: View, longest_px: int | None = None) -> np.ndarray:
    """At the scan's own size or, for print, at `longest_px` and in true proportions."""
    pixels, size = view.visible(), np.array([view.scan.width, view.scan.height])
    if longest_px:
        extent = view.scan.scale.in_mm(size) if view.scan.scale else size
        shape = np.maximum(np.round(extent * longest_px / extent.max()), 1).astype(int).tolist()
        pixels = cv2.resize(shrunk(pixels, max(size.max() / longest_px, 1)), shape, interpolation=cv2.INTER_CUBIC)
    zoom, weight = pixels.shape[1::-1] / size, np.clip(max(pixels.shape) / 900, 0.7, 2.5)
    for shape in view.shapes:
        if not PENS[shape.style].close_only:
            _draw(pixels, shape, (shape.points + 0.5) * zoom - 0.5, weight)
    return pixels


def _draw(pixels: np.ndarray, shape: Shape, points: np.ndarray, weight: float) -> None:
    pen, whole = PENS[shape.style], np.concatenate([points, points[:1]])[None]
    lines = whole
    if pen.dash:
        dashes = max(round(geometry.arc_lengths(points)[-1] / sum(pen.dash) / weight / 1.5), 4)
        lines = geometry.resample(points, 4 * dashes).reshape(-1, 4, 2)[:, :3]
    width, colour = max(round(pen.width * weight), 1), ImageColor.getrgb(pen.colour)
    for ink, extra, parts in (((0, 0, 0), 1, whole), (colour, 0, lines)):
        fixed = list((parts * 2**_SUBPIXEL_BITS).round().astype(np.int32))
        cv2.polylines(pixels, fixed, False, ink, width + extra, cv2.LINE_AA, _SUBPIXEL_BITS)
    if shape.label:
        (wide, tall), _ = cv2.getTextSize(shape.label, cv2.FONT_HERSHEY_SIMPLEX, 0.5 * weight, 1)
        x, y = points.mean(axis=0) + (-wide / 2, tall / 2) if pen.centred else points.min(axis=0) + tall * 1.5
        cv2.putText(
            pixels, shape.label, (int(x), int(y)), cv2.FONT_HERSHEY_SIMPLEX, 0.5 * weight, colour, 1, cv2.LINE_AA
        )


def mask(view: View) -> np.ndarray:
    """16-bit: each finding's pixels hold its number, the smaller lying on the larger."""
    numbers = np.zeros(view.scan.pixels.shape[:2], np.uint16)
    for number, finding in sorted(enumerate(view.findings, 1), key=lambda pair: -geometry.area(pair[1].outline)):
        left, top = corner = np.maximum(finding.outline.min(axis=0), 0).astype(int)
        right, bottom = finding.outline.max(axis=0).astype(int) + 1
        part = numbers[top:bottom, left:right]
        part[geometry.fill(finding.outline - corner, part.shape)] = min(number, 65535)
    return numbers
