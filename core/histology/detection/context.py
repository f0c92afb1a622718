"""From the networks' scores to probabilities, given what lies round a figure.

A dark, compact figure is credible among pale nuclei, and less so among lymphocytes. A close-up cannot tell which.
"""

from dataclasses import dataclass

import numpy as np

from ...models.network import logit, sigmoid
from .tissue import TISSUE, TissueMap

REACH_CELLS = 24  # to each side: about 0.2 mm
_USUAL_PER_MM2 = 330  # mimics in tumour
_TRUSTED_FROM_MM2 = 0.01  # less tissue than this says little, and is taken to be usual
_SPARSEST = 0.3  # of the usual. Fat and stroma have few mimics, and that is no sign of mitosis


def crowding(points: np.ndarray, crowd: np.ndarray, tissue: TissueMap) -> np.ndarray:
    """For each [x, y], the log of the density of mimics round it, as a multiple of the usual density.

    `crowd` holds their number in each cell of `tissue`.
    """
    densities = []
    for column, row in tissue.cells_at(points):
        around = tuple(slice(max(at - REACH_CELLS, 0), at + REACH_CELLS + 1) for at in (row, column))
        area_mm2 = np.count_nonzero(tissue.cells[around] == TISSUE) * tissue.cell_mm2
        as_usual_mm2 = crowd[around].sum() / _USUAL_PER_MM2
        densities.append((as_usual_mm2 + _TRUSTED_FROM_MM2) / (area_mm2 + _TRUSTED_FROM_MM2))
    return np.log(np.maximum(densities, _SPARSEST))


@dataclass(frozen=True)
class Calibration:
    """A logistic model. The defaults leave a score as it is."""

    per_logit: float = 1
    per_crowding: float = 0
    offset: float = 0

    def probabilities(self, scores: np.ndarray, crowding: np.ndarray) -> np.ndarray:
        return sigmoid(self.per_logit * logit(scores) + self.per_crowding * crowding + self.offset)
