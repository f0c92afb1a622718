"""The later stages of the `fast` detector: a quick network screens the candidates, and a strong one judges the best."""

import cv2
import numpy as np

from ...models.network import logit, network, sigmoid
from .candidates import PLACE, SCORE, network_input
from .closeup import JUDGE, SCREEN
from .figures import Figure, chromatin_outline

WORTH_SCREENING = 0.2  # the first stage's score
WORTH_KEEPING, _WORTH_JUDGING = 0.2, 0.5  # the first two stages' together
_MIMIC_LOGITS = (-3, 0)  # the second stage's: it sees a likeness, but does not take it for a mitosis
_SAY = np.array([0.3, 0.2, 0.5])  # of each stage's logit
_SHARP_FROM_UM_PER_PX = 0.17  # a finer picture is blurred first, or its close-ups would be aliased


def judged(pixels: np.ndarray, peaks: np.ndarray, um_per_px: float) -> tuple[list[Figure], np.ndarray]:
    """From the first stage's peaks: figures, scored from 0 to 1, and rows of [x, y] for the mere mimics."""
    if um_per_px <= _SHARP_FROM_UM_PER_PX:
        pixels = cv2.GaussianBlur(pixels, (0, 0), 0.1 / um_per_px)
    logits, figures = early_logits(pixels, peaks, um_per_px), []
    for centre, (first, second), early in zip(peaks[:, PLACE], logits, early_scores(logits), strict=True):
        if early < WORTH_KEEPING:
            continue
        # Where the last stage is not asked, the second speaks for it.
        last = _logit("mitosis", JUDGE.cut(pixels, centre, um_per_px)) if early >= _WORTH_JUDGING else second
        score = float(sigmoid(_SAY @ (first, second, last)))
        figures.append(Figure(centre, score, chromatin_outline(pixels, centre, um_per_px)))
    _, seconds = logits.T
    return figures, peaks[(_MIMIC_LOGITS[0] < seconds) & (seconds < _MIMIC_LOGITS[1]), PLACE]


def early_logits(pixels: np.ndarray, peaks: np.ndarray, um_per_px: float) -> np.ndarray:
    """For each peak, a row of the first stage's logit and the second's."""
    second = [_logit("screen", SCREEN.cut(pixels, centre, um_per_px)) for centre in peaks[:, PLACE]]
    return np.column_stack([logit(peaks[:, SCORE]), second])


def early_scores(logits: np.ndarray) -> np.ndarray:
    return sigmoid(logits @ (_SAY[0], 1 - _SAY[0]))


def _logit(name: str, pixels: np.ndarray) -> float:
    return float(network(name).on_one_core(network_input(pixels)[None]).item())
