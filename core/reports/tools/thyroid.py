"""Outlined lobes and their sizes as a report."""

from typing import get_args

from ...contour.measure import measure
from ...imaging.geometry.shapes import Shape
from ...imaging.scan import Side
from ...thyroid.case import LobeScan, LobeVolume, ThyroidCase
from ...thyroid.lobe import WHO_VOLUME_FACTOR
from ..report import Report, Summary, View, counted, scale_text

_MOST_SEEDS_LISTED = 24
_LIMITS = (
    "The outline was tested on transverse lobes only.",
    "This report gives a size. It does not judge the gland, and it does not establish anyone's identity.",
)


def shapes(lobe: LobeScan) -> list[Shape]:
    return [Shape(lobe.outline.points, "outline")] if lobe.outline else []


def volume_text(volume: LobeVolume) -> str:
    sides = f"{volume.length_mm:.1f} x {volume.width_mm:.1f} x {volume.depth_mm:.1f} mm"
    return f"{volume.ml:.1f} mL, from {WHO_VOLUME_FACTOR} x {sides} (WHO)"


def report(case: ThyroidCase) -> Report:
    rows, versions, views, reasons = dict[str, str](), dict[str, str](), [], []
    for side in get_args(Side):
        if volume := case.volume(side):
            rows[f"{side.capitalize()} lobe: volume"] = volume_text(volume)
    alone = len(case.lobes) == 1
    for number, lobe in case.lobes.items():
        title = "Scan" if alone else f"Picture {number}"
        prefix = "" if alone else f"{title}: "
        rows |= {prefix + name: text for name, text in _rows(lobe).items()}
        versions |= lobe.outline.versions if lobe.outline else {}
        views.append(View.of(title, case, lobe.picture, shapes(lobe)))
        reasons.append(prefix + _method(case, lobe))
    summary = Summary(_headline(case), tuple(reasons), rows, versions)
    return Report(case.tool, "Thyroid outline", summary, case.measurements(), views, "", _LIMITS, ultrasound=True)


def _headline(case: ThyroidCase) -> str:
    volumes = [f"{side} lobe {volume.ml:.1f} mL" for side in get_args(Side) if (volume := case.volume(side))]
    if volumes:
        return f"Volume: {', '.join(volumes)}"
    areas = [f"{size.area:.0f} {size.unit}²" for lobe in case.lobes.values() if (size := lobe.size)]
    if not areas:
        return "Nothing is outlined"
    return f"{'Outline' if len(areas) == 1 else 'Outlines'} of {', '.join(areas)}"


def _method(case: ThyroidCase, lobe: LobeScan) -> str:
    if lobe.outline is None:
        return "It has no outline."
    seeds = lobe.picture.seeds
    pins = sum(seed.pin is not None for seed in seeds)
    edge_map = case.edge_map(lobe.picture)
    return f"A GVF snake ({edge_map}) was fitted to {counted(len(seeds), 'click')}, {pins} of them pinned (*)."


def _rows(lobe: LobeScan) -> dict[str, str]:
    rows: dict[str, str] = {"Lobe": lobe.side or "not stated", "Plane": lobe.plane or "not stated"}
    seeds, scale = lobe.picture.seeds, lobe.picture.scan.scale
    if lobe.outline and (size := lobe.size):
        sides = {"Width": size.width, "Depth": size.depth, "Thickness": size.thickness}
        rows |= {name: f"{side:.1f} {size.unit}" for name, side in sides.items()}
        if any(seed.pin for seed in seeds):
            rows["Area before the pins"] = f"{measure(lobe.outline.unpinned, scale).area:.0f} {size.unit}²"
    places = ["{:.0f},{:.0f}".format(*seed.at) + ("*" if seed.pin else "") for seed in seeds[:_MOST_SEEDS_LISTED]]
    return rows | {"Seeds": " ".join(places) or "none", "Scale": scale_text(scale, "mm")}
