"""What the server holds in memory for each visitor. It outlives a reload or a dropped connection."""

import threading
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from cachetools import TTLCache

from ...core.records.registry import Registry
from .access import Visitor, visitor

if TYPE_CHECKING:
    from ..workbench.workspace import Workspace

_IDLE_SECONDS = 8 * 3600
_MOST_VISITORS = 100


@dataclass
class Holdings:
    tabs: dict[str, "Workspace"] = field(default_factory=dict)  # by the token in each address, the last used last
    throwaway: Registry | None = None


_held: TTLCache[Visitor, Holdings] = TTLCache(_MOST_VISITORS, _IDLE_SECONDS)
_turn = threading.Lock()


def holdings() -> Holdings:
    """Browsers that refuse the cookie cannot be told apart, so nothing is held for them."""
    owner = visitor()
    with _turn:
        held = _held.get(owner) or Holdings()
        if owner.browser:
            _held[owner] = held
    return held
