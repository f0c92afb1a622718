"""How many of the undecided candidates are mitoses, from their probabilities and from her verdicts on the others."""

from collections.abc import Sequence

import cv2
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
    verdicts = [figure.accepted for figure in scored]
    accepted, rejected, undecided = (
        shifted[np.array([each == verdict for each in verdicts], bool)] for verdict in (True, False, None)
    )
    log_belief = -0.5 * (_SHIFTS / _USUAL_SHIFT) ** 2 + np.log(accepted).sum(axis=0) + np.log(1 - rejected).sum(axis=0)
    belief = np.exp(log_belief - log_belief.max())
    return _how_many(undecided) @ belief / belief.sum()


def _how_many(chances: np.ndarray) -> np.ndarray:
    """(figures + 1, shifts), from each figure's chances. Groups are joined in pairs, which convolves their counts."""
    groups = np.stack([1 - chances, chances], axis=-1) if len(chances) else np.ones((1, len(_SHIFTS), 1))
    while len(groups) > 1:  # it is indexed by group, shift and count
        if len(groups) % 2:
            certainly_none = np.eye(1, groups.shape[-1]).repeat(len(_SHIFTS), axis=0)
            groups = np.concatenate([groups, [certainly_none]])
        counts = min(2 * groups.shape[-1] - 1, len(chances) + 1)
        padded = cv2.getOptimalDFTSize(counts)
        spectra = np.fft.rfft(groups, padded)
        groups = np.fft.irfft(spectra[::2] * spectra[1::2], padded)[..., :counts]
    return np.asarray(groups[0].T.clip(0))
