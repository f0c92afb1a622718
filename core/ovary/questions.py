"""What the models are asked of a picture: unaided, from a tap, from points round the ovary, and through a clip."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ..imaging.modality import require_ultrasound
from ..imaging.scan import Scan, Side
from ..review.pictures import CasePicture
from ..review.proposals import FEWEST_SEEDS, NoOutline, places, question
from ..review.study import Question
from .edits import TapOvary
from .section import OvaryProposal, propose_from_seeds, propose_from_tap, propose_section
from .sweep.edits import FollowClip
from .sweep.proposal import propose_sweep


def asked_of(picture: CasePicture) -> Iterator[Question]:
    tap = tap_on(picture)
    yield unaided(picture.still), lambda: propose_section(picture.still)
    if len(picture.seeds) >= FEWEST_SEEDS:
        yield from_seeds(picture), lambda: propose_from_seeds(picture.still, picture.seeds)
    if clip := of_clip(picture):
        start = (tap.frame, np.array(tap.at)) if tap else None
        yield clip, lambda: propose_sweep(echoes_of(_swept(picture), picture.pane), start)
    elif tap:
        yield _from_tap(picture), lambda: propose_from_tap(picture.still, np.array(tap.at))


def unaided(still: Scan) -> str:
    return question("section", still.digest)


def from_seeds(picture: CasePicture) -> str:
    return question("ovary", picture.still.digest, places(picture.seeds))


def _from_tap(picture: CasePicture) -> str:
    tap = tap_on(picture)
    return question("tap", picture.still.digest, tap and tap.at)


def tap_on(picture: CasePicture) -> TapOvary | None:
    """The last in the chosen pane. It holds for every frame of a sweep, and otherwise for its own."""
    any_frame = bool(picture.each(FollowClip))
    taps = [
        tap for tap in picture.each(TapOvary) if picture.shows(tap.at) and (any_frame or tap.frame == picture.frame)
    ]
    return taps[-1] if taps else None


def of_outline(picture: CasePicture, proposals: Mapping[str, Any]) -> str:
    """The question whose answer gives the outline. Her points go before her tap."""
    hers = (from_seeds(picture), _from_tap(picture))
    return next((asked for asked in hers if isinstance(proposals.get(asked), OvaryProposal)), unaided(picture.still))


def problem(picture: CasePicture, proposals: Mapping[str, Any]) -> str | None:
    answer = proposals.get(from_seeds(picture)) or proposals.get(_from_tap(picture))
    return answer.reason if isinstance(answer, NoOutline) else None


def of_clip(picture: CasePicture) -> str | None:
    stills = _swept(picture)
    return of_sweep(stills, picture.pane, tap_on(picture)) if stills else None


def of_sweep(stills: Mapping[int, Scan], pane: Side | None, tap: TapOvary | None) -> str:
    frames = [(frame, still.digest) for frame, still in stills.items()]
    return question("sweep", "", frames, pane, tap and (tap.frame, tap.at))


def _swept(picture: CasePicture) -> dict[int, Scan]:
    clip = picture.latest(FollowClip)
    return {frame: picture.original.stills[frame] for frame in clip.frames} if clip else {}


class _Echoes(Mapping[int, np.ndarray]):
    """Each frame's, worked out when it is needed."""

    def __init__(self, stills: Mapping[int, Scan], pane: Side | None) -> None:
        self._stills, self._pane = stills, pane

    def __getitem__(self, frame: int) -> np.ndarray:
        return self._stills[frame].passing(self._pane).grey

    def __iter__(self) -> Iterator[int]:
        return iter(self._stills)

    def __len__(self) -> int:
        return len(self._stills)


def echoes_of(stills: Mapping[int, Scan], pane: Side | None = None) -> Mapping[int, np.ndarray]:
    require_ultrasound(next(iter(stills.values())))
    return _Echoes(stills, pane)
