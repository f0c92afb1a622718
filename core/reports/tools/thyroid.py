"""An outline and its size as a report."""

from ...contour.measure import measure
from ...imaging.geometry.shapes import Finding, Shape
from ...thyroid.case import ThyroidCase
from ..report import Report, Summary, View, scale_text

_LIMITS = (
    "The outline was tested on transverse lobes only.",
    "This report gives a size. It does not judge the gland, and it does not establish anyone's identity.",
)


def report(case: ThyroidCase) -> Report:
    shapes, findings, headline, versions = [], [], "Nothing is outlined", {}
    rows: dict[str, str] = {"Lobe": case.side or "not stated", "Plane": case.plane or "not stated"}
    if outline := case.outline:
        size, versions = measure(outline.points, case.scan.scale), outline.versions
        sides = {name: getattr(size, name) for name in ("width", "depth", "thickness")}
        values = {f"area_{size.unit}2": size.area} | {f"{name}_{size.unit}": side for name, side in sides.items()}
        shapes, findings = [Shape(outline.points, "outline")], [Finding("lobe", outline.points, values, "person")]
        headline = f"Outline of {size.area:.0f} {size.unit}²"
        rows |= {name.capitalize(): f"{side:.1f} {size.unit}" for name, side in sides.items()}
        if any(seed.pin for seed in case.seeds):
            rows["Area before the pins"] = f"{measure(outline.proposed, case.scan.scale).area:.0f} {size.unit}²"
    pins = sum(seed.pin is not None for seed in case.seeds)
    rule = f"A GVF snake ({case.method}) was fitted to {len(case.seeds)} clicks, {pins} of them pinned (*)."
    rows["Seeds"] = (
        " ".join("{:.0f},{:.0f}".format(*seed.at) + "*" * bool(seed.pin) for seed in case.seeds[:24]) or "none"
    )
    rows["Scale"] = scale_text(case.scan.scale, "mm")
    views = [View("Scan", case.scan, shapes, findings, case.frame)]
    return Report("thyroid", "Thyroid outline", Summary(headline, (rule,), rows, versions), views, "", _LIMITS)
