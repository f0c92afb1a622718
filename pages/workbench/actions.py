"""What the user did, carried out before the page is drawn again.

Any click ends the running script at its next Streamlit call. So a widget's callback only queues an action, bound to
what was on screen when the widget was drawn, and an action makes no Streamlit call.
"""

import enum
import functools
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from ...core.errors import EchoslideError
from ..server.internals import widget_value
from .text import plain

GLANCE_SECONDS = 1.0  # nobody has read what has been on screen for less


class Order(enum.IntEnum):
    """Streamlit merges quick events. A value that was being typed came before the click that left its box."""

    TYPED = 0
    PICTURE = 1
    PRESSED = 2


@dataclass
class _Queue:
    actions: list[tuple[Order, Callable[[], object]]] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)
    typing_refused_at: float = -GLANCE_SECONDS


def _queue() -> _Queue:
    queue: _Queue = st.session_state.setdefault("actions", _Queue())
    return queue


def on_press(action: Callable[..., object], *arguments: object) -> Callable[[], None]:
    """A button's callback."""
    queue = _queue()
    return lambda: queue.actions.append((Order.PRESSED, functools.partial(action, *arguments)))


def on_value(key: str, action: Callable[[Any], object], order: Order = Order.TYPED) -> Callable[[], None]:
    """The callback of the widget with this key. The action is given its new value."""
    queue = _queue()
    return lambda: queue.actions.append((order, functools.partial(action, widget_value(key))))


def on_pick(key: str, action: Callable[[Any], object]) -> Callable[[], None]:
    """The callback of a menu button. The action is given the item that was picked."""

    def picked(item: Any) -> None:
        if item is not None:
            action(item)

    return on_value(key, picked, Order.PRESSED)


def carry_out() -> None:
    queue = _queue()
    waiting, queue.actions = sorted(queue.actions, key=lambda entry: entry[0]), []
    for order, action in waiting:
        # The press that left the box was meant for the value that was typed in it, not for the one that is still there.
        if order is Order.PRESSED and time.monotonic() - queue.typing_refused_at < GLANCE_SECONDS:
            queue.refusals.append("What you typed was not taken, so nothing else was done.")
            continue
        try:
            action()
        except EchoslideError as error:
            queue.refusals.append(str(error))
            if order is Order.TYPED:
                queue.typing_refused_at = time.monotonic()


def drop() -> None:
    """For someone who is no longer signed in."""
    _queue().actions.clear()


def show_refusals() -> None:
    refusals = _queue().refusals
    while refusals:
        st.toast(plain(refusals[0]), icon=":material/error:", duration="long")
        del refusals[0]
