"""Uploads on their way into an open case."""

import functools
import secrets
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from ..imaging.io.sources import Source
from ..imaging.modality import NotStained
from ..reports.tools import TOOLS
from ..review.study import OtherPatient
from .open_case import OpenCase

About = Literal["patient", "stain"]


@dataclass(frozen=True, eq=False)
class Doubt:
    """A scan that waits for a person to say whether it is of the case's patient, or whether it is H&E."""

    about: About
    cause: str
    source: Source
    settled: tuple[About, ...]  # what she has already said yes to
    id: str = field(default_factory=lambda: secrets.token_hex(4))


def add_scans(
    opened: OpenCase[Any],
    worker: Executor,
    sources: Sequence[Source],
    doubts: list[Doubt],
    opening: bool = False,
    settled: tuple[About, ...] = (),
) -> None:
    """Read each in the background. One that raises a question goes to `doubts`, unless that one is `settled`."""

    def prepare(source: Source) -> Callable[[Any], Any]:
        scan = replace(source.read(), stained=True) if "stain" in settled else source.read()
        reading = TOOLS[opened.case.tool].read(scan)

        def add(case: Any) -> Any:
            try:
                if "patient" not in settled:
                    case.require_same_patient(scan)
                return case.added(reading, opened.owner.name, opening)
            except (OtherPatient, NotStained) as error:
                if not any(doubt.source is source for doubt in doubts):
                    doubts.append(
                        Doubt("stain" if isinstance(error, NotStained) else "patient", str(error), source, settled)
                    )
                return case

        return add

    for source in sources:
        opened.start(worker, source.name, functools.partial(prepare, source))
