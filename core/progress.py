"""How far a long piece of work has got, for whoever started it on this thread."""

from collections.abc import Callable
from contextvars import ContextVar

listener: ContextVar[Callable[[float], None]] = ContextVar("progress", default=lambda share: None)


def report(share_done: float) -> None:
    listener.get()(share_done)
