"""How many of the undecided candidates are mitoses, from their probabilities and from her verdicts on the others."""

from collections.abc import Sequence

import numpy as np

from ...models.network import logit, sigmoid
from ..detection.figures import Figure

# Stain and reader move all of a case's scores together. The shift is in logits, and unknown but for her verdicts.
_SHIFTS = np.linspace(-3, 3, 13)
_USUAL_SHIFT = 1.0
_SUREST = 0.99  # so that one verdict against the detector is never taken for impossible


def chances_of_more(figures: Sequence[Figure]) -> np.ndarray:
    """At index n, the probability that just n of the undecided figures are mitoses."""
    scored = [figure for figure in figures if figure.score is not None]
    scores = np.clip([figure.score or 0 for figure in scored], 1 - _SUREST, _SUREST)
    shifted = sigmoid(logit(scores)[:, None] + _SHIFTS)  # a row for each figure
    log_belief = -0.5 * (_SHIFTS / _USUAL_SHIFT) ** 2
    more = np.ones((1, len(_SHIFTS)))  # a column of chances for each shift
    for figure, chance in zip(scored, shifted, strict=True):
        if figure.accepted is None:
            more = _with_another(more, chance)
        else:
            log_belief += np.log(chance if figure.accepted else 1 - chance)
    belief = np.exp(log_belief - log_belief.max())
    return more @ belief / belief.sum()


def _with_another(more: np.ndarray, chance: np.ndarray) -> np.ndarray:
    grown = np.zeros((len(more) + 1, len(chance)))
    grown[:-1] += more * (1 - chance)
    grown[1:] += more * chance
    return grown
