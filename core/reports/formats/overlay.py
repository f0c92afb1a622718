"""Overlays and masks as pictures."""

import cv2
import numpy as np
from PIL import ImageColor

from ...imaging import geometry
from ...imaging.geometry.shapes import PENS, Shape
from ...imaging.scan import shrunk
from ..report import View

_SUBPIXEL_BITS = 4
_PENS_MADE_FOR_PX = 900


def overlay(view: View, longest_px: int | None = None) -> np.ndarray:
    """At the scan's own size or, for print, at `longest_px` and in true proportions."""
    pixels, size = view.visible(), np.array([view.scan.width, view.scan.height])
    if longest_px:
        extent = view.scan.scale.in_mm(size) if view.scan.scale else size
        print_size = np.maximum(np.round(extent * longest_px / extent.max()), 1).astype(int).tolist()
        pixels = shrunk(pixels, max(size.max() / longest_px, 1))
        pixels = cv2.resize(pixels, print_size, interpolation=cv2.INTER_CUBIC)
    height, width = pixels.shape[:2]
    zoom = np.array([width, height]) / size
    weight = np.clip(max(width, height) / _PENS_MADE_FOR_PX, 0.7, 2.5)
    for shape in view.shapes:
        if not PENS[shape.style].close_only:
            _draw(pixels, shape, (shape.points + 0.5) * zoom - 0.5, weight)
    return pixels


def _draw(pixels: np.ndarray, shape: Shape, points: np.ndarray, weight: float) -> None:
    pen = PENS[shape.style]
    closed = np.concatenate([points, points[:1]])[None]
    width, colour = max(round(pen.width * weight), 1), ImageColor.getrgb(shape.colour or pen.colour)
    _stroke(pixels, closed, (0, 0, 0), width + 1)
    _stroke(pixels, _dashes(points, 1.5 * weight * sum(pen.dash)) if pen.dash else closed, colour, width)
    if shape.label:
        font, font_scale = cv2.FONT_HERSHEY_SIMPLEX, 0.5 * weight
        (wide, tall), _ = cv2.getTextSize(shape.label, font, font_scale, 1)
        x, y = points.mean(axis=0) + (-wide / 2, tall / 2) if pen.centred else points.min(axis=0) + tall * 1.5
        if len(points) == 2:  # a line's label lies by its end
            x, y = points[points[:, 0].argmax()] + (tall / 2, tall / 2)
        cv2.putText(pixels, shape.label, (int(x), int(y)), font, font_scale, colour, 1, cv2.LINE_AA)


def _dashes(points: np.ndarray, period_px: float) -> np.ndarray:
    """(dashes, 3, 2): of each four points round the outline, three make a dash."""
    count = max(round(geometry.arc_lengths(points)[-1] / period_px), 4)
    return geometry.resample(points, 4 * count).reshape(count, 4, 2)[:, :3]


def _stroke(pixels: np.ndarray, lines: np.ndarray, colour: tuple[int, ...], width: int) -> None:
    fixed_point = list((lines * 2**_SUBPIXEL_BITS).round().astype(np.int32))
    cv2.polylines(pixels, fixed_point, False, colour, width, cv2.LINE_AA, _SUBPIXEL_BITS)


def mask(view: View) -> np.ndarray:
    """16-bit: each finding's pixels hold its number, the smaller lying on the larger."""
    numbers = np.zeros(view.scan.pixels.shape[:2], np.uint16)
    for number, finding in sorted(enumerate(view.findings, 1), key=lambda pair: -geometry.area(pair[1].outline)):
        left, top = corner = np.maximum(finding.outline.min(axis=0), 0).astype(int)
        right, bottom = finding.outline.max(axis=0).astype(int) + 1
        part = numbers[top:bottom, left:right]
        part[geometry.fill(finding.outline - corner, part.shape)] = min(number, 65535)
    return numbers
