"""Where on a scanner's screen the echoes lie. Names, dates and numbers are written round them."""

import cv2
import numpy as np

from .scan import Scan

_WORKING_PX = 480  # the longer side of the picture, at which the other lengths are given
_STROKE_PX = 7  # a letter's strokes are thinner than this
_LINE_SHAPE_PX = (15, 3)  # rows and columns: a line of text is lower, even where its letters run together
_GRAIN_PX = 5
_WINDOW_PX = 9  # texture is averaged over this, so it reaches half as far beyond the echoes
_PATCH_PX = 15  # a patch of echoes is thicker than this

# Noise, texture and contrast are in grey levels.
_PHOTOGRAPH_NOISE = 4  # a scanner's own file has a background with less
_MOST_NOISE = 12  # with more, the picture is speckle from edge to edge
_LEAST_TEXTURE = 0.5
_TEXTURE_PER_NOISE = 0.1
_TEXTURE_PER_CONTRAST = 0.04  # what JPEG leaves round a stroke
_SHARP_TEXT = (80, 0.01)  # a line's least contrast, and the most texture behind it as a share of that contrast
_BLURRED_TEXT = (40, 0.03)

_PANE_SHARE = 0.2  # of the largest patch: the other pane of a split screen has more, and a logo less
_LAYER_SHARE = 0.015  # of the largest patch, for tissue that fluid parts from a pane


def echo_area(scan: Scan) -> np.ndarray:
    """A mask of the picture's size: the speckle and the fluid within it, inside the scanner's regions if it gives any.

    Text on the echoes or between them is inside the mask, and so at times is blurred text near them.
    """
    declared = np.full((scan.height, scan.width), not scan.regions)
    for left, top, right, bottom in (region.box for region in scan.regions):
        declared[top:bottom, left:right] = True
    grey = cv2.cvtColor(scan.pixels, cv2.COLOR_RGB2GRAY)
    zoom = _WORKING_PX / max(grey.shape)
    size = [max(round(side * zoom), 1) for side in grey.shape[::-1]]
    small = cv2.resize(grey, size, interpolation=cv2.INTER_AREA)
    within = cv2.resize(declared.astype(np.uint8), size, interpolation=cv2.INTER_NEAREST)
    area = _spanned(_speckled(small) & within)
    area &= cv2.erode(area | (1 - within), _square(_WINDOW_PX))  # a region's own edge is exact, and needs no trimming
    return (cv2.resize(area, grey.shape[::-1], interpolation=cv2.INTER_NEAREST) > 0) & declared


def _speckled(grey: np.ndarray) -> np.ndarray:
    """1 in thick patches that have more texture than noise or lettering would explain."""
    spread = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, _square(_STROKE_PX))
    noise = min(float(np.percentile(spread, 5)), _MOST_NOISE)
    texture, contrast = _behind_strokes(grey, _square(_STROKE_PX))
    mottled = texture > _LEAST_TEXTURE + _TEXTURE_PER_NOISE * noise + _TEXTURE_PER_CONTRAST * contrast
    echoes = mottled & ~_lines_of_text(grey, blurred=noise >= _PHOTOGRAPH_NOISE)
    filled = cv2.morphologyEx(echoes.astype(np.uint8), cv2.MORPH_CLOSE, _square(3))
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (_PATCH_PX, _PATCH_PX))
    # With a border of 0, a grey bar along the picture's edge is as thin as it looks.
    return cv2.morphologyEx(filled, cv2.MORPH_OPEN, disc, borderValue=(0,))


def _lines_of_text(grey: np.ndarray, blurred: bool) -> np.ndarray:
    """Low, strong marks on a plain background. The test for blurred text takes some tissue too."""
    least_contrast, texture_share = _BLURRED_TEXT if blurred else _SHARP_TEXT
    texture, contrast = _behind_strokes(grey, np.ones(_LINE_SHAPE_PX, np.uint8))
    return (contrast > least_contrast) & (texture < texture_share * contrast)


def _behind_strokes(grey: np.ndarray, stroke: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The texture left once all that is thinner than `stroke` is taken out, and the contrast of what was taken.

    Lettering is either light or dark, so one of the two ways to take it out leaves its background plain.
    """
    without_light = cv2.morphologyEx(grey, cv2.MORPH_OPEN, stroke)
    without_dark = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, stroke)
    contrast = cv2.dilate(without_dark - without_light, _square(_WINDOW_PX)).astype(np.float32)
    return np.minimum(_texture(without_light), _texture(without_dark)), contrast


def _texture(grey: np.ndarray) -> np.ndarray:
    """The mean mixed difference, which is zero on a gradient and along a banner's edge."""
    corners = np.zeros(_GRAIN_PX, np.float32)
    corners[[0, -1]] = 1, -1
    mixed = cv2.sepFilter2D(grey, cv2.CV_32F, corners, corners)
    return cv2.blur(np.abs(mixed), (_WINDOW_PX, _WINDOW_PX))


def _spanned(speckled: np.ndarray) -> np.ndarray:
    """1 within one hull round the large patches and the lesser ones above and below: it takes in fluid and shadows."""
    patches, _ = cv2.findContours(speckled, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    area = np.zeros_like(speckled)
    if not patches:
        return area
    largest = max(map(cv2.contourArea, patches))
    panes = [patch for patch in patches if cv2.contourArea(patch) >= _PANE_SHARE * largest]
    left, _, width, _ = cv2.boundingRect(np.concatenate(panes))
    layers = [
        patch
        for patch in patches
        if cv2.contourArea(patch) >= _LAYER_SHARE * largest and left <= patch[..., 0].mean() <= left + width
    ]
    return cv2.fillConvexPoly(area, cv2.convexHull(np.concatenate(panes + layers)), 1)


def _square(side_px: int) -> np.ndarray:
    return np.ones((side_px, side_px), np.uint8)
