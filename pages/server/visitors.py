"""What the server holds in memory for each visitor. It outlives a reload or a dropped connection."""

import threading
import time
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from cachetools import TTLCache

from ...core.records.registry import Registry
from .access import Visitor, visitor

if TYPE_CHECKING:
    from ..workbench.workspace import Workspace

_IDLE_SECONDS = 8 * 3600
_AWAY_SECONDS = 600
_MOST_VISITORS = 100


@dataclass
class Holdings:
    tabs: dict[str, "Workspace"] = field(default_factory=dict)  # by the token in each address, the last used last
    throwaway: Registry | None = None
    seen_at: float = 0


_held: TTLCache[Visitor, Holdings] = TTLCache(_MOST_VISITORS, _IDLE_SECONDS)
_turn = threading.Lock()


def holdings() -> Holdings:
    """Browsers that refuse the cookie cannot be told apart, so nothing is held for them."""
    owner = visitor()
    with _turn:
        held = _held.get(owner) or Holdings()
        held.seen_at = time.monotonic()
        if owner.browser:
            _held[owner] = held
    return held


def everyone() -> list[Holdings]:
    with _turn:
        return list(_held.values())


def drop_the_idlest() -> bool:
    """All that is held for whoever has been away longest, if anyone is away. Only for a demo, which keeps nothing."""
    with _turn:
        owner = min(_held, key=lambda each: _held[each].seen_at, default=None)
        if owner is None or time.monotonic() - _held[owner].seen_at < _AWAY_SECONDS:
            return False
        for tab in _held.pop(owner).tabs.values():
            tab.benches.clear()  # a tab that is still connected would keep them
    return True
