"""How much memory a demo's visitors may hold: each of them, and all together."""

import math
import threading
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ...core.errors import EchoslideError
from ...core.imaging.io import limits
from ...core.imaging.io.sources import Source
from ...core.imaging.scan import Scan
from ...core.review.study import Study
from . import visitors
from .policy import policy
from .visitors import Holdings

VISITOR_BYTES, SERVER_BYTES = 400 * 2**20, 2000 * 2**20
_COPIES = 2  # a picture's grey form, its panes and what the models made of it take about as much again
_reading = threading.Semaphore(2)  # what is being decoded is in nobody's holdings yet


def size_of(cases: Iterable[Study]) -> int:
    stills = (still for case in cases for original in case.originals.values() for still in original.stills.values())
    return _COPIES * sum({id(still): math.prod(still.shape) for still in stills}.values())


def used(held: Holdings) -> int:
    """The pictures of their open cases, and their saved cases and drafts."""
    benches = [bench for tab in list(held.tabs.values()) for own in list(tab.benches.values()) for bench in own]
    return size_of(bench.opened.case for bench in benches) + (held.throwaway.store.size() if held.throwaway else 0)


def require_room(held: Holdings, size: int = 0) -> None:
    if not policy().demo:
        return
    if used(held) + size > VISITOR_BYTES:
        raise EchoslideError(
            f"The demo gives each visitor {VISITOR_BYTES // 2**20} MB of memory, and this would need more. "
            "Use smaller pictures, start a new case, or delete some under Cases."
        )
    while sum(map(used, visitors.everyone())) + size > SERVER_BYTES:
        if not visitors.drop_the_idlest():
            raise EchoslideError("The demo is busy, and has no memory to spare. Try again in a few minutes.")


def within(held: Holdings, sources: Sequence[Source]) -> list[Source]:
    """The same files. In a demo, each is refused before it is decoded if there is no room for it."""

    def metered(source: Source) -> Source:
        def read() -> Scan:
            token = limits.allowance.set(lambda size: require_room(held, size))
            try:
                with _reading:
                    return source.read()
            finally:
                limits.allowance.reset(token)

        return replace(source, read=read)

    return [metered(source) for source in sources] if policy().demo else list(sources)
