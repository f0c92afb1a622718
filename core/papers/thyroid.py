"""Seabra and Fred's contour and features on a lobe, beside our outline."""

from ..contour import illustrate
from ..contour.fit import fit_contour
from ..contour.measure import measure
from ..errors import EchoslideError
from ..imaging import geometry
from ..imaging.geometry.shapes import Shape
from ..review.pictures import CasePicture
from ..thyroid import windows
from ..thyroid.case import ThyroidCase
from ..thyroid.lobe import Lobe
from .walkthrough import Answer, Walkthrough, drawn


def walkthrough(case: ThyroidCase, picture: CasePicture) -> Walkthrough:
    outlined = case.lobes[picture.number]
    if outlined.outline is None:
        raise EchoslideError("Outline the lobe first.")
    scan, (theirs, ours) = (
        outlined.scan,
        (fit_contour(picture.still.grey, picture.seeds, e) for e in ("gvf", "learned")),
    )
    lobe = Lobe.cut(scan.pixels, theirs.outline)
    found, clicks = (
        windows.describe(lobe),
        [Shape(geometry.ellipse(seed.at, (2, 2)), "nodule") for seed in picture.seeds],
    )
    stages = {caption.partition(". ")[2]: pixels for caption, pixels in illustrate.steps(theirs).items()}
    stages["Reflectivity"], _ = windows.reflectivity_picture(lobe, found)
    stages["Windows, which give the features"] = drawn(scan, [Shape(theirs.outline, "outline"), *windows.shapes(lobe)])
    answers = []
    for contour, how in (
        (theirs, "follows the nearest gradient"),
        (ours, "follows an edge that a network has learned"),
    ):
        size = measure(contour.outline, scan.scale)
        words = f"{size.area:.0f} {size.unit}², from the blue clicks. The snake {how}."
        answers.append(Answer(drawn(scan, [Shape(contour.outline, "outline"), *clicks]), words))
    return Walkthrough(stages, *answers)
