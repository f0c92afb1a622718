"""Pictures of each step that led to a contour."""

import cv2
import numpy as np

from ..imaging.io.pictures import as_rgb, to_bytes
from .fit import Contour

_LONG_SIDE = 360
_LINE, _FAINT = (255, 212, 59), (77, 216, 255)


def steps(contour: Contour) -> dict[str, np.ndarray]:
    """RGB pictures by caption, in the scan's own proportions."""
    working = contour.steps
    size = np.maximum(working.crop.extent * _LONG_SIDE / working.crop.extent.max(), 16).astype(int)
    zoom = size / working.crop.size

    def drawn(values: np.ndarray, *lines: np.ndarray) -> np.ndarray:
        picture = as_rgb(to_bytes(cv2.resize(values, size.tolist())))
        for number, line in enumerate(lines, 1):
            points = (((line + 0.5) * zoom - 0.5) * 8).astype(np.int32)
            colour, thickness = (_LINE, 2) if number == len(lines) else (_FAINT, 1)
            cv2.polylines(picture, [points], True, colour, thickness, cv2.LINE_AA, shift=3)
        return picture

    flow = drawn(0.4 * working.edges)
    for y, x in np.mgrid[3 : working.crop.size : 6, 3 : working.crop.size : 6].reshape(2, -1).T:
        pull, at = working.field[y, x] * zoom, (x, y) * zoom
        if (strength := np.hypot(*pull)) > 1e-5:
            cv2.arrowedLine(
                flow,
                at.astype(int).tolist(),
                (at + 11 * pull / strength).astype(int).tolist(),
                _FAINT,
                1,
                cv2.LINE_AA,
                0,
                0.4,
            )
    scan, stages = working.blurred / 255, working.evolution.stages
    return {
        "1. Blur": drawn(scan),
        f"2. Edge map ({'from the network' if contour.method == 'learned' else 'gradient'})": drawn(working.edges),
        "3. GVF field": flow,
        "4. Start": drawn(scan, stages[0]),
        f"5. Evolution, {working.evolution.iterations} steps": drawn(scan, *stages),
        "6. Result, with any pins": drawn(scan, working.crop.to_crop(contour.outline)),
    }
