"""A thyroid examination as a report: the lobes, the isthmus and the nodules."""

from dataclasses import replace

import numpy as np

from ...imaging.geometry.shapes import PENS, Shape
from ...imaging.scan import Scale
from ...review.body_parts import Amount, BodyPart, amounts
from ...review.pictures import CasePicture
from ...thyroid.case import ThyroidCase
from ...thyroid.gland import SIDES, Gland, Isthmus
from ...thyroid.scans import Outlined
from ...thyroid.volumes import Solid, of_several_days
from ..change import amount_text
from ..report import Report, Summary, View, counted, scale_text

_LEGEND = "Yellow: a lobe. Blue: a numbered nodule. Dashed: calipers, L for length, W for width and D for depth."
_LIMITS = (
    "A lobe's volume is 0.479 x length x width x depth (WHO), and a nodule's pi/6 x the same. The gland's is that of "
    "both lobes, without the isthmus.",
    "The outlines were tested on transverse lobes and on nodules, and not on longitudinal lobes.",
    "This report gives the sizes of what was outlined. It does not look for nodules or grade them, and it does not "
    "establish anyone's identity.",
)


def shapes(case: ThyroidCase, picture: CasePicture) -> list[Shape]:
    """The outlines, the lobe's first, and then the calipers."""
    outlines, lines = [], []
    for each in case.outlined_in(picture):
        if each.outline and each.nodule is None:
            outlines.append(Shape(each.outline.points, "outline"))
        elif each.outline and each.nodule:
            outlines.append(Shape(each.outline.points, "nodule", f"Nodule {case.gland.nodules[each.nodule].number}"))
        for name, ends in each.calipers.items():
            text = f"{name[0].upper()} {each.lengths[name]:.1f} {_unit(each.scan.scale)}"
            lines.append(_caliper(ends, text, of_nodule=each.nodule is not None))
    if (isthmus := case.gland.isthmus) and isthmus.picture.number == picture.number:
        lines.append(_caliper(isthmus.ends, f"Isthmus {isthmus.length:.1f} {_unit(isthmus.scale)}"))
    return outlines + lines


def _unit(scale: Scale | None) -> str:
    return "mm" if scale else "px"


def _caliper(ends: np.ndarray, label: str, of_nodule: bool = False) -> Shape:
    return Shape(ends, "caliper", label, PENS["nodule"].colour if of_nodule else "")


def volume_text(ml: float, at_least: bool = False) -> str:
    return amount_text("volume", Amount(ml, at_least))


def gland_volume_text(gland: Gland) -> str | None:
    return None if gland.ml is None else volume_text(gland.ml, gland.cut_off)


def picture_title(case: ThyroidCase, picture: CasePicture) -> str:
    lobe = case.lobes[picture.number]
    return ", ".join(filter(None, (lobe.side and f"{lobe.side} lobe", lobe.plane))).capitalize()


def cautions(case: ThyroidCase) -> list[str]:
    """What makes a figure doubtful."""
    solids = case.gland.solids.items()
    found = [f"{title}: {text[0].lower()}{text[1:]}" for title, solid in solids for text in solid.cautions]
    if of_several_days(case.pictures.values()):
        found.insert(0, "The pictures are from different days. A case should hold one examination.")
    return found


def gaps(case: ThyroidCase) -> list[str]:
    """Each volume that is missing, with the cause."""
    found = [
        f"{title} has no volume. {own.lacks}" for title, own in case.gland.solids.items() if own.lacks and own.sections
    ]
    for number, lobe in case.lobes.items():
        if lobe.outline and not lobe.side:
            found.append(f"The lobe in picture {number} has no volume, since its side is not stated.")
    return found


def report(case: ThyroidCase) -> Report:
    versions, views = dict[str, str](), []
    for number, picture in case.pictures.items():
        for each in case.outlined_in(picture):
            versions |= each.outline.versions if each.outline else {}
        title = "Scan" if len(case.pictures) == 1 else f"Picture {number}"
        if len(case.pictures) > 1 and (role := picture_title(case, picture)):
            title += f": {role.lower()}"
        view, lobe = View.of(title, case, picture, shapes(case, picture)), case.lobes[number]
        notes = (f"Scale: {scale_text(view.scan.scale, 'mm')}.",)
        view = replace(view, overruled=any(each.moves for each in case.outlined_in(picture)))
        views.append(replace(view, side=lobe.side, role=picture_title(case, picture).lower(), notes=notes))
    remarks = [f"Picture {each.view.number} has measurements that are left out." for each in case.out_of_view]
    for number, lobe in case.lobes.items():
        if lobe.carried_from is not None:
            remarks.append(f"The outline in picture {number} was carried over from frame {lobe.carried_from + 1}.")
    gland, rows = case.gland, _rows(case)
    lobes = {f"{side.capitalize()} lobe": gland.lobes.get(side) for side in SIDES if gland.lobes}
    table = {title: _solid_text(own) if own else "not measured" for title, own in lobes.items()} | rows | _scales(case)
    summary = Summary(headline(case), (*cautions(case), *gaps(case), *dict.fromkeys(remarks)), table, versions)
    plain = Report(case.tool, "Thyroid ultrasound", summary, case.measurements(), views, _LEGEND, _LIMITS, True)
    columns = {title: _column(own) if own else {} for title, own in lobes.items()}
    return replace(plain, parts=_parts(gland), columns=columns, rows=rows)


