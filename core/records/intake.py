"""Uploads on their way into an open case."""

import functools
import secrets
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import Any

from ..imaging.io.sources import Source
from ..reports.tools import TOOLS
from ..review.study import OtherPatient
from .open_case import OpenCase


@dataclass(frozen=True, eq=False)
class Doubt:
    """A scan that waits for a person to say whether it is of the case's patient."""

    question: str
    source: Source
    id: str = field(default_factory=lambda: secrets.token_hex(4))


def add_scans(
    opened: OpenCase[Any],
    worker: Executor,
    sources: Sequence[Source],
    doubts: list[Doubt] | None,
    opening: bool = False,
) -> None:
    """Read each in the background. One that seems to be another patient's goes to `doubts`; None vouches for all."""

    def prepare(source: Source) -> Callable[[Any], Any]:
        scan = source.read()
        reading = TOOLS[opened.case.tool].read(scan)

        def add(case: Any) -> Any:
            if doubts is not None:
                try:
                    case.require_same_patient(scan)
                except OtherPatient as error:
                    if not any(doubt.source is source for doubt in doubts):
                        doubts.append(Doubt(str(error), source))
                    return case
            return case.added(reading, opened.owner.name, opening)

        return add

    for source in sources:
        opened.start(worker, source.name, functools.partial(prepare, source))
