"""Overlays and masks as pictures."""

from dataclasses import replace

import cv2
import numpy as np
from PIL import ImageColor

from ...imaging import geometry
from ...imaging.geometry.shapes import PENS, Shape
from ...imaging.scan import Box, shrunk
from ..report import View

_SUBPIXEL_BITS = 4
_PENS_MADE_FOR_PX = 900
_PRINT_LETTERING = 2.1  # a printed picture is half a page wide
_PRINT_FRAME = (1.38, 1)  # its width and height
_CLOSE_MARGIN = 0.22  # of what is marked, on each side
_CLOSEST_SHARE = 0.45  # of the echoes


def overlay(view: View) -> np.ndarray:
    """At the scan's own size."""
    return _marked(view.visible(), view.shapes, 1)


def for_print(view: View, longest_px: int, close: bool = False, lettered: bool = True) -> np.ndarray:
    """In true proportions, without its black margins, and with large labels. `close` cuts it to what is marked."""
    pixels = view.visible()
    corner, size = np.reshape(_lit(pixels, view.shapes), (2, 2))
    pixel_shape = np.array(view.scan.scale.mm_per_px if view.scan.scale else (view.scan.aspect, 1))
    if close and view.shapes:
        corner, size = _round_the_marks(view.shapes, corner, size, pixel_shape)
    pixels = pixels[corner[1] : corner[1] + size[1], corner[0] : corner[0] + size[0]]
    extent = size * pixel_shape
    print_size = np.maximum(np.round(extent * longest_px / extent.max()), 1).astype(int)
    pixels = shrunk(pixels, max(size.max() / longest_px, 1))
    pixels = cv2.resize(pixels, print_size.tolist(), interpolation=cv2.INTER_CUBIC)
    placed = [replace(shape, points=(shape.points - corner + 0.5) * print_size / size - 0.5) for shape in view.shapes]
    if lettered and view.scan.scale:
        placed.append(_scale_bar(print_size, float(extent[0])))
    return _marked(pixels, placed if lettered else [replace(shape, label="") for shape in placed], _PRINT_LETTERING)


def _scale_bar(size: np.ndarray, width_mm: float) -> Shape:
    """Of a round length, in the bottom left corner."""
    power = 10 ** np.floor(np.log10(width_mm / 5))
    mm = max(step * power for step in (1, 2, 5) if step * power <= width_mm / 5 * 1.001)
    start = np.array([0.03 * size[0], size[1] - 0.04 * size[0]])
    label = f"{mm:g} mm" if mm >= 1 else f"{1000 * mm:g} µm"
    return Shape(np.array([start, start + (mm / width_mm * size[0], 0)]), "ruler", label, "#ffffff")


def _round_the_marks(
    shapes: list[Shape], corner: np.ndarray, size: np.ndarray, pixel_shape: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The corner and the size of a part of that box, as near to the printed frame's shape as fits."""
    points = np.concatenate([shape.points for shape in shapes])
    low, high = points.min(axis=0), points.max(axis=0)
    least = np.maximum((high - low) * (1 + 2 * _CLOSE_MARGIN), _CLOSEST_SHARE * size.min())
    frame = _PRINT_FRAME / pixel_shape
    own = np.minimum(np.ceil(frame * (least / frame).max()), size)
    return np.clip((low + high - own) / 2, corner, corner + size - own).astype(int), own.astype(int)


def _marked(pixels: np.ndarray, shapes: list[Shape], lettering: float) -> np.ndarray:
    weight = np.clip(max(pixels.shape[:2]) / _PENS_MADE_FOR_PX, 0.7, 2.5)
    shapes = [each for each in shapes if not PENS[each.style].close_only]
    for shape in shapes:
        _draw(pixels, shape, weight)
    taken: list[Box] = []
    for shape in shapes:
        if shape.label:
            _write(pixels, shape, weight * lettering, taken)
    return pixels


def _lit(pixels: np.ndarray, shapes: list[Shape]) -> tuple[int, int, int, int]:
    """The left, top, width and height of all that is not black, and of the shapes."""
    lit = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    for shape in shapes:
        columns, rows = geometry.kept_on(shape.points, lit).round().astype(int).T
        lit[rows, columns] = 1
    left, top, wide, tall = cv2.boundingRect(lit)
    return (left, top, wide, tall) if min(wide, tall) > 1 else (0, 0, lit.shape[1], lit.shape[0])


def _colour(shape: Shape) -> tuple[int, ...]:
    return ImageColor.getrgb(shape.colour or PENS[shape.style].colour)


def _draw(pixels: np.ndarray, shape: Shape, weight: float) -> None:
    pen, points = PENS[shape.style], shape.points
    closed = np.concatenate([points, points[:1]])[None]
    width = max(round(pen.width * weight), 1)
    _stroke(pixels, closed, (0, 0, 0), width + 1)
    _stroke(pixels, _dashes(points, 1.5 * weight * sum(pen.dash)) if pen.dash else closed, _colour(shape), width)


def _write(pixels: np.ndarray, shape: Shape, weight: float, taken: list[Box]) -> None:
    """Within a small shape, by the end of a line, or above anything else. It moves clear of the labels in `taken`."""
    font, font_scale, thickness = cv2.FONT_HERSHEY_SIMPLEX, 0.5 * weight, max(round(0.7 * weight), 1)
    (wide, tall), _ = cv2.getTextSize(shape.label, font, font_scale, thickness)
    points, centred = shape.points, PENS[shape.style].centred
    if centred:
        place = points.mean(axis=0) + (-wide / 2, tall / 2)
    elif len(points) == 2:
        steep = np.abs(np.diff(points, axis=0)[0]).argmax() == 1
        place = points[points[:, int(steep)].argmax()] + ((-wide / 2, 1.4 * tall) if steep else (tall / 2, tall / 2))
    else:
        place = np.array([points[:, 0].mean() - wide / 2, points[:, 1].min() - tall / 2])
    for lines in (0,) if centred else (0, 1, -1, 2, -2, 3, -3):
        farthest = (pixels.shape[1] - wide, pixels.shape[0] - 2)
        x, y = np.maximum(np.minimum(place + (0, 1.6 * tall * lines), farthest), (0, tall)).astype(int).tolist()
        plate = (x - 2, y - tall - 2, x + wide + 2, y + tall // 4)
        if not any(plate[0] < r and left < plate[2] and plate[1] < b and top < plate[3] for left, top, r, b in taken):
            break
    if not centred:
        taken.append(plate)
        cv2.rectangle(pixels, plate[:2], plate[2:], (0, 0, 0), cv2.FILLED)
    else:  # a number may reach beyond its follicle, onto bright echoes
        cv2.putText(
            pixels, shape.label, (x + thickness, y + thickness), font, font_scale, (0, 0, 0), thickness, cv2.LINE_AA
        )
    cv2.putText(pixels, shape.label, (x, y), font, font_scale, _colour(shape), thickness, cv2.LINE_AA)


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
