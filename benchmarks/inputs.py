"""Real pictures from the `test` rows, and slides stitched from them."""

from dataclasses import dataclass
from pathlib import Path

import av
import cv2
import numpy as np
from PIL import Image

from echoslide.core.imaging import geometry
from echoslide.core.samples import demo
from echoslide.core.samples.clicks import simulated_clicks
from echoslide.core.samples.slide import PIECE, write_slide
from echoslide.core.training.datasets import data, regions

UM_PER_PX = 0.2455


def ovaries(root: Path, count: int) -> list[Path]:
    return list(data.rows(root, "ovary/mmotu", "test").query("label == 'ovary_normal'").path[:count])


def nodules(root: Path, count: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each scan, with six careless clicks."""
    rng, found = np.random.default_rng(0), regions.load(root, "nodule", "test", most_a_picture=1)[:count]
    return [(r.grey, geometry.kept_on(simulated_clicks(r.outline, rng, 6, 0.05), r.grey)) for r in found]


def fields(root: Path, scratch: Path, count: int) -> list[Path]:
    """As JPEG, which is what scanners write."""
    paths = list(data.rows(root, "histology/mitos14_fields", "test").path)
    return [saved(data.rgb(path), scratch / f"{path.stem}.jpg") for path in paths[:: len(paths) // count][:count]]


def saved(pixels: np.ndarray, path: Path) -> Path:
    Image.fromarray(pixels).save(path, quality=85)
    return path


@dataclass(frozen=True)
class Sized:
    ovary: Path
    neck: Path
    clicks: np.ndarray
    field: Path
    sweep: Path  # simulated


def _sweep(path: Path, zoom: float) -> Path:
    """55 frames, played at 20 a second."""
    scan = demo.sweep_scan("", 23)
    assert scan.frames
    side = 2 * round(zoom * scan.width / 2)
    with av.open(path, "w") as movie:
        stream = movie.add_stream("libx264", 20, width=side, height=side)
        for pixels in scan.frames(0):
            movie.mux(stream.encode(av.VideoFrame.from_ndarray(cv2.resize(pixels, (side, side)).astype(np.uint8))))
        movie.mux(stream.encode())
    return path


def sized(root: Path, scratch: Path, times: int) -> Sized:
    """With `times` the pixels: the scans are enlarged, and the field is repeated."""
    ((neck, clicks),), zoom = nodules(root, 1), times**0.5
    ovary, tissue = data.rgb(ovaries(root, 1)[0]), data.rgb(fields(root, scratch, 1)[0])
    height, width = (np.array(tissue.shape[:2]) * zoom).astype(int)
    return Sized(
        saved(cv2.resize(ovary, None, fx=zoom, fy=zoom), scratch / "ovary.png"),
        saved(cv2.resize(neck, None, fx=zoom, fy=zoom), scratch / "neck.png"),
        clicks * zoom,
        saved(np.tile(tissue, (4, 4, 1))[:height, :width], scratch / "field.jpg"),
        _sweep(scratch / "sweep.mp4", zoom),
    )


def slide(root: Path, scratch: Path, tissue_mm2: float) -> Path:
    """A JPEG pyramid at 40x: squares cut from real fields, in a margin of glass."""
    pictures = (data.rgb(path) for path in data.rows(root, "histology/mitos14_fields", "test").path)
    pieces = [p[y : y + PIECE, x : x + PIECE] for p in pictures for y in (0, PIECE) for x in (0, PIECE)]
    side = round(np.sqrt(tissue_mm2) * 1000 / UM_PER_PX / PIECE)
    layout = np.pad(np.random.default_rng(0).integers(len(pieces), size=(side, side)), side // 10, constant_values=-1)
    write_slide(path := scratch / f"{tissue_mm2:g}.tiff", pieces, layout, UM_PER_PX, "jpeg")
    return path
