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
_PRINT_LETTERING = 1.9  # a printed picture is half a page wide


def overlay(view: View, longest_px: int | None = None) -> np.ndarray:
    """At the scan's own size or, for print, at `longest_px` and in true proportions."""
    pixels, size = view.visible(), np.array([view.scan.width, view.scan.height])
    if longest_px:
        extent = view.scan.scale.in_mm(size) if view.scan.scale else size * (view.scan.aspect, 1)
        print_size = np.maximum(np.round(extent * longest_px / extent.max()), 1).astype(int).tolist()
        pixels = shrunk(pixels, max(size.max() / longest_px, 1))
        pixels = cv2.resize(pixels, print_size, interpolation=cv2.INTER_CUBIC)
    height, width = pixels.shape[:2]
    zoom = np.array([width, height]) / size
    weight = np.clip(max(width, height) / _PENS_MADE_FOR_PX, 0.7, 2.5)
    for shape in view.shapes:
        if not PENS[shape.style].close_only:
            _draw(pixels, shape, (shape.points + 0.5) * zoom - 0.5, weight, _PRINT_LETTERING if longest_px else 1)
    return pixels


def _draw(pixels: np.ndarray, shape: Shape, points: np.ndarray, weight: float, lettering: float) -> None:
    pen = PENS[shape.style]
    closed = np.concatenate([points, points[:1]])[None]
    width, colour = max(round(pen.width * weight), 1), ImageColor.getrgb(shape.colour or pen.colour)
    _stroke(pixels, closed, (0, 0, 0), width + 1)
    _stroke(pixels, _dashes(points, 1.5 * weight * sum(pen.dash)) if pen.dash else closed, colour, width)
    if shape.label:
        _write(pixels, shape.label, points, pen.centred, colour, weight * (1 if pen.centred else lettering))


def _write(
    pixels: np.ndarray, text: str, points: np.ndarray, centred: bool, colour: tuple[int, ...], weight: float
) -> None:
    """Within a small shape, by the end of a line, or above anything else."""
    font, font_scale, thickness = cv2.FONT_HERSHEY_SIMPLEX, 0.5 * weight, max(round(0.7 * weight), 1)
    (wide, tall), _ = cv2.getTextSize(text, font, font_scale, thickness)
    if centred:
        place = points.mean(axis=0) + (-wide / 2, tall / 2)
    elif len(points) == 2:
        steep = np.abs(np.diff(points, axis=0)[0]).argmax() == 1
        place = points[points[:, int(steep)].argmax()] + ((-wide / 2, 1.4 * tall) if steep else (tall / 2, tall / 2))
    else:
        place = np.array([points[:, 0].mean() - wide / 2, points[:, 1].min() - tall / 2])
    x, y = np.maximum(np.minimum(place, (pixels.shape[1] - wide, pixels.shape[0] - 2)), (0, tall)).astype(int).tolist()
    if not centred:
        cv2.rectangle(pixels, (x - 2, y - tall - 2), (x + wide + 2, y + tall // 4), (0, 0, 0), cv2.FILLED)
    cv2.putText(pixels, text, (x, y), font, font_scale, colour, thickness, cv2.LINE_AA)


def _dashes(points: np.ndarray, period_px: float) -> np.ndarray:
    """(dashes, 3, 2): of each four points round the outline, three make a dash."""
    count = max(round(geometry.arc_lengths(points)[-1] / period_px), 4)
    if len(points) == 2:  # going there and back would fill the gaps
        return np.linspace(points[0], points[1], 4 * (count // 2)).reshape(-1, 4, 2)[:, :3]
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
