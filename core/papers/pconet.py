"""PCONet on a scan, beside the follicle count."""

from dataclasses import replace

import numpy as np

from ..imaging.io.pictures import as_rgb, to_bytes
from ..models.network import network
from ..ovary import inputs, second_opinion
from ..ovary.case import Case
from ..ovary.pattern import pattern
from ..reports.tools.ovary import PATTERNS, pconet_text, shapes, sweep_text
from ..review.pictures import CasePicture
from .walkthrough import Answer, Walkthrough, drawn

_POOLED_PX = (111, 54, 26, 12, 5)  # of each block's output
_SHOWN = 3  # maps along each side of a block's picture


def walkthrough(case: Case, picture: CasePicture) -> Walkthrough:
    scan, section = picture.still, case.sections[picture.number]
    given, opinion = inputs.pconet_input(scan.grey), case.proposal(picture).pconet
    stages = {"The input": to_bytes(given)}
    for number, maps in enumerate(network("pconet").feature_maps(given[None], _POOLED_PX), 1):
        stages[f"Block {number}: {_SHOWN**2} of its {maps.shape[2]} maps"] = _mosaic(maps)
    wash = second_opinion.wash(opinion, (scan.width, scan.height))
    share = wash[..., 3:] / 255
    looked = replace(scan, pixels=(scan.pixels * (1 - share) + wash[..., :3] * share).astype(np.uint8))
    theirs = f"PCONet, as we train it: {pconet_text(opinion.score)}. Orange shows where it looked."
    seen = pattern(section)
    ours = f"{PATTERNS[seen.kind]}. {seen.reason}"
    if sweep := case.sweeps.get(picture.number):
        ours = f"{sweep_text(sweep)}, from the sweep. This is its frame {picture.frame + 1}."
    return Walkthrough(stages, Answer(drawn(looked), theirs), Answer(drawn(scan, shapes(case, picture)), ours))


def _mosaic(maps: np.ndarray) -> np.ndarray:
    """Of those that vary most, each on its own scale."""
    liveliest = maps[..., np.argsort(-maps.std(axis=(0, 1)))[: _SHOWN**2]]
    shares = liveliest / np.maximum(np.percentile(liveliest, 99.5, axis=(0, 1)), 1e-6)
    zoom = -(-_POOLED_PX[0] // len(maps))
    tiles = [np.pad(np.kron(each, np.ones((zoom, zoom))), 2, constant_values=0.5) for each in shares.transpose(2, 0, 1)]
    return as_rgb(to_bytes(np.block([tiles[start : start + _SHOWN] for start in range(0, len(tiles), _SHOWN)])))
