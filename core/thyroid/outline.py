"""A lobe's outline, as it was fitted to the sonographer's points."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from ..contour.fit import Contour, EdgeMap, Seed, fit_contour
from ..errors import EchoslideError
from ..imaging.scan import Scan
from ..models.network import versions
from ..review.proposals import NoOutline

# The last fit on each open scan, since the page draws its working straight afterwards.
_last_fit: WeakKeyDictionary[Scan, tuple[tuple[tuple[Seed, ...], EdgeMap], Contour]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class LobeOutline:
    points: np.ndarray
    unpinned: np.ndarray  # before any pin
    versions: dict[str, str]
    iterations: int | None  # None where format 0001 did not keep them
    settled: bool | None


def propose_outline(still: Scan, seeds: tuple[Seed, ...], edge_map: EdgeMap) -> LobeOutline | NoOutline:
    used = versions("contour") if edge_map == "learned" else {}  # first, so that missing weights are an error
    try:
        contour = working(still, seeds, edge_map)
    except EchoslideError as error:
        return NoOutline(str(error))
    evolution = contour.steps.evolution
    return LobeOutline(contour.outline, contour.unpinned, used, evolution.iterations, evolution.converged)


def fitted_just_now(still: Scan, seeds: tuple[Seed, ...], edge_map: EdgeMap) -> Contour | None:
    given, contour = _last_fit.get(still, (None, None))
    return contour if given == (seeds, edge_map) else None


def working(still: Scan, seeds: tuple[Seed, ...], edge_map: EdgeMap) -> Contour:
    """Today's fit, with each step that led to it. A case keeps only the result."""
    contour = fitted_just_now(still, seeds, edge_map) or fit_contour(still.grey, seeds, edge_map)
    _last_fit[still] = ((seeds, edge_map), contour)
    return contour