def _column(lobe: Solid) -> dict[str, str]:
    if lobe.ml is None:
        return {"Volume": "not known", "Diameters": _solid_text(lobe)}
    return {"Volume": volume_text(lobe.ml, lobe.cut_off), "Diameters": _diameters_text(lobe)}


def _parts(gland: Gland) -> list[BodyPart]:
    def sizes(solid: Solid) -> dict[str, Amount]:
        return amounts(solid.cut_off, volume=solid.ml, **solid.mm)

    parts = [BodyPart("lobe", f"{side.capitalize()} lobe", side, sizes(own)) for side, own in gland.lobes.items()]
    if gland.ml:
        parts.append(BodyPart("gland", "Gland", None, amounts(gland.cut_off, volume=gland.ml)))
    if gland.isthmus:
        parts.append(BodyPart("isthmus", "Isthmus", None, amounts(thickness=gland.isthmus.mm)))
    for nodule in gland.nodules.values():
        if nodule.solid.sections:
            side = None if nodule.site == "isthmus" else nodule.site
            parts.append(BodyPart("nodule", nodule.title, side, sizes(nodule.solid), nodule.key))
    return parts


def headline(case: ThyroidCase) -> str:
    gland = case.gland
    lobes = [f"{side} lobe {volume_text(own.ml, own.cut_off)}" for side, own in gland.lobes.items() if own.ml]
    areas = [f"{size.area:.0f} {size.unit}²" for lobe in case.lobes.values() if (size := lobe.size)]
    parts = []
    if total := gland_volume_text(gland):
        parts.append(f"Gland volume {total}: {', '.join(lobes)}")
    elif lobes:
        parts.append(f"Volume of the {', and of the '.join(lobes)}")
    elif areas:
        parts.append(f"Outline of {areas[0]}" if len(case.pictures) == 1 else "No lobe has a volume")
    if nodules := [nodule.solid for nodule in gland.nodules.values() if nodule.solid.sections]:
        # An unmeasured one might be the largest.
        sizes = [max(solid.mm.values()) for solid in nodules if solid.ml]
        largest = (
            f", {'the largest ' if len(sizes) > 1 else ''}{max(sizes):.1f} mm" if len(sizes) == len(nodules) else ""
        )
        parts.append(f"{counted(len(nodules), 'nodule')} outlined{largest}")
    return ". ".join(parts) or ("Only the isthmus is measured" if gland.isthmus else "Nothing is outlined")


def _rows(case: ThyroidCase) -> dict[str, str]:
    gland, rows = case.gland, {}
    if gland.lobes:
        rows["Gland volume"] = gland_volume_text(gland) or "not known"
    if gland.lobes or gland.isthmus:
        rows["Isthmus"] = _isthmus_text(gland.isthmus) if gland.isthmus else "not measured"
    rows |= {nodule.title: _solid_text(nodule.solid) for nodule in gland.nodules.values() if nodule.solid.sections}
    for number, lobe in case.lobes.items():
        if lobe.outline and not (lobe.side and gland.lobes[lobe.side].ml):
            rows["Outline" if len(case.pictures) == 1 else f"Outline in picture {number}"] = outline_text(lobe)
    return rows


def _scales(case: ThyroidCase) -> dict[str, str]:
    by_scale: dict[str, list[str]] = {}
    for number, picture in case.pictures.items():
        by_scale.setdefault(scale_text(case.scan_of(picture).scale, "mm"), []).append(str(number))
    alike = len(by_scale) == 1
    return {"Scale" if alike else f"Scale of picture {', '.join(numbers)}": text for text, numbers in by_scale.items()}


def _solid_text(solid: Solid) -> str:
    """Without a volume, each picture's own diameters are given, since they may not belong together."""
    if solid.ml is not None:
        return f"{volume_text(solid.ml, solid.cut_off)}: {_diameters_text(solid)}"
    return "; ".join(f"{_lengths_text(each)} in picture {each.picture.number}" for each in solid.sections)


def _diameters_text(solid: Solid) -> str:
    return f"{', '.join(f'{name} {mm:.1f}' for name, mm in solid.mm.items())} mm"


def _lengths_text(section: Outlined) -> str:
    unit = _unit(section.scan.scale)
    return f"{', '.join(f'{name} {length:.1f}' for name, length in section.lengths.items())} {unit}"


def _isthmus_text(isthmus: Isthmus) -> str:
    return f"{isthmus.length:.1f} {_unit(isthmus.scale)} thick"


def outline_text(lobe: Outlined) -> str:
    size = lobe.size
    assert size
    thickness = f"{size.thickness:.1f} {size.unit} thick at its middle"
    return f"area {size.area:.0f} {size.unit}²; {_lengths_text(lobe)}; {thickness}"
